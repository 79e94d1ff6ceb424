"""Support vector machines. `smo` has the algorithm, and `training` records it for each of the `machines`."""
