"""Three ways to explain one prediction of a model."""
