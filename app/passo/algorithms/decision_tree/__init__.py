"""Decision trees: impurity and gain, growing, pruning and prediction."""
