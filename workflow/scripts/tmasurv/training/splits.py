"""From the stored cohort to one model's stored risks on one split."""

from collections.abc import Sequence
from dataclasses import replace
from typing import cast

import numpy as np
import pandas as pd
from safetensors.numpy import save_file

from tmasurv.bags.stored import Bags
from tmasurv.cohort.risks import read_risks, write_risks
from tmasurv.errors import InputError
from tmasurv.inputs.splits import fold_column
from tmasurv.jobs.models import TrainingJob
from tmasurv.training import registry
from tmasurv.training.interface import FittedImage, Patients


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
    job: TrainingJob,
    image_risks: Sequence[str],
    risk_files: Sequence[str],
    state_files: Sequence[str],
) -> None:
    """Each list of files that is not empty has one for each of the job's splits."""
    patients, model = as_patients(cohort, covariates, bags), registry.spec(job.model)
    for number, split in enumerate(job.splits):
        test = np.zeros(len(cohort), bool)
        if split.name != registry.ALL:
            test = (cohort[fold_column(split.repeat)] == split.fold).to_numpy()
        if image_risks:
            image = read_risks(image_risks[number]).set_index("patient").loc[cohort.index]
            patients = replace(patients, image_risk=np.where(test, image["risk"], image["inner_risk"]))
        try:
            fitted = model.fit(patients.subset(~test), job.settings)
        except InputError as error:
            raise InputError(f"Endpoint {job.endpoint}, {job.model}, split {split.name}: {error}") from error
        write_risks(risk_files[number], patients.ids, test, fitted.risk(patients), fitted.inner_risk, fitted.cutoff)
        if state_files:
            state = cast(FittedImage, fitted).state()
            save_file({key: np.ascontiguousarray(value) for key, value in state.items()}, state_files[number])
