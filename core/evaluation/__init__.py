"""Held-out predictions, their scores, and the verdict."""
