"""The treatment's effect over a cohort: on average, by subgroup, and how alike the groups were."""
