"""Passo: the algorithms of an AI course, one step at a time."""
