"""One consultation: what was entered, and every number and sentence that answers it."""
