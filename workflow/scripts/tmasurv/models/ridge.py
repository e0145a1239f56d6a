"""Ridge Cox regression on each bag's mean features."""

from dataclasses import dataclass

import numpy as np

from tmasurv.settings import FitSettings
from tmasurv.training.examples import patient_bags
from tmasurv.training.folds import inner_folds, median_cutoff
from tmasurv.training.interface import Patients
from tmasurv.training.ridge_cox import ridge_members
from tmasurv.training.spec import ModelSpec


@dataclass(frozen=True)
class Ridge:
    mean: np.ndarray
    weights: np.ndarray
    cutoff: float
    inner_risk: np.ndarray

    def risk(self, patients: Patients) -> np.ndarray:
        return (patient_bags(patients).means - self.mean) @ self.weights

    def patch_scores(self, features: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        attention = np.full(len(features), 1 / len(features))
        return attention, attention * ((features - self.mean) @ self.weights)

    def state(self) -> dict[str, np.ndarray]:
        return {name: np.array(value, ndmin=1) for name, value in vars(self).items()}


def load(state: dict[str, np.ndarray]) -> Ridge:
    return Ridge(state["mean"], state["weights"], state["cutoff"].item(), state["inner_risk"])


def fit(train: Patients, settings: FitSettings) -> Ridge:
    folds = inner_folds(train.time, train.event, settings.seed)
    examples = patient_bags(train)
    members = ridge_members(examples, train.time, train.event, folds)
    mean = examples.means.mean(axis=0)
    inner_risk = ((examples.means - mean) * members[folds]).sum(axis=1)
    return Ridge(mean, members.mean(axis=0), median_cutoff(inner_risk), inner_risk)


SPEC = ModelSpec(
    name="ridge",
    title="Ridge Cox",
    methods="ridge Cox regression on mean features",
    needs="image",
    fit=fit,
    load=load,
)
