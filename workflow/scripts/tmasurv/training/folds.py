"""The folds inside a training fold, and the cut-off between high and low risk."""

from collections.abc import Callable

import numpy as np

from tmasurv.errors import InputError
from tmasurv.inputs.splits import INNER_FOLDS
from tmasurv.training.interface import Patients


def require_events(event: np.ndarray) -> None:
    events = np.count_nonzero(event)
    if events < INNER_FOLDS:
        raise InputError(
            f"Too few events to train a model: {events} among {len(event)} training patients, and at least "
            f"{INNER_FOLDS} are needed. Check the endpoint's `event_values`, or choose folds that leave more "
            "patients to train on."
        )


def inner_folds(time: np.ndarray, event: np.ndarray, seed: int) -> np.ndarray:
    """Each patient's inner fold, from 0. The folds are alike in their events and in their times."""
    require_events(event)
    rounds = np.tile(np.arange(INNER_FOLDS), (len(time) // INNER_FOLDS + 1, 1))
    dealt = np.random.default_rng(seed).permuted(rounds, axis=1).ravel()
    folds = np.empty(len(time), int)
    folds[np.lexsort((time, ~event.astype(bool)))] = dealt[: len(time)]
    return folds


def cross_fit(fit: Callable[[Patients], Callable[[Patients], np.ndarray]], train: Patients, seed: int) -> np.ndarray:
    """Inner out-of-fold risks. `fit` returns a function from patients to risks."""
    folds = inner_folds(train.time, train.event, seed)
    risk = np.empty(len(train))
    for fold in range(INNER_FOLDS):
        risk[folds == fold] = fit(train.subset(folds != fold))(train.subset(folds == fold))
    return risk


def median_cutoff(risk: np.ndarray) -> float:
    """The median. Where many patients share it, as with stage alone, they go to the side that splits more evenly."""
    median = float(np.median(risk))
    below, above = risk[risk < median], risk[risk > median]
    if not len(below) and not len(above):
        return median
    # Halfway to the next value, so that rounding cannot move a tied patient across.
    if len(below) > len(above):
        return float(below.max() + risk[risk >= median].min()) / 2
    return float(risk[risk <= median].max() + above.min()) / 2
