"""The parts of the pages on wells."""
