"""Setting up a file, which is shown above whichever page is open."""
