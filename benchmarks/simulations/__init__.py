"""Checks on many simulated cohorts, and on long runs of NUTS. `make simulations` runs them."""
