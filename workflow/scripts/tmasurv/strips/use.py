"""Which cores go into a bag, by whichever way they came in."""

import hashlib
from typing import Any

import pandas as pd

from tmasurv.errors import InputError
from tmasurv.features.foreign import read_alike


def decide_use(cores: pd.DataFrame) -> pd.DataFrame:
    """Adds `used` and completes `reason`. A core with no tissue has no fingerprint."""
    cores = cores.sort_values(["patient", "slide", "core", "position"], ignore_index=True).astype({"reason": object})
    cores.loc[cores.reason.isna() & cores.fingerprint.isna(), "reason"] = "no tissue"
    candidates = cores[cores.reason.isna()]
    for _, copies in candidates[candidates.fingerprint.duplicated(keep=False)].groupby("fingerprint"):
        patients = copies.patient.unique()
        if len(patients) > 1:  # nothing tells whose it really is
            cores.loc[copies.index, "reason"] = f"the same tissue is given for patients {', '.join(patients[:5])}"
        else:
            cores.loc[copies.index[1:], "reason"] = f"a copy of {copies.slide.iloc[0]}"
    if cores.reason.notna().all():
        reasons = "; ".join(cores.reason.value_counts().index[:3])
        raise InputError(f"No core can be used: {reasons}. Check the slides or files, and the maps.")
    return cores.assign(used=cores.reason.isna())


def list_feature_files(files: list[dict[str, str]]) -> tuple[pd.DataFrame, dict[str, Any]]:
    """The table of cores for features made elsewhere, and what the files say of their encoder."""
    encoder: dict[str, Any] = {}
    contents = [
        (len(bag), str(bag.dtype), hashlib.sha256(bag.astype("f4").tobytes()).hexdigest()[:16] if len(bag) else None)
        for bag in read_alike([file["path"] for file in files], encoder)
    ]
    cores = pd.DataFrame(files).join(pd.DataFrame(contents, columns=["patches", "dtype", "fingerprint"]))
    cores = cores.rename(columns={"path": "slide"}).assign(position=None, core=0, block=None, reason=None)
    return decide_use(cores), encoder
