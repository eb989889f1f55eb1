"""The fitting engine, and a fitted model with its predictions."""
