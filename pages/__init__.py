"""A folder for each page: `page.py`, and its sections. They hold no statistics."""
