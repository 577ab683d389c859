"""Occupancy grids: the grid itself, map files, masks and clearance."""
