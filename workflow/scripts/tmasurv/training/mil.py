"""A multiple-instance network as a fitted model."""

from dataclasses import dataclass

import numpy as np
import torch

from tmasurv.settings import FitSettings
from tmasurv.training.examples import core_bags, patient_bags
from tmasurv.training.folds import median_cutoff
from tmasurv.training.interface import Patients
from tmasurv.training.networks import Network
from tmasurv.training.trainer import as_tensors, fit_network, predict


@dataclass(frozen=True)
class Mil:
    network: Network
    by_core: bool
    cutoff: float
    inner_risk: np.ndarray

    def risk(self, patients: Patients) -> np.ndarray:
        return predict(self.network, core_bags(patients) if self.by_core else patient_bags(patients))

    @torch.no_grad()
    def patch_scores(self, features: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The shares add up to the bag's risk. A bag of `amil_cores` is one core."""
        attention, share = self.network.explain(*as_tensors(self.network, features, np.array([len(features)])))
        return attention[0].cpu().numpy(), share[0].cpu().numpy()

    def state(self) -> dict[str, np.ndarray]:
        state = {name: value.cpu().numpy() for name, value in self.network.state_dict().items()}
        return state | {name: np.array(getattr(self, name), ndmin=1) for name in ("by_core", "cutoff", "inner_risk")}


def load_mil(architecture: type[Network], state: dict[str, np.ndarray]) -> Mil:
    network = architecture(len(state["mean"]))
    network.load_state_dict({name: torch.tensor(state[name]) for name in network.state_dict()})
    return Mil(network, state["by_core"].item(), state["cutoff"].item(), state["inner_risk"])


def fit_mil(architecture: type[Network], train: Patients, settings: FitSettings, by_core: bool) -> Mil:
    network, inner_risk = fit_network(
        architecture, core_bags(train) if by_core else patient_bags(train), train, settings
    )
    return Mil(network, by_core, median_cutoff(inner_risk), inner_risk)
