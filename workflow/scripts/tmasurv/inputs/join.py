"""Who is in an endpoint's cohort, and why each of the others is not."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from tmasurv.errors import InputError
from tmasurv.inputs.clinical import Clinical
from tmasurv.inputs.ids import match_ids
from tmasurv.inputs.splits import own_folds
from tmasurv.inputs.values import quoted


@dataclass(frozen=True)
class Joined:
    """Patients with tissue are named as the tissue names them, since their bags are."""

    patients: pd.DataFrame  # by patient: table_id, block; fold and group, if there are any
    left_out: dict[str, str]  # the reason, for those who are in no endpoint


def _linked_blocks(used: pd.DataFrame) -> pd.Series:
    """Each patient's group. Blocks that share a patient are one group."""
    group = used["block"]
    while True:
        linked = group.groupby(used["patient"]).transform("min").groupby(used["block"]).transform("min")
        if linked.equals(group):
            return group.groupby(used["patient"]).first()
        group = linked


def _spellings(clinical: Clinical, tissue: set[str], cohort: dict[str, Any]) -> dict[str, str]:
    table = {*clinical.rows.index, *clinical.not_kept}
    spelling = match_ids(tissue, table, cohort["near_ids"], clinical.source)
    if not spelling or len(spelling) < cohort["min_match"] * min(len(tissue), len(table)):
        raise InputError(
            f"Only {len(spelling)} of the tissue's {len(tissue)} patients are among the {len(table)} of "
            f"{clinical.source}. The tissue's IDs look like {quoted(sorted(tissue - set(spelling.values()))[:3])}, "
            f"and the table's like {quoted(sorted(table - set(spelling))[:3])}. Check cohort.patient; a map's labels "
            "may need cohort.map_pattern or cohort.map_lookup. If so few are expected, lower cohort.min_match."
        )
    return spelling


def join(clinical: Clinical, cores: pd.DataFrame | None, cohort: dict[str, Any]) -> Joined:
    """`cores` has patient, block and used. Without it, no patient needs tissue."""
    patients = clinical.design.assign(table_id=clinical.design.index, block=None)
    if "fold" in patients:
        patients["fold"] = own_folds(patients["fold"], cohort)
    spelling: dict[str, str] = {}
    reasons: dict[str, Any] = {}
    if cores is not None:
        cores = cores[cores["patient"].notna()]
        tissue, used = set(cores["patient"]), cores[cores["used"].astype(bool)]
        spelling = _spellings(clinical, tissue, cohort)
        patients = patients.rename(index=spelling).sort_index()
        reasons = {
            "not in the clinical table": tissue - set(spelling.values()),
            "no tissue listed": set(patients.index) - tissue,
            "no usable core": set(patients.index) - set(used["patient"]),
        }
        # A patient in several blocks counts for the one with most of their cores.
        used = used[used["block"].notna() & used["patient"].isin(patients.index)]
        patients["block"] = used.groupby("patient")["block"].agg(lambda blocks: blocks.mode()[0])
        if cohort.get("fold_groups") and "group" not in patients:
            patients["group"] = _linked_blocks(used)
    reasons["not picked by cohort.keep"] = [spelling.get(patient, patient) for patient in clinical.not_kept]
    for role, setting in (("fold", "fold_column"), ("group", "fold_groups")):
        if role in patients:
            reasons[f"no value in '{cohort[setting]}'"] = patients.index[patients[role].isna()]
    left_out = {patient: reason for reason, ids in reversed(reasons.items()) for patient in ids}
    return Joined(patients[~patients.index.isin(left_out)], left_out)


def with_outcome(
    joined: Joined, clinical: Clinical, name: str, cohort: dict[str, Any]
) -> tuple[pd.DataFrame, dict[str, str]]:
    """The endpoint's patients, with time and event, and the reason for each who is left out of it alone."""
    patients = joined.patients.join(clinical.outcomes[name], on="table_id")
    reasons = {"no time": patients["time"].isna(), "status missing or unknown": patients["event"].isna()}
    if other := cohort["endpoints"][name].get("trained_on"):
        if other not in cohort["endpoints"] or cohort["endpoints"][other].get("trained_on"):
            raise InputError(f"cohort.endpoints.{name}.trained_on must name another endpoint that has its own models.")
        reasons[f"not in the cohort of {other}"] = ~patients.index.isin(
            with_outcome(joined, clinical, other, cohort)[0].index
        )
    left_out = {patient: reason for reason, mask in reversed(reasons.items()) for patient in patients.index[mask]}
    return patients[~patients.index.isin(left_out)].astype({"event": int}), left_out
