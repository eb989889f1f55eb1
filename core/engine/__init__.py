"""Fitting one regression. Start at `regression.py`; `docs/methods.md` has the derivations."""
