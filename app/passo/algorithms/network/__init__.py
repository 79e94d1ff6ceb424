"""The small neural network that every neural lesson trains."""
