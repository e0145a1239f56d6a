"""One Cox model of the covariates and an image model's out-of-fold risk."""

from collections.abc import Callable

import numpy as np

from tmasurv.settings import FitSettings
from tmasurv.training.covariates import learn_coding
from tmasurv.training.cox_regression import cox_coefficients
from tmasurv.training.folds import cross_fit, median_cutoff
from tmasurv.training.interface import FittedModel, Patients
from tmasurv.training.spec import ModelSpec


def _fit_once(train: Patients) -> Callable[[Patients], np.ndarray]:
    assert train.image_risk is not None
    coding = learn_coding(train.covariates)
    clinical = coding.apply(train.covariates)
    mean, unit = train.image_risk.mean(), 2 * train.image_risk.std()
    weight = 0.0
    if np.ptp(train.image_risk) > 0:
        both = cox_coefficients(np.column_stack([clinical, (train.image_risk - mean) / unit]), train.time, train.event)
        coef, weight = both[:-1], both[-1] / unit
    # A higher image risk is worse by construction, so a negative weight is noise, and the image is left out.
    if weight <= 0:
        coef, weight = cox_coefficients(clinical, train.time, train.event), 0.0
    return lambda new: (coding.apply(new.covariates) * coef).sum(axis=1) + weight * (new.image_risk - mean)


def fit(train: Patients, settings: FitSettings) -> FittedModel:
    inner_risk = cross_fit(_fit_once, train, settings.seed)
    risk = _fit_once(train)
    return FittedModel(risk, median_cutoff(risk(train)), inner_risk)


SPEC = ModelSpec(
    name="combined",
    title="Image + clinical",
    methods="a Cox model of the covariates and the image risk, stacked on inner out-of-fold risks",
    needs="both",
    fit=fit,
)
