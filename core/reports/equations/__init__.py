"""The whole model, written out so that a reader can compute a prediction."""
