"""The view of Shapley values."""
