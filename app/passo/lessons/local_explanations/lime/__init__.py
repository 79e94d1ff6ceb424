"""The view of LIME."""
