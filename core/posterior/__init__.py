"""A fitted model and what it predicts. Start at `fit.py`; `fitting.py` makes one."""
