"""Whether the cohort can speak for a patient, judged from aggregates alone."""
