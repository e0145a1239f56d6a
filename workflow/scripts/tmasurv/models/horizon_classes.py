"""High and low risk as classes, for a model that is trained as a classifier."""

import numpy as np

from tmasurv.errors import InputError

MIN_CLASS = 8


def _suggestion(time: np.ndarray, event: np.ndarray) -> str:
    candidates = np.unique(time[time > 0])
    smaller = np.minimum((event & (time < candidates[:, None])).sum(axis=1), (time >= candidates[:, None]).sum(axis=1))
    if not len(candidates) or smaller.max() < MIN_CLASS:
        return "No horizon would do for so few patients: take `drs` out of `models`."
    return f"Set the endpoint's `horizon` to about {float(f'{candidates[smaller.argmax()]:.3g}'):g}."


def _survival(time: np.ndarray, event: np.ndarray, horizon: float) -> tuple[np.ndarray, float]:
    """Kaplan-Meier survival at each patient's time, and just before the horizon."""
    times, index, leaving = np.unique(time, return_inverse=True, return_counts=True)
    survival = np.cumprod(1 - np.bincount(index, event) / np.cumsum(leaving[::-1])[::-1])
    return survival[index], float(survival[times < horizon][-1])


def horizon_classes(time: np.ndarray, event: np.ndarray, horizon: float) -> tuple[np.ndarray, np.ndarray]:
    """Who is high risk, and each patient's weight: for those censored early, their chance of reaching the horizon."""
    high, reached = event & (time < horizon), time >= horizon
    if high.sum() < MIN_CLASS or reached.sum() < max(MIN_CLASS, 0.05 * len(time)):
        raise InputError(
            f"Of {len(time)} training patients, {high.sum()} have an event before the horizon of {horizon:g} and "
            f"{reached.sum()} are followed up to it. That is too few for `drs`. {_suggestion(time, event)}"
        )
    so_far, at_horizon = _survival(time, event, horizon)
    weight, censored_early = np.ones(len(time)), ~high & ~reached
    weight[censored_early] = at_horizon / so_far[censored_early]
    return high, weight
