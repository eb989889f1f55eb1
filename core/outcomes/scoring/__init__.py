"""How predictions are scored: as chances, or as means."""
