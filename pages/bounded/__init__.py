"""The Bounded outcomes page."""
