"""`cph`: Cox regression on the covariates, by lifelines."""

import warnings
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from lifelines import CoxPHFitter
from lifelines.exceptions import ConvergenceWarning

from tmasurv.models.covariates import learn_coding
from tmasurv.models.folds import cross_fit, median_cutoff
from tmasurv.models.interface import Patients, Plain

# A normal prior with variance 1 / PENALTY on each coded column's log hazard ratio. It keeps a level without events
# finite, and matters less as the cohort grows.
PENALTY = 2.0


def cox_coefficients(x: np.ndarray, time: np.ndarray, event: np.ndarray, penalty: float = PENALTY) -> np.ndarray:
    if not x.shape[1]:
        return np.zeros(0)
    # lifelines penalises the mean likelihood, on columns that it has standardised.
    model = CoxPHFitter(penalizer=penalty / len(x) / x.var(axis=0, ddof=1))
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # about separation, which the penalty settles
        model.fit(pd.DataFrame(x).add_prefix("x").assign(time=time, event=event), "time", "event")
    return model.params_.to_numpy()


def _fit_once(train: Patients) -> Callable[[Patients], np.ndarray]:
    coding = learn_coding(train.covariates)
    coef = cox_coefficients(coding.apply(train.covariates), train.time, train.event)
    return lambda patients: (coding.apply(patients.covariates) * coef).sum(axis=1)


def fit(train: Patients, settings: Mapping[str, Any]) -> Plain:
    inner_risk = cross_fit(_fit_once, train, settings["seed"])
    risk = _fit_once(train)
    return Plain(risk, median_cutoff(risk(train)), inner_risk)
