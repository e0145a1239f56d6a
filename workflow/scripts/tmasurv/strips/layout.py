"""The table of all cores: whose each is, whether it is used, and where it lies in its patient's strip."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from tmasurv.slides.cores import read_cores
from tmasurv.slides.patches import lay_grid
from tmasurv.strips.use import decide_use
from tmasurv.tables import read_result

GEOMETRY = ["x", "y", "rows", "columns", "downsample"]


def owners_on_slides(assigned: Mapping[str, str], blocks: Mapping[str, str]) -> pd.DataFrame:
    tables = [read_result(path).assign(source=source, block=blocks[source]) for source, path in assigned.items()]
    owners = pd.concat([table.astype({"core": "Int64", "patient": object, "reason": object}) for table in tables])
    reason = owners.reason.fillna(owners.status).where(owners.status != "assigned")
    return owners.assign(reason=reason)[["patient", "slide", "position", "core", "block", "source", "reason"]]


def owners_of_images(groups: Mapping[str, list[dict[str, Any]]]) -> pd.DataFrame:
    rows = [
        {"patient": image["patient"], "slide": image["path"], "core": number, "source": source}
        for source, images in groups.items()
        for number, image in enumerate(images)
    ]
    return pd.DataFrame(rows).assign(position=None, block=None, reason=None)


def _measure(tissue: Mapping[str, str], size: int, mpp: float) -> pd.DataFrame:
    rows = []
    for source, path in tissue.items():
        for core in read_cores(path):
            if core.tissue.any():
                grid = lay_grid(core, size, mpp)
                geometry = (*grid.origin, grid.rows, grid.columns, grid.downsample)
                rows.append((source, core.number, core.tissue_mm2, core.fingerprint, *geometry))
    return pd.DataFrame(rows, columns=["source", "core", "tissue_mm2", "fingerprint", *GEOMETRY])


def lay_out(owners: pd.DataFrame, tissue: Mapping[str, str], size: int, mpp: float) -> pd.DataFrame:
    """x and y are where a core's grid starts on its slide; `left` is where it starts in the strip."""
    cores = decide_use(owners.merge(_measure(tissue, size, mpp), on=["source", "core"], how="left"))
    width = cores["columns"].where(cores.used) * size
    whole = dict.fromkeys(("core", "x", "y", "rows", "columns", "left"), "Int64")
    return cores.assign(left=width.groupby(cores.patient).cumsum() - width).astype(whole)
