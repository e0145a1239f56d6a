"""The cohort's stored tables, all indexed by patient."""

from pathlib import Path

import pandas as pd

from tmasurv.tables import read_result, write_table

# Ends a category's name in the header, since codes look like numbers.
CATEGORY = " (category)"


def write_cohort(cohort: pd.DataFrame, path: str | Path) -> None:
    write_table(cohort.rename_axis("patient").reset_index(), path)


def read_cohort(path: str | Path) -> pd.DataFrame:
    """time, event (0 or 1), each repeat's fold as text, and block."""
    folds = [name for name in pd.read_csv(path, nrows=0) if name.startswith("fold")]
    return read_result(path, text=folds).set_index("patient").astype({"time": float})


def write_covariates(covariates: pd.DataFrame, path: str | Path) -> None:
    categories = covariates.select_dtypes(exclude="number")
    write_cohort(covariates.rename(columns={name: f"{name}{CATEGORY}" for name in categories}), path)


def read_covariates(path: str | Path) -> pd.DataFrame:
    """Floats for numbers and text for categories, with NaN where missing."""
    names = read_result(path).columns[1:]
    table = read_result(path, text=names).set_index("patient")
    table = table.astype({name: object if name.endswith(CATEGORY) else float for name in names})
    return table.rename(columns=lambda name: name.removesuffix(CATEGORY))
