"""Each patient's features, gathered from the cores that a bag selects."""
