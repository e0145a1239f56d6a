"""Penalised Cox regression on coded covariates, by lifelines."""

import warnings

import numpy as np
import pandas as pd

# A normal prior with variance 1 / PENALTY on each coded column's log hazard ratio. It keeps a level without events
# finite, and matters less as the cohort grows.
PENALTY = 2.0


def cox_coefficients(x: np.ndarray, time: np.ndarray, event: np.ndarray, penalty: float = PENALTY) -> np.ndarray:
    from lifelines import CoxPHFitter
    from lifelines.exceptions import ConvergenceWarning

    if not x.shape[1]:
        return np.zeros(0)
    # lifelines penalises the mean likelihood, on columns that it has standardised.
    model = CoxPHFitter(penalizer=penalty / len(x) / x.var(axis=0, ddof=1))
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # about separation, which the penalty settles
        model.fit(pd.DataFrame(x).add_prefix("x").assign(time=time, event=event), "time", "event")
    return model.params_.to_numpy()
