"""The multiple-instance models: `amil`, `amil_cores` and `max_mil`."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch

from tmasurv.models.examples import core_bags, patient_bags
from tmasurv.models.folds import median_cutoff
from tmasurv.models.interface import Patients
from tmasurv.models.networks import AttentionNetwork, Network
from tmasurv.models.trainer import fit_network, predict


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
        attention, share = self.network.explain(np.array(features), np.array([len(features)]))
        return attention[0].cpu().numpy(), share[0].cpu().numpy()

    def state(self) -> dict[str, np.ndarray]:
        state = {name: value.cpu().numpy() for name, value in self.network.state_dict().items()}
        return state | {name: np.array(getattr(self, name), ndmin=1) for name in ("by_core", "cutoff", "inner_risk")}


def from_state(state: dict[str, np.ndarray]) -> Mil:
    kind = AttentionNetwork if "attention_z.weight" in state else Network
    network = kind(len(state["mean"]), np.random.default_rng(0))
    network.load_state_dict({name: torch.tensor(state[name]) for name in network.state_dict()})
    return Mil(network, state["by_core"].item(), state["cutoff"].item(), state["inner_risk"])


def fit(train: Patients, settings: Mapping[str, Any]) -> Mil:
    by_core = settings["model"] == "amil_cores"
    kind = Network if settings["model"] == "max_mil" else AttentionNetwork
    network, inner_risk = fit_network(kind, core_bags(train) if by_core else patient_bags(train), train, settings)
    return Mil(network, by_core, median_cutoff(inner_risk), inner_risk)
