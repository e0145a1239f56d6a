"""Cox regression on the covariates, by lifelines."""

from collections.abc import Callable

import numpy as np

from tmasurv.settings import FitSettings
from tmasurv.training.covariates import learn_coding
from tmasurv.training.cox_regression import cox_coefficients
from tmasurv.training.folds import cross_fit, median_cutoff
from tmasurv.training.interface import FittedModel, Patients
from tmasurv.training.spec import ModelSpec


def _fit_once(train: Patients) -> Callable[[Patients], np.ndarray]:
    coding = learn_coding(train.covariates)
    coef = cox_coefficients(coding.apply(train.covariates), train.time, train.event)
    return lambda patients: (coding.apply(patients.covariates) * coef).sum(axis=1)


def fit(train: Patients, settings: FitSettings) -> FittedModel:
    inner_risk = cross_fit(_fit_once, train, settings.seed)
    risk = _fit_once(train)
    return FittedModel(risk, median_cutoff(risk(train)), inner_risk)


SPEC = ModelSpec(
    name="cph",
    title="Clinical Cox",
    methods="Cox regression on the covariates",
    needs="clinical",
    fit=fit,
)
