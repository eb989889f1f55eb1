"""Outcomes in [a, b]: the usual transformations, and which method suits a column."""
