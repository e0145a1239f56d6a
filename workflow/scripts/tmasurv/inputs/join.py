"""Who is in an endpoint's cohort, and why each of the others is not."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import pandas as pd

from tmasurv.errors import InputError
from tmasurv.inputs.bags import Bag
from tmasurv.inputs.clinical import Clinical
from tmasurv.inputs.ids import match_ids
from tmasurv.inputs.splits import own_folds
from tmasurv.inputs.values import quoted
from tmasurv.reasons import Reason
from tmasurv.settings import Cohort

Why = tuple[Reason, str]  # a code and its detail
LeftOut = dict[str, Why]  # by patient


@dataclass(frozen=True)
class Joined:
    """Patients with tissue are named as the tissue names them, since their bags are."""

    patients: pd.DataFrame  # by patient: table_id, block; fold and group, if there are any
    left_out: LeftOut  # those who are in no endpoint


def _linked_blocks(used: pd.DataFrame) -> pd.Series:
    """Each patient's group. Blocks that share a patient are one group."""
    group = used["block"]
    while True:
        linked = group.groupby(used["patient"]).transform("min").groupby(used["block"]).transform("min")
        if linked.equals(group):
            return group.groupby(used["patient"]).first()
        group = linked


def _spellings(clinical: Clinical, tissue: set[str], cohort: Cohort) -> dict[str, str]:
    table = {*clinical.rows.index, *clinical.not_kept}
    spelling = match_ids(tissue, table, cohort.near_ids, clinical.source)
    if not spelling or len(spelling) < cohort.min_match * min(len(tissue), len(table)):
        raise InputError(
            f"Only {len(spelling)} of the tissue's {len(tissue)} patients are among the {len(table)} of "
            f"{clinical.source}. The tissue's IDs look like {quoted(sorted(tissue - set(spelling.values()))[:3])}, "
            f"and the table's like {quoted(sorted(table - set(spelling))[:3])}. Check cohort.patient; a map's labels "
            "may need cohort.map_pattern or cohort.map_lookup. If so few are expected, lower cohort.min_match."
        )
    return spelling


def _first_reasons(reasons: dict[Why, Iterable[str]]) -> LeftOut:
    left_out: LeftOut = {}
    for why, patients in reasons.items():
        for patient in patients:
            left_out.setdefault(patient, why)
    return left_out


def join(clinical: Clinical, cores: pd.DataFrame | None, cohort: Cohort, bags: Sequence[Bag] = ()) -> Joined:
    """`cores` is the table of cores. Without it, no patient needs tissue.

    With several bags, a patient needs a core in each, so that all models are compared on the same patients.
    """
    patients = clinical.design.assign(table_id=clinical.design.index, block=None)
    if "fold" in patients:
        patients["fold"] = own_folds(patients["fold"], cohort)
    spelling: dict[str, str] = {}
    reasons: dict[Why, Iterable[str]] = {}
    if cores is not None:
        cores = cores[cores["patient"].notna()].astype({"used": bool})
        tissue, used = set(cores["patient"]), cores[cores["used"]]
        spelling = _spellings(clinical, tissue, cohort)
        patients = patients.rename(index=spelling).sort_index()
        reasons[Reason.NOT_IN_TABLE, ""] = tissue - set(spelling.values())
        reasons[Reason.NO_TISSUE_LISTED, ""] = set(patients.index) - tissue
        reasons[Reason.NO_USABLE_CORE, ""] = set(patients.index) - set(used["patient"])
        for bag in bags:
            reasons[Reason.NO_CORE_IN_BAG, bag.name] = set(patients.index) - set(bag.used_cores(cores)["patient"])
        # A patient in several blocks counts for the one with most of their cores.
        used = used[used["block"].notna() & used["patient"].isin(patients.index)]
        patients["block"] = used.groupby("patient")["block"].agg(lambda blocks: blocks.mode()[0])
        if cohort.fold_groups and "group" not in patients:
            patients["group"] = _linked_blocks(used)
    reasons[Reason.NOT_KEPT, ""] = [spelling.get(patient, patient) for patient in clinical.not_kept]
    for role, column in {"fold": cohort.fold_column, "group": cohort.fold_groups}.items():
        if column and role in patients:
            reasons[Reason.NO_VALUE, column] = patients.index[patients[role].isna()]
    left_out = _first_reasons(reasons)
    joined = Joined(patients[~patients.index.isin(left_out)], left_out)
    if joined.patients.empty and len(bags) > 1:
        raise InputError(
            f"No patient has a core in each of the bags {quoted(bag.name for bag in bags)}, and bags are compared on "
            "the same patients. List in `bags` only those that share patients."
        )
    return joined


def with_outcome(joined: Joined, clinical: Clinical, name: str, cohort: Cohort) -> tuple[pd.DataFrame, LeftOut]:
    """The endpoint's patients, with time and event, and those who are left out of it alone."""
    patients = joined.patients.join(clinical.outcomes[name], on="table_id")
    reasons: dict[Why, Iterable[str]] = {
        (Reason.NO_TIME, ""): patients.index[patients["time"].isna()],
        (Reason.NO_STATUS, ""): patients.index[patients["event"].isna()],
    }
    if other := cohort.endpoints[name].trained_on:
        if other not in cohort.endpoints or cohort.endpoints[other].trained_on:
            raise InputError(f"cohort.endpoints.{name}.trained_on must name another endpoint that has its own models.")
        of_other, _ = with_outcome(joined, clinical, other, cohort)
        reasons[Reason.NOT_IN_OTHER_COHORT, other] = patients.index.difference(of_other.index)
    left_out = _first_reasons(reasons)
    return patients[~patients.index.isin(left_out)].astype({"event": int}), left_out
