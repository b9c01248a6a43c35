"""The parts of the pages on groundwater."""
