"""Each file format, to a grid of text or a data frame."""
