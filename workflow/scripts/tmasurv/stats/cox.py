"""Cox regression with Efron's ties, strata and a ridge penalty, in numpy.

Thousands of small fits are needed, and lifelines takes a hundred times as long for each. The tests hold this to it.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

MAX_STEPS = 40
# Under separation the likelihood flattens while Newton's steps stay this long or longer, in standard deviations.
RUNAWAY_STEP = 1e-3


class RiskSets:
    """Who is at risk at each event. It depends on the outcomes alone, so one serves many fits."""

    def __init__(self, time: ArrayLike, event: ArrayLike, strata: ArrayLike | None = None) -> None:
        time = np.asarray(time, float)
        stratum = np.zeros(len(time), int) if strata is None else np.unique(np.asarray(strata), return_inverse=True)[1]
        # Latest first within each stratum, so that a risk set runs from the stratum's start to the end of a tie.
        self.order = np.lexsort((-time, stratum))
        time, stratum = time[self.order], stratum[self.order]
        new_stratum = np.diff(stratum, prepend=-1) != 0
        new_time = new_stratum | (np.diff(time, prepend=np.inf) != 0)
        self.starts = np.flatnonzero(new_stratum)
        self.stops = np.append(self.starts[1:], len(time))
        self.stratum = stratum
        self.tie = np.cumsum(new_time) - 1
        self.first = np.flatnonzero(new_time)[self.tie]
        self.events = np.flatnonzero(np.asarray(event, bool)[self.order])
        self.last = (np.append(np.flatnonzero(new_time)[1:], len(time)) - 1)[self.tie[self.events]]
        self.event_time = time[self.events]
        _, self.tied_start, self.tied, size = np.unique(
            self.tie[self.events], return_index=True, return_inverse=True, return_counts=True
        )
        # Efron: the k-th of d tied events sees the tied patients with weight 1 - k/d.
        self.fraction = (np.arange(len(self.events)) - self.tied_start[self.tied]) / size[self.tied]

    def sums(self, values: np.ndarray) -> np.ndarray:
        """Sums over each event's risk set: (patients, k) in `order` to (events, k)."""
        running = np.empty_like(values)
        for start, stop in zip(self.starts, self.stops, strict=True):
            np.cumsum(values[start:stop], axis=0, out=running[start:stop])
        tied = np.add.reduceat(values[self.events], self.tied_start, axis=0)[self.tied]
        return running[self.last] - self.fraction[:, None] * tied

    def spread(self, per_event: np.ndarray) -> np.ndarray:
        """The transpose of `sums`: for each patient, the sum over the events at which they are at risk."""
        at_event = np.zeros(len(self.order))
        at_event[self.events] = per_event
        for start, stop in zip(self.starts, self.stops, strict=True):
            at_event[start:stop] = np.cumsum(at_event[start:stop][::-1])[::-1]
        total = at_event[self.first]
        total[self.events] -= np.add.reduceat(self.fraction * per_event, self.tied_start)[self.tied]
        return total

    def _weights(self, risk: np.ndarray) -> tuple[np.ndarray, np.ndarray, float]:
        risk = np.maximum(risk - np.maximum.reduceat(risk, self.starts)[self.stratum], -600)
        weight = np.exp(risk)
        total = self.sums(weight[:, None])[:, 0]
        return weight, total, float(risk[self.events].sum() - np.log(total).sum())

    def log_likelihood(self, risk: ArrayLike) -> float:
        """The summed log partial likelihood of log hazards, given in the patients' own order."""
        return self._weights(np.asarray(risk, float)[self.order])[2] if len(self.events) else 0.0

    def derivatives(
        self, x: np.ndarray, coef: np.ndarray, time_weight: np.ndarray | float = 1.0
    ) -> tuple[float, np.ndarray, np.ndarray]:
        """Log likelihood, Schoenfeld residuals and information, each event weighted in the last. `x` is in `order`."""
        weight, total, log_likelihood = self._weights(x @ coef)
        mean = self.sums(weight[:, None] * x) / total[:, None]
        information = (x.T * (weight * self.spread(time_weight / total))) @ x - (mean.T * time_weight) @ mean
        return log_likelihood, x[self.events] - mean, information


@dataclass(frozen=True)
class CoxFit:
    coef: np.ndarray  # always finite, so that it can predict
    covariance: np.ndarray
    log_likelihood: float  # without the penalty
    estimable: np.ndarray  # False for a column that is constant, a mix of others, or separates the events


def fit_cox(
    x: ArrayLike,
    time: ArrayLike,
    event: ArrayLike,
    strata: ArrayLike | None = None,
    alpha: ArrayLike = 0.0,
    start: ArrayLike | None = None,
) -> CoxFit:
    """Maximise the summed log partial likelihood less sum(alpha * coef**2) / 2, on `x` as given.

    `alpha` is scikit-survival's, one number or one for each column. On standardised columns it is the number of
    patients times lifelines' `penalizer`. `start` is a first guess, such as the fit at a nearby penalty.
    """
    sets = RiskSets(time, event, strata)
    x = np.asarray(x, float)[sets.order]
    width = x.shape[1]
    if not len(sets.events) or not width:
        return CoxFit(
            np.zeros(width), np.zeros((width, width)), sets.log_likelihood(np.zeros(len(x))), np.zeros(width, bool)
        )
    varies = np.ptp(x, axis=0) > 0
    scale = np.where(varies, x.std(axis=0), 1.0)
    x = (x - x.mean(axis=0)) / scale * varies
    ridge = np.asarray(alpha, float) / scale**2
    # Keeps the steps defined where the information is singular, and changes no estimate that exists.
    floor = 1e-11 * len(sets.events)

    coef = np.zeros(width) if start is None else np.asarray(start, float) * scale
    log_likelihood, residuals, information = sets.derivatives(x, coef)
    for _ in range(MAX_STEPS):
        score = residuals.sum(axis=0) - ridge * coef
        step = np.linalg.solve(information + np.diag(ridge + floor), score)
        if score @ step < 1e-11:
            break
        best = log_likelihood - ridge @ coef**2 / 2
        for length in 0.5 ** np.arange(30):
            trial = coef + length * step
            log_likelihood, residuals, information = sets.derivatives(x, trial)
            if log_likelihood - ridge @ trial**2 / 2 >= best - 1e-9:
                break
        coef = trial

    covariance = np.linalg.inv(information + np.diag(ridge + floor))
    estimable = varies & (np.abs(step) < RUNAWAY_STEP) & (np.diag(covariance) * floor < 1e-4)
    return CoxFit(coef / scale, covariance / np.outer(scale, scale), log_likelihood, estimable)
