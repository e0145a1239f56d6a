"""An endpoint's patients, their variables, and everyone and everything that is left out."""

from collections.abc import Iterable
from typing import Any

import pandas as pd

from tmasurv.cohort.folds import make_folds
from tmasurv.inputs.clinical import read_clinical
from tmasurv.inputs.ids import match_ids
from tmasurv.inputs.join import join, with_outcome

EXCLUSION_COLUMNS = ["kind", "endpoint", "slide", "position", "patient", "reason"]


def build_cohort(endpoint: str, cores: pd.DataFrame | None, config: dict[str, Any]) -> pd.DataFrame:
    """time, event, folds, block and any group, by patient. A table with no IDs also gets each patient's row in it."""
    cohort = config["cohort"]
    clinical = read_clinical(cohort)
    joined = join(clinical, cores, cohort)
    patients, _ = with_outcome(joined, clinical, endpoint, cohort)
    trained = cohort["endpoints"][endpoint].get("trained_on") or endpoint
    folds = make_folds(with_outcome(joined, clinical, trained, cohort)[0], trained, config)
    table = patients[["time", "event"]].join(folds).join(patients.filter(["block", "group"]))
    return table if cohort.get("patient") else table.assign(row=clinical.rows)


def build_variables(patients: pd.Index, cohort: dict[str, Any], further: Iterable[str] = ()) -> pd.DataFrame:
    """The covariates and `further` columns of a cohort's patients, with missing values left missing."""
    clinical = read_clinical(cohort, further)
    spelling = match_ids(patients, clinical.variables.index, cohort["near_ids"], clinical.source)
    return clinical.variables.loc[list(spelling)].rename(index=spelling).loc[patients]


def _tissue_exclusions(cores: pd.DataFrame, descriptors: pd.DataFrame | None) -> list[dict[str, Any]]:
    unused = cores[~cores["used"]]
    rows = unused[["slide", "position", "patient", "reason"]].assign(kind="core").to_dict("records")
    if descriptors is not None:
        bare = cores.merge(descriptors.loc[descriptors["start"] == descriptors["stop"], ["slide", "core"]])
        reason = "too little foreground for drs; the other models use it"
        rows += bare[["slide", "position", "patient"]].assign(kind="core", reason=reason).to_dict("records")
    # A core image or a feature file has no position, and is no slide.
    on_slides = cores[cores["block"].notna()]
    empty = sorted(set(on_slides["slide"]) - set(on_slides["slide"][on_slides["used"]]))
    return [*({"kind": "slide", "slide": slide, "reason": "no usable core"} for slide in empty), *rows]


def build_exclusions(
    cores: pd.DataFrame | None, cohort: dict[str, Any], descriptors: pd.DataFrame | None = None
) -> pd.DataFrame:
    """For each endpoint, every patient of the table or the tissue is either in its cohort or listed here once.

    A patient's endpoint is empty if they are in no cohort for a reason other than their outcome.
    `descriptors` is the index of the bags of drs, if it is run.
    """
    clinical = read_clinical(cohort)
    joined = join(clinical, cores, cohort)
    reasons = {None: joined.left_out} | {
        name: with_outcome(joined, clinical, name, cohort)[1] for name in cohort["endpoints"]
    }
    rows = [] if cores is None else _tissue_exclusions(cores, descriptors)
    rows += [{"kind": "patient", "reason": f"no ID in row {row} of the clinical table"} for row in clinical.nameless]
    rows += [
        {"kind": "patient", "endpoint": name, "patient": patient, "reason": reason}
        for name, left_out in reasons.items()
        for patient, reason in sorted(left_out.items())
    ]
    return pd.DataFrame(rows, columns=EXCLUSION_COLUMNS, dtype=object)
