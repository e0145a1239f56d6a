"""Taking over a study that release 0.1.0 left behind."""
