"""What every model is given, and what it gives back."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np
import pandas as pd

from tmasurv.bags.stored import Bags


@dataclass(frozen=True)
class Patients:
    """All fields are in the order of `ids`. For new patients, `time` and `event` may hold anything."""

    ids: np.ndarray
    time: np.ndarray
    event: np.ndarray
    covariates: pd.DataFrame | None = None
    bags: Bags | None = None
    # For `combined`: the risk from an image model that was not trained on the patient.
    image_risk: np.ndarray | None = None

    def __len__(self) -> int:
        return len(self.ids)

    def subset(self, mask: np.ndarray) -> "Patients":
        """The bags keep their features, which stay on disk, and list only these patients' cores."""
        ids, bags = self.ids[mask], self.bags
        return Patients(
            ids,
            self.time[mask],
            self.event[mask],
            None if self.covariates is None else self.covariates.iloc[mask],
            None if bags is None else replace(bags, cores=bags.cores[bags.cores["patient"].isin(ids)]),
            None if self.image_risk is None else self.image_risk[mask],
        )

    def spans(self) -> np.ndarray:
        """(patients, 2): each patient's first row of `bags.features`, and the row after their last."""
        assert self.bags is not None
        rows = self.bags.cores.groupby("patient").agg(start=("start", "min"), stop=("stop", "max"))
        return rows.loc[self.ids].to_numpy(np.int64)


class Fitted(Protocol):
    """A model that has learnt all it knows from its training patients."""

    @property
    def cutoff(self) -> float:
        """A risk above this is high."""

    @property
    def inner_risk(self) -> np.ndarray:
        """Each training patient's risk from a fit that left them out, on the scale of `risk`."""

    def risk(self, patients: Patients) -> np.ndarray:
        """Higher is worse. Never reads outcomes, and a patient's risk does not depend on the others."""


class FittedImage(Fitted, Protocol):
    """An image model, which can also be saved and explained."""

    def state(self) -> dict[str, np.ndarray]:
        """Plain arrays, for safetensors. Its spec's `load` makes the model from them again."""

    def patch_scores(self, features: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For one bag (patches, width): each patch's attention, which sums to 1, and its signed share of the risk."""


@dataclass(frozen=True)
class FittedModel:
    """A fitted model with nothing to save or explain."""

    risk: Callable[[Patients], np.ndarray]
    cutoff: float
    inner_risk: np.ndarray
