"""A synthetic cohort with a known answer."""
