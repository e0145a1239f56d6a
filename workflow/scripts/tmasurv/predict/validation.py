"""A saved model's predictions beside the new patients' outcomes, in the form that the evaluation reads."""

import numpy as np
import pandas as pd

from tmasurv.errors import InputError
from tmasurv.inputs.clinical import read_clinical
from tmasurv.inputs.endpoints import DAYS
from tmasurv.inputs.join import join, with_outcome
from tmasurv.predict.saved import SavedModel
from tmasurv.settings import Cohort


def validation_cohort(endpoint: str, cores: pd.DataFrame, predictions: pd.DataFrame, cohort: Cohort) -> pd.DataFrame:
    """Everyone is a test patient, except those whom the model has seen: they would flatter it."""
    clinical = read_clinical(cohort)
    patients, _ = with_outcome(join(clinical, cores, cohort), clinical, endpoint, cohort)
    patients = patients[~patients.index.isin(predictions.patient[predictions.seen_in_training])]
    if patients.empty:
        raise InputError("The model was trained on all of these patients, so they cannot validate it. Give new ones.")
    return patients[["time", "event"]].assign(fold="test", block=patients["block"])


def validation_risks(predictions: pd.DataFrame, patients: pd.Index) -> pd.DataFrame:
    risks = predictions[predictions.patient.isin(patients)].assign(test=True, inner_risk=np.nan)
    return risks[["patient", "test", "risk", "inner_risk", "risk_group"]]


def curves_in_unit(saved: SavedModel, time_unit: str) -> dict[str, np.ndarray]:
    curves = {name: array for name, array in saved.arrays.items() if name.startswith("curve_")}
    return curves | {"curve_times": curves["curve_times"] * DAYS[saved.header["time_unit"]] / DAYS[time_unit]}
