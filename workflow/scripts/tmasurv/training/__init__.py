"""What the models share: their interface, inner folds, networks and the trainer."""
