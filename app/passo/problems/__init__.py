"""The algorithms' inputs: maps, games, grid worlds and data sets."""
