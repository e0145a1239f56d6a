"""Who is in the study, with which outcome, in which fold."""
