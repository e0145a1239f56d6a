"""A `Study` from the pipeline's stored files."""

from collections.abc import Sequence
from typing import Any

import pandas as pd
from safetensors.numpy import load_file

from tmasurv.cohort.risks import read_risks
from tmasurv.cohort.stored import read_cohort, read_covariates
from tmasurv.stats.study import Run, Study
from tmasurv.stats.variables import check_analysis


def read_study(
    cohort: str, characteristics: str, risks: Sequence[str], curves: Sequence[str], settings: dict[str, Any]
) -> Study:
    """`risks` has a file for each split of each run. `curves` is empty, or has a saved model's file for each run."""
    paths, saved, runs = iter(risks), iter(map(load_file, curves)), []
    for model, encoder, uses_covariates in settings["runs"]:
        splits = [read_risks(next(paths)).assign(repeat=repeat, fold=fold) for repeat, fold in settings["splits"]]
        runs.append(Run(model, encoder, pd.concat(splits), uses_covariates, next(saved, None)))
    table = read_covariates(characteristics)
    check_analysis(table, settings["analysis"], [run.model for run in runs])
    names = ("horizon", "time_unit", "analysis", "covariates", "random_folds")
    return Study(read_cohort(cohort), table, runs, **{name: settings[name] for name in names})
