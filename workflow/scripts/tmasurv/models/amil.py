"""The lung study's model: gated attention over all of a patient's patches."""

import numpy as np

from tmasurv.settings import FitSettings
from tmasurv.training.interface import FittedImage, Patients
from tmasurv.training.spec import ModelSpec


def fit(train: Patients, settings: FitSettings) -> FittedImage:
    from tmasurv.training.mil import fit_mil
    from tmasurv.training.networks import AttentionNetwork

    return fit_mil(AttentionNetwork, train, settings, by_core=False)


def load(state: dict[str, np.ndarray]) -> FittedImage:
    from tmasurv.training.mil import load_mil
    from tmasurv.training.networks import AttentionNetwork

    return load_mil(AttentionNetwork, state)


SPEC = ModelSpec(
    name="amil",
    title="AMIL",
    methods="gated-attention multiple instance learning (AMIL) with a Cox loss",
    needs="image",
    fit=fit,
    load=load,
    reads=("preset", "device"),
    per_fold=True,
)
