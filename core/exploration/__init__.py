"""What a cohort holds, before any model: counts, bands and tables."""
