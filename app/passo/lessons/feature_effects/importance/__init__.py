"""The view of permutation importance."""
