"""The saved model: one safetensors file with plain arrays and a JSON header. It holds no patient ID."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from safetensors.numpy import load_file, save

from tmasurv.models import registry
from tmasurv.predict.drift import fit_drift, mean_features
from tmasurv.predict.header import FORMAT_VERSION, KEY, read_header
from tmasurv.stats.curves import fit_curves
from tmasurv.strips.bags import Bags


@dataclass(frozen=True)
class SavedModel:
    header: dict[str, Any]  # model, encoder, encoder_entry, stated, way_in, endpoint, event, time_unit, horizon, ...
    arrays: dict[str, np.ndarray]  # the model's own state, and curve_*, drift_* and training_tissue

    @property
    def model(self) -> Any:
        return registry.from_state(self.header["model"], self.arrays)


def fingerprints(cores: pd.DataFrame) -> np.ndarray:
    return np.array([int(text, 16) for text in cores.fingerprint], np.uint64)


def bundle(
    state: dict[str, np.ndarray], cohort: pd.DataFrame, bags: Bags, cores: pd.DataFrame, header: dict[str, Any]
) -> SavedModel:
    """`state` is of a fit on all of `cohort`, which is indexed by patient."""
    curves = fit_curves(cohort.time, cohort.event, state["inner_risk"])
    drift = fit_drift(mean_features(bags, cohort.index.to_numpy()))
    seen = np.sort(fingerprints(cores[cores.used & cores.patient.isin(cohort.index)]))
    counts = {"format": FORMAT_VERSION, "patients": len(cohort), "events": int(cohort.event.sum())}
    return SavedModel(header | counts, state | curves | drift | {"inner_risk": np.zeros(0), "training_tissue": seen})


def write_model(saved: SavedModel, path: str | Path) -> None:
    Path(path).write_bytes(save(saved.arrays, {KEY: json.dumps(saved.header)}))


def read_model(path: str | Path) -> SavedModel:
    return SavedModel(read_header(path), load_file(path))
