"""Rows that lack a predictor. `imputing.py` proposes values, and `mixture.py` sums over them."""
