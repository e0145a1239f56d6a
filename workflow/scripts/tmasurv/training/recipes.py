"""The presets of `training.preset`."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Recipe:
    # From the ridge solution on standardised features, or from random weights on raw features.
    ridge_start: bool
    # The inner folds' networks stop at one epoch and their weights are averaged. Otherwise the first is the model.
    ensemble: bool
    batch: int  # bags in a step, which is the size of the largest risk set
    patches: int | None  # an epoch draws this many from one bag of each patient; None is every patch of every bag
    learning_rate: float
    attention_rate: float  # of the last attention layer, which has far to go from zero
    l1: float
    weight_decay: float
    min_epochs: int
    max_epochs: int
    patience: int  # epochs without a gain
    min_gain: float  # in the held-out loss per event


PRESETS = {
    "default": Recipe(
        ridge_start=True,
        ensemble=True,
        batch=64,
        patches=32,
        learning_rate=3e-4,
        attention_rate=2e-2,
        l1=1e-6,
        weight_decay=0.0,
        min_epochs=0,
        max_epochs=12,
        patience=3,
        min_gain=2e-3,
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
        min_gain=0.0,
    ),
}
