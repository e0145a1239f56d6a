"""From a risk to a survival curve: a Cox model of the training patients' inner out-of-fold risks.

A model's risks for its own training patients are too good, and curves fitted to them would be too far apart.
"""

from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike

from tmasurv.stats.cox import RiskSets, fit_cox

# On the standardised risk. It keeps the slope finite under separation, and weighs as much as one event.
SLOPE_PENALTY = 1.0


def fit_curves(time: ArrayLike, event: ArrayLike, inner_risk: ArrayLike) -> dict[str, np.ndarray]:
    """One-dimensional float64 arrays, whose names all begin with `curve_` so that they can be stored with a model."""
    time, risk = np.asarray(time, float), np.asarray(inner_risk, float)
    centred = risk - risk.mean()
    # A negative slope would turn the model round. It means no signal, so everyone gets the same curve.
    slope = max(fit_cox(centred[:, None], time, event, alpha=SLOPE_PENALTY * risk.var()).coef[0], 0.0)
    sets = RiskSets(time, event)
    steps = 1 / sets.sums(np.exp(slope * centred)[sets.order, None])[:, 0]
    times, at = np.unique(np.append(sets.event_time, time.max()), return_inverse=True)
    return {
        "curve_centre": np.array([risk.mean()]),
        "curve_slope": np.array([slope]),
        "curve_times": times,
        "curve_hazard": np.cumsum(np.bincount(at, np.append(steps, 0))),
    }


def survival_at(curves: Mapping[str, np.ndarray], risk: ArrayLike, times: ArrayLike) -> np.ndarray:
    """Survival probabilities, (patients, times). NaN after the training patients' last follow-up."""
    times = np.atleast_1d(np.asarray(times, float))
    hazard = np.append(0, curves["curve_hazard"])[np.searchsorted(curves["curve_times"], times, side="right")]
    hazard[times > curves["curve_times"][-1]] = np.nan
    log_ratio = curves["curve_slope"] * (np.asarray(risk, float) - curves["curve_centre"])
    return np.exp(-np.outer(np.exp(np.minimum(log_ratio, 100)), hazard))
