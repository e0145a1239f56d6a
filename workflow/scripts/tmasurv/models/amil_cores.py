"""Gated attention within each core. A patient's risk is the mean of their cores'."""

import numpy as np

from tmasurv.settings import FitSettings
from tmasurv.training.interface import FittedImage, Patients
from tmasurv.training.spec import ModelSpec


def fit(train: Patients, settings: FitSettings) -> FittedImage:
    from tmasurv.training.mil import fit_mil
    from tmasurv.training.networks import AttentionNetwork

    return fit_mil(AttentionNetwork, train, settings, by_core=True)


def load(state: dict[str, np.ndarray]) -> FittedImage:
    from tmasurv.training.mil import load_mil
    from tmasurv.training.networks import AttentionNetwork

    return load_mil(AttentionNetwork, state)


SPEC = ModelSpec(
    name="amil_cores",
    title="AMIL per core",
    methods="AMIL trained on single cores",
    needs="image",
    fit=fit,
    load=load,
    reads=("preset", "device"),
    per_fold=True,
)
