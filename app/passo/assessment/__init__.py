"""Marks numeric answers, and generates the variants of an exercise."""
