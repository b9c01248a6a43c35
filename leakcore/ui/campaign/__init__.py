"""The parts of the pages on field plans and their results."""
