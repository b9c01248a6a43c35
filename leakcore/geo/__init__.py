"""Coordinates, the land survey, neighbours and map grids."""
