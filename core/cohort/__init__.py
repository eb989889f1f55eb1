"""From bytes to a typed table, with its receipt and the doubts about its columns."""
