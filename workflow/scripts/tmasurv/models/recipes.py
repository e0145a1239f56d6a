"""The presets of `training.preset`."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Recipe:
    # From the ridge solution on standardised features, or from random weights on raw features.
    ridge_start: bool
    # The inner folds' networks stop at one epoch and their weights are averaged. Otherwise the first is the model.
    ensemble: bool
    batch: int  # bags in a step, which is the size of the largest risk set
    patches: int | None  # drawn from each bag in a step; None is all
    learning_rate: float
    attention_rate: float
    l1: float
    weight_decay: float
    min_epochs: int
    max_epochs: int
    patience: int


PRESETS = {
    "default": Recipe(
        ridge_start=True,
        ensemble=True,
        batch=64,
        patches=32,
        learning_rate=3e-4,
        attention_rate=2e-3,
        l1=1e-6,
        weight_decay=0.0,
        min_epochs=0,
        max_epochs=20,
        patience=3,
    ),
    "published": Recipe(
        ridge_start=False,
        ensemble=False,
        batch=16,
        patches=None,
        learning_rate=1e-4,
        attention_rate=1e-4,
        l1=1e-5,
        weight_decay=1e-5,
        min_epochs=51,
        max_epochs=200,
        patience=20,
    ),
}
