"""The saved model: one safetensors file with plain arrays and a JSON header. It holds no patient ID."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from safetensors.numpy import load_file, save

from tmasurv import formats
from tmasurv.bags.stored import Bags
from tmasurv.cores.table import usable_cores
from tmasurv.predict.drift import fit_drift, mean_features
from tmasurv.predict.header import KEY, read_header
from tmasurv.stats.curves import fit_curves
from tmasurv.training import registry


@dataclass(frozen=True)
class SavedModel:
    header: dict[str, Any]  # model, encoder, encoder_entry, stated, way_in, endpoint, event, time_unit, horizon, ...
    arrays: dict[str, np.ndarray]  # the model's own state, and curve_*, drift_* and training_tissue

    @property
    def model(self) -> Any:
        return registry.load(self.header["model"], self.arrays)


def fingerprints(cores: pd.DataFrame) -> np.ndarray:
    return np.array([int(text, 16) for text in cores.fingerprint], np.uint64)


def bundle(
    state: dict[str, np.ndarray], cohort: pd.DataFrame, bags: Bags, cores: pd.DataFrame, header: dict[str, Any]
) -> SavedModel:
    """`state` is of a fit on all of `cohort`, which is indexed by patient. `cores` is the whole table of cores."""
    curves = fit_curves(cohort.time, cohort.event, state["inner_risk"])
    drift = fit_drift(mean_features(bags, cohort.index.to_numpy()))
    usable = usable_cores(cores)  # of every bag, so that a patient is recognised by any stain
    seen = np.sort(fingerprints(usable[usable.patient.isin(cohort.index)]))
    counts = {"format": formats.SAVED_MODEL, "patients": len(cohort), "events": int(cohort.event.sum())}
    return SavedModel(header | counts, state | curves | drift | {"inner_risk": np.zeros(0), "training_tissue": seen})


def write_model(saved: SavedModel, path: str | Path) -> None:
    Path(path).write_bytes(save(saved.arrays, {KEY: json.dumps(saved.header)}))


def read_model(path: str | Path) -> SavedModel:
    return SavedModel(read_header(path), load_file(path))
