"""A perceptron on the covariates, with the loss and the trainer of the image models."""

from functools import partial

import numpy as np

from tmasurv.settings import FitSettings
from tmasurv.training.covariates import learn_coding
from tmasurv.training.examples import Examples
from tmasurv.training.folds import median_cutoff, require_events
from tmasurv.training.interface import FittedModel, Patients
from tmasurv.training.spec import ModelSpec

HIDDEN = 64


def fit(train: Patients, settings: FitSettings) -> FittedModel:
    from tmasurv.training.networks import Network
    from tmasurv.training.trainer import fit_network, predict

    require_events(train.event)
    coding = learn_coding(train.covariates)

    def examples(patients: Patients) -> Examples:
        rows = np.arange(len(patients))
        return Examples(coding.apply(patients.covariates), np.column_stack([rows, rows + 1]), rows)

    if not examples(train).features.shape[1]:
        return FittedModel(lambda patients: np.zeros(len(patients)), 0.0, np.zeros(len(train)))
    network, inner_risk = fit_network(partial(Network, hidden=HIDDEN), examples(train), train, settings)

    def risk(patients: Patients) -> np.ndarray:
        return predict(network, examples(patients))

    return FittedModel(risk, median_cutoff(risk(train)), inner_risk)


SPEC = ModelSpec(
    name="deepsurv",
    title="Clinical DeepSurv",
    methods="DeepSurv on the covariates",
    needs="clinical",
    fit=fit,
    reads=("preset",),  # and not the device: it is too small to gain from a GPU
)
