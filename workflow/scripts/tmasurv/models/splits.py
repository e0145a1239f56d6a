"""From the stored cohort to one model's stored risks on one split."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from safetensors.numpy import save_file

from tmasurv.cohort.risks import read_risks, write_risks
from tmasurv.errors import InputError
from tmasurv.models import registry
from tmasurv.models.interface import Patients
from tmasurv.strips.bags import Bags


def as_patients(cohort: pd.DataFrame, covariates: pd.DataFrame | None, bags: Bags | None) -> Patients:
    """Both tables are indexed by patient."""
    return Patients(
        cohort.index.to_numpy(),
        cohort["time"].to_numpy(float),
        cohort["event"].to_numpy(bool),
        None if covariates is None else covariates.loc[cohort.index],
        bags,
    )


def train_splits(
    cohort: pd.DataFrame,
    covariates: pd.DataFrame | None,
    bags: Bags | None,
    settings: Mapping[str, Any],
    image_risks: list[str],
    outputs: Any,
) -> None:
    """`image_risks`, `outputs.risks` and any `outputs.states` have one file for each of `settings["splits"]`."""
    patients = as_patients(cohort, covariates, bags)
    for number, (name, column, fold) in enumerate(settings["splits"]):
        test = np.zeros(len(cohort), bool) if name == registry.ALL else (cohort[column] == fold).to_numpy()
        if image_risks:
            image = read_risks(image_risks[number]).set_index("patient").loc[cohort.index]
            patients = replace(patients, image_risk=np.where(test, image["risk"], image["inner_risk"]))
        try:
            fitted = registry.fit(settings["model"], patients.subset(~test), settings)
        except InputError as error:
            raise InputError(f"Endpoint {settings['endpoint']}, {settings['model']}, split {name}: {error}") from error
        write_risks(outputs.risks[number], patients.ids, test, fitted.risk(patients), fitted.inner_risk, fitted.cutoff)
        if registry.MODELS[settings["model"]].needs == "image":
            state = fitted.state()  # type: ignore[attr-defined]
            save_file({key: np.ascontiguousarray(value) for key, value in state.items()}, outputs.states[number])
