"""From bytes to a typed table with its receipt, and the roles of its columns."""
