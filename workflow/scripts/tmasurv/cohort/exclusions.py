"""Every slide, core and patient that is left out, each once, with the reason."""

from collections.abc import Collection, Sequence

import pandas as pd

from tmasurv.cores.table import usable_cores
from tmasurv.inputs.bags import Bag
from tmasurv.inputs.clinical import read_clinical
from tmasurv.inputs.join import LeftOut, join, with_outcome
from tmasurv.reasons import Reason, with_wording
from tmasurv.settings import Cohort

COLUMNS = ["kind", "endpoint", "slide", "position", "patient", "reason", "reason_code", "core_id", "block"]
OF_A_CORE = ["slide", "position", "patient", "reason_code", "reason_detail", "core_id", "block"]


def _tissue_rows(cores: pd.DataFrame, without_foreground: Collection[str]) -> list[dict]:
    empty_slides = sorted(set(cores["slide"].dropna()) - set(usable_cores(cores)["slide"]))
    bare = cores[cores["core_id"].isin(without_foreground)].assign(reason_code=Reason.LITTLE_FOREGROUND)
    return [
        *({"kind": "slide", "slide": slide, "reason_code": Reason.NO_USABLE_CORE} for slide in empty_slides),
        *cores.loc[~cores["used"], OF_A_CORE].assign(kind="core").to_dict("records"),
        *bare[OF_A_CORE].assign(kind="core").to_dict("records"),
    ]


def _patient_rows(left_out: LeftOut, endpoint: str | None = None) -> list[dict]:
    return [
        {"kind": "patient", "endpoint": endpoint, "patient": patient, "reason_code": code, "reason_detail": detail}
        for patient, (code, detail) in sorted(left_out.items())
    ]


def build_exclusions(
    cores: pd.DataFrame | None, cohort: Cohort, bags: Sequence[Bag] = (), without_foreground: Collection[str] = ()
) -> pd.DataFrame:
    """For each endpoint, every patient of the table or the tissue is either in its cohort or listed here once.

    A patient's endpoint is empty if they are in no cohort for a reason other than their outcome.
    `without_foreground` are the IDs of the cores that `drs` cannot use.
    """
    clinical = read_clinical(cohort)
    joined = join(clinical, cores, cohort, bags)
    rows = [] if cores is None else _tissue_rows(cores, without_foreground)
    for row in clinical.nameless:
        rows.append({"kind": "patient", "reason_code": Reason.NO_ID_IN_TABLE, "reason_detail": str(row)})
    rows += _patient_rows(joined.left_out)
    for name in cohort.endpoints:
        rows += _patient_rows(with_outcome(joined, clinical, name, cohort)[1], name)
    return with_wording(pd.DataFrame(rows, columns=[*COLUMNS, "reason_detail"], dtype=object))[COLUMNS]
