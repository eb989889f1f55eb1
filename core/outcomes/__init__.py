"""The kinds of outcome. `outcome.py` is the contract, and `families.py` the list of them all."""
