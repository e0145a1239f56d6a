"""An endpoint's patients, and their variables."""

from collections.abc import Iterable, Sequence

import pandas as pd

from tmasurv.cohort.folds import make_folds
from tmasurv.inputs.bags import Bag
from tmasurv.inputs.clinical import read_clinical
from tmasurv.inputs.ids import match_ids
from tmasurv.inputs.join import join, with_outcome
from tmasurv.settings import Cohort, Splitting


def build_cohort(
    endpoint: str, cores: pd.DataFrame | None, cohort: Cohort, splitting: Splitting, bags: Sequence[Bag] = ()
) -> pd.DataFrame:
    """time, event, folds, block and any group, by patient. A table with no IDs also gets each patient's row in it."""
    clinical = read_clinical(cohort)
    joined = join(clinical, cores, cohort, bags)
    patients, _ = with_outcome(joined, clinical, endpoint, cohort)
    trained = cohort.endpoints[endpoint].trained_on or endpoint
    folds = make_folds(with_outcome(joined, clinical, trained, cohort)[0], trained, cohort, splitting)
    table = patients[["time", "event"]].join(folds).join(patients.filter(["block", "group"]))
    return table if cohort.patient else table.assign(row=clinical.rows)


def build_variables(patients: pd.Index, cohort: Cohort, further: Iterable[str] = ()) -> pd.DataFrame:
    """The covariates and `further` columns of a cohort's patients, with missing values left missing."""
    clinical = read_clinical(cohort, further)
    spelling = match_ids(patients, clinical.variables.index, cohort.near_ids, clinical.source)
    return clinical.variables.loc[list(spelling)].rename(index=spelling).loc[patients]
