"""One short file for each page. They hold no statistics."""
