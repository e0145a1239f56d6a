"""Grambsch and Therneau's test of proportional hazards: a score test for a coefficient that changes with time."""

import numpy as np
from scipy.stats import rankdata

from tmasurv.stats.cox import CoxFit, RiskSets


def proportional_hazards_test(x: np.ndarray, sets: RiskSets, fit: CoxFit, terms: list[np.ndarray]) -> np.ndarray:
    """Chi-square for each term, given as its columns of `x`, against the rank of the event time."""
    if not any(map(len, terms)):
        return np.full(len(terms), np.nan)
    scale = np.where(np.ptp(x, axis=0) > 0, x.std(axis=0), 1.0)
    x, coef = ((x - x.mean(axis=0)) / scale)[sets.order], fit.coef * scale
    rank = rankdata(sets.event_time) / len(sets.events)
    rank -= rank.mean()
    _, residuals, information = sets.derivatives(x, coef)
    cross, own = sets.derivatives(x, coef, rank)[2], sets.derivatives(x, coef, rank**2)[2]
    score = rank @ residuals
    variance = own - cross @ np.linalg.pinv(information, rcond=1e-9, hermitian=True) @ cross

    def statistic(columns: np.ndarray) -> float:
        block = variance[np.ix_(columns, columns)]
        if not len(columns) or np.linalg.eigvalsh(block).min() < 1e-9:
            return np.nan
        return score[columns] @ np.linalg.solve(block, score[columns])

    return np.array([statistic(columns) for columns in terms])
