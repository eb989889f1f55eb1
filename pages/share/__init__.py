"""The Score and share page."""
