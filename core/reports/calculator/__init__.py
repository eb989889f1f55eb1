"""One HTML file that answers for any patient, with no server and no patient's row."""
