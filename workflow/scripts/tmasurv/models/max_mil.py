"""A patient's risk is that of their worst patch."""

import numpy as np

from tmasurv.settings import FitSettings
from tmasurv.training.interface import FittedImage, Patients
from tmasurv.training.spec import ModelSpec


def fit(train: Patients, settings: FitSettings) -> FittedImage:
    from tmasurv.training.mil import fit_mil
    from tmasurv.training.networks import Network

    return fit_mil(Network, train, settings, by_core=False)


def load(state: dict[str, np.ndarray]) -> FittedImage:
    from tmasurv.training.mil import load_mil
    from tmasurv.training.networks import Network

    return load_mil(Network, state)


SPEC = ModelSpec(
    name="max_mil",
    title="Max-pooling MIL",
    methods="multiple instance learning with max pooling",
    needs="image",
    fit=fit,
    load=load,
    reads=("preset", "device"),
    per_fold=True,
)
