"""Patients with several rows. Start at `equations.py`."""
