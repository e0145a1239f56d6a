"""A `Study` from the pipeline's stored files."""

from collections.abc import Sequence

import pandas as pd
from safetensors.numpy import load_file

from tmasurv.cohort.risks import read_risks
from tmasurv.cohort.stored import read_cohort, read_covariates
from tmasurv.jobs.results import EvaluationJob
from tmasurv.stats.study import Run, Study
from tmasurv.stats.variables import check_analysis


def read_study(
    cohort: str, characteristics: str, risks: Sequence[str], curves: Sequence[str], job: EvaluationJob
) -> Study:
    """`risks` has a file for each split of each run. `curves` is empty, or has a saved model's file for each run."""
    paths, saved, runs = iter(risks), iter(map(load_file, curves)), []
    for run in job.runs:
        splits = [read_risks(next(paths)).assign(repeat=split.repeat, fold=split.fold) for split in job.splits]
        runs.append(Run(run.model, run.encoder, pd.concat(splits), run.uses_covariates, next(saved, None), run.bag))
    table = read_covariates(characteristics)
    check_analysis(table, job.analysis, [run.model for run in runs])
    return Study(
        read_cohort(cohort), table, runs, job.horizon, job.time_unit, job.analysis, job.covariates, job.random_folds
    )
