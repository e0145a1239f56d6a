"""`deepsurv`: a perceptron on the covariates, with the loss and the trainer of the image models."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np

from tmasurv.models.covariates import learn_coding
from tmasurv.models.examples import Examples
from tmasurv.models.folds import median_cutoff, require_events
from tmasurv.models.interface import Patients, Plain
from tmasurv.models.networks import Network
from tmasurv.models.trainer import fit_network, predict

HIDDEN = 64


def fit(train: Patients, settings: Mapping[str, Any]) -> Plain:
    require_events(train.event)
    coding = learn_coding(train.covariates)

    def examples(patients: Patients) -> Examples:
        rows = np.arange(len(patients))
        return Examples(coding.apply(patients.covariates), np.column_stack([rows, rows + 1]), rows)

    if not examples(train).features.shape[1]:
        return Plain(lambda patients: np.zeros(len(patients)), 0.0, np.zeros(len(train)))
    settings = {**settings, "device": "cpu"}  # too small to gain from a GPU
    network, inner_risk = fit_network(partial(Network, hidden=HIDDEN), examples(train), train, settings)

    def risk(patients: Patients) -> np.ndarray:
        return predict(network, examples(patients))

    return Plain(risk, median_cutoff(risk(train)), inner_risk)
