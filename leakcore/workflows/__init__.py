"""Whole jobs over a workspace, which pages, commands and Python all call."""
