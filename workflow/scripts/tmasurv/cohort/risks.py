"""The stored risks of one model and split."""

from pathlib import Path

import numpy as np
import pandas as pd

from tmasurv.tables import read_result, write_table


def risk_groups(risk: np.ndarray, cutoff: float) -> np.ndarray:
    return np.where(risk > cutoff, "high", "low")


def write_risks(
    path: str | Path, ids: np.ndarray, test: np.ndarray, risk: np.ndarray, inner_risk: np.ndarray, cutoff: float
) -> None:
    """`inner_risk` has one value for each training patient; the other arrays cover all patients."""
    table = pd.DataFrame({"patient": ids, "test": test, "risk": risk, "inner_risk": np.nan})
    table.loc[~test, "inner_risk"] = inner_risk
    write_table(table.assign(risk_group=risk_groups(risk, cutoff)), path)


def read_risks(path: str | Path) -> pd.DataFrame:
    """Columns: patient, test, risk, inner_risk (missing for test patients), risk_group."""
    return read_result(path).astype({"test": bool, "risk": float, "inner_risk": float})
