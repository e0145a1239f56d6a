"""High and low risk as classes, for a model that is trained as a classifier."""

import numpy as np

from tmasurv.errors import InputError

MIN_CLASS = 8  # patients
MIN_SHARE_FOLLOWED = 0.05


def _suggestion(time: np.ndarray, event: np.ndarray) -> str:
    candidates = np.unique(time[time > 0])
    smaller = np.minimum((event & (time < candidates[:, None])).sum(axis=1), (time >= candidates[:, None]).sum(axis=1))
    if not len(candidates) or smaller.max() < MIN_CLASS:
        return "No horizon would do for so few patients: take `drs` out of `models`."
    return f"Set the endpoint's `horizon` to about {float(f'{candidates[smaller.argmax()]:.3g}'):g}."


def require_both_classes(time: np.ndarray, event: np.ndarray, horizon: float) -> None:
    high, reached = (event & (time < horizon)).sum(), (time >= horizon).sum()
    if high < MIN_CLASS or reached < max(MIN_CLASS, MIN_SHARE_FOLLOWED * len(time)):
        raise InputError(
            f"Of {len(time)} training patients, {high} have an event before the horizon of {horizon:g} and "
            f"{reached} are followed up to it. That is too few for `drs`. {_suggestion(time, event)}"
        )


def horizon_classes(time: np.ndarray, event: np.ndarray, horizon: float) -> tuple[np.ndarray, np.ndarray]:
    """Who is high risk, and each patient's weight: for those censored early, their chance of reaching the horizon."""
    from sksurv.nonparametric import kaplan_meier_estimator

    require_both_classes(time, event, horizon)
    times, survival = kaplan_meier_estimator(event, time)
    weight, censored_early = np.ones(len(time)), ~event & (time < horizon)
    weight[censored_early] = survival[times < horizon][-1] / survival[np.searchsorted(times, time[censored_early])]
    return event & (time < horizon), weight
