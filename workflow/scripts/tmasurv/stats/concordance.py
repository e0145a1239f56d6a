"""The C-index, with each patient's influence on it. A higher risk means an earlier event, always."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

EVENTS_AT_ONCE = 256


def count_pairs(
    time: np.ndarray, event: np.ndarray, risk: np.ndarray, weight: np.ndarray | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """For each patient, the concordant and the comparable pairs that they are in. A tie in risk counts half.

    Two events at one time are not comparable; an event and a censoring are. A pair has its event's `weight`.
    """
    concordant, comparable = np.zeros(len(time)), np.zeros(len(time))
    events = np.flatnonzero(event)
    for start in range(0, len(events), EVENTS_AT_ONCE):
        first = events[start : start + EVENTS_AT_ONCE]
        column = first[:, None]
        pairs = (time > time[column]) | ((time == time[column]) & ~event)
        pairs = pairs * (1.0 if weight is None else weight[column])
        right = pairs * (np.sign(risk[column] - risk) + 1) / 2
        for total, counts in ((concordant, right), (comparable, pairs)):
            total += counts.sum(axis=0)
            total[first] += counts.sum(axis=1)
    return concordant, comparable


def c_index(time: ArrayLike, event: ArrayLike, risk: ArrayLike) -> float:
    """Harrell's C, or NaN if no two patients can be compared."""
    concordant, comparable = count_pairs(np.asarray(time, float), np.asarray(event, bool), np.asarray(risk, float))
    return float(concordant.sum() / comparable.sum()) if comparable.any() else np.nan


@dataclass(frozen=True)
class Concordance:
    value: float
    influence: np.ndarray  # of each patient; the squares add up to the variance
    pairs: float
    by_stratum: np.ndarray  # NaN where no two patients can be compared
    group: np.ndarray | None = None  # patients who share a code are not independent


def standard_error(influence: np.ndarray, group: np.ndarray | None) -> float:
    variance = (influence**2).sum()
    if group is not None and (count := len(np.unique(group))) > 1:
        variance = max(variance, (np.bincount(group, influence) ** 2).sum() * count / (count - 1))
    return float(np.sqrt(variance))


def fold_weights(sizes: np.ndarray) -> np.ndarray:
    """Equal, but a fold of under half the average size counts in proportion: its C is mostly chance."""
    return np.minimum(1, 2 * sizes / sizes[sizes > 0].mean())


def concordance_within(
    time: np.ndarray,
    event: np.ndarray,
    risk: np.ndarray,
    strata: np.ndarray,
    weight: np.ndarray | None = None,
    pool_pairs: bool = False,
) -> Concordance:
    """C from pairs that share a stratum (codes from 0): the mean of the strata's, or that of all their pairs."""
    concordant, comparable = np.zeros(len(time)), np.zeros(len(time))
    for members in np.split(np.argsort(strata, kind="stable"), np.cumsum(np.bincount(strata))[:-1]):
        concordant[members], comparable[members] = count_pairs(
            time[members], event[members], risk[members], None if weight is None else weight[members]
        )
    pairs = np.bincount(strata, comparable) / 2
    used = pairs > 0
    by_stratum = np.bincount(strata, concordant) / 2 / np.where(used, pairs, np.nan)
    if not used.any():
        return Concordance(np.nan, np.zeros(len(time)), 0.0, by_stratum)
    weights = pairs if pool_pairs else used * fold_weights(np.bincount(strata))
    share, value = weights / weights.sum(), float(np.average(by_stratum[used], weights=weights[used]))
    # Centred on the overall value: a small fold that is ranked perfectly is not thereby certain.
    influence = (concordant - value * comparable) * (share / np.where(used, pairs, 1))[strata]
    return Concordance(value, influence, float(pairs.sum()), by_stratum)
