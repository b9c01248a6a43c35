"""The parts of the Register page."""
