"""From a fitted model to what a clinician says: benefit, dose and trust."""
