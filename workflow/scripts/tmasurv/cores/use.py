"""Which cores go into which bags, whatever kind of input they came from."""

from collections.abc import Sequence

import pandas as pd

from tmasurv.cores.table import in_schema
from tmasurv.errors import InputError
from tmasurv.inputs.bags import Bag
from tmasurv.inputs.values import some
from tmasurv.reasons import Reason, with_wording

# The order of the cores in a patient's bag and strip.
ORDER = ["patient", "slide", "path", "core", "position"]


def _leave_out(cores: pd.DataFrame, which: pd.Index | pd.Series, reason: Reason, detail: str | None = None) -> None:
    cores.loc[which, "reason_code"] = reason
    cores.loc[which, "reason_detail"] = detail


def _leave_out_copies(cores: pd.DataFrame) -> None:
    candidates = cores[cores["reason_code"].isna()]
    for _, copies in candidates[candidates["fingerprint"].duplicated(keep=False)].groupby("fingerprint"):
        patients = copies["patient"].unique()
        if len(patients) > 1:  # nothing tells whose it really is
            _leave_out(cores, copies.index, Reason.SHARED_TISSUE, some(patients))
        else:
            _leave_out(cores, copies.index[1:], Reason.COPY, copies["core_id"].iloc[0])


def decide_use(cores: pd.DataFrame, bags: Sequence[Bag]) -> pd.DataFrame:
    """Fills in `used`, `bags` and the reasons. An adapter gives a core with no tissue no fingerprint."""
    cores = in_schema(cores.assign(used=False)).sort_values(ORDER, ignore_index=True)
    _leave_out(cores, cores["reason_code"].isna() & cores["fingerprint"].isna(), Reason.NO_TISSUE)
    _leave_out_copies(cores)
    usable = cores["reason_code"].isna()
    if not usable.any():
        commonest = "; ".join(with_wording(cores)["reason"].value_counts().index[:3])
        raise InputError(f"No core can be used: {commonest}. Check the slides or files, and the maps.")
    members = pd.DataFrame({bag.name: usable & bag.selects(cores) for bag in bags})
    if empty := [name for name in members if not members[name].any()]:
        raise InputError(f"No usable core is left in the bag {some(empty)}. Check `bags`, and results/assign/.")
    cores["used"] = members.any(axis="columns")
    cores["bags"] = [";".join(members.columns[inside]) or None for inside in members.to_numpy()]
    _leave_out(cores, usable & ~cores["used"], Reason.IN_NO_BAG)
    return with_wording(cores)
