"""Checks on hundreds of simulated cohorts, and on long runs of NUTS. `make simulate` runs them."""
