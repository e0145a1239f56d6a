"""Agreement of the assignment with the boxes that DLBCL-Morph's pathologists drew (Vrabac et al. 2021).

PYTHONPATH=workflow/scripts python benchmarks/assignment_boxes.py FOLDER [--orientation rot180]

FOLDER holds boxes.csv (patient_id, tma_id, stain, xs, ys, xe, ye) and maps.csv (patient_id, tma_id, row, col).
The boxes' centres stand in for detected cores. Their patients are used only to judge the result.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.cluster.hierarchy import fclusterdata

from tmasurv.dearray.assign import assign_cores
from tmasurv.dearray.decide import Match, objection
from tmasurv.dearray.lines import OFF_MAP
from tmasurv.inputs.maps import read_map
from tmasurv.inputs.rows import MapSource
from tmasurv.settings import MapSettings

SAME_CORE = 1.4  # usual box widths; a broken core has several boxes, which together are no wider than this
WHOLE_CORE = 0.5  # usual box widths; less is a shred, which detection would call doubtful
PLAIN_MAP = MapSettings(columns={}, lookup=None, pattern=None, controls=None, blanks=[], skipped_letters=[])


def joint_width(one: np.ndarray, other: np.ndarray) -> float:
    """The longer side of the box around two boxes."""
    return (np.maximum(one[2:], other[2:]) - np.minimum(one[:2], other[:2])).max()


def cores_of(boxes: pd.DataFrame) -> pd.DataFrame:
    """One core for each cluster of boxes, with the patient of its largest box."""
    boxes = boxes.rename(columns={"xs": "left", "ys": "top", "xe": "right", "ye": "bottom"})
    boxes = boxes.assign(width=np.maximum(boxes.right - boxes.left, boxes.bottom - boxes.top))
    usual = boxes.width.quantile(0.75)
    edges = boxes[["left", "top", "right", "bottom"]].to_numpy(float)
    boxes["cluster"] = fclusterdata(edges, SAME_CORE * usual, "distance", metric=joint_width, method="complete")
    hulls = boxes.sort_values("width").groupby("cluster")
    hulls = hulls.agg({"left": "min", "top": "min", "right": "max", "bottom": "max", "patient_id": "last"})
    cores = {
        "core": range(len(hulls)),
        "x": (hulls.left + hulls.right) / 2,
        "y": (hulls.top + hulls.bottom) / 2,
        "radius": usual / 2,
        "doubtful": np.minimum(hulls.right - hulls.left, hulls.bottom - hulls.top) < WHOLE_CORE * usual,
        "pin": OFF_MAP,
        "boxed_as": hulls.patient_id,
    }
    return pd.DataFrame(cores).reset_index(drop=True)


def agreement(cores: pd.DataFrame, positions: pd.DataFrame, orientation: str) -> dict[str, int]:
    match = Match(cores, positions.sort_values(["row", "column"], ignore_index=True), orientation)
    if objection(match):
        return {"cores": len(cores), "stopped": 1, "assigned": 0, "agree": 0, "disagree": 0}
    table = assign_cores(match, match.best, cores[:0]).table
    assigned = table[table.status == "assigned"]
    agrees = assigned.patient == assigned.core.map(cores.boxed_as)
    counts = {"assigned": len(assigned), "agree": agrees.sum(), "disagree": (~agrees).sum()}
    return {"cores": len(cores), "stopped": 0, **counts}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--orientation", default="rot180")
    args = parser.parse_args()
    rows = {}
    slides = pd.read_csv(args.folder / "boxes.csv", dtype={"patient_id": str}).groupby(["tma_id", "stain"])
    for (block, stain), boxes in slides:
        positions = read_map(MapSource(str(args.folder / "maps.csv"), block=block), PLAIN_MAP)
        rows[f"{block} {stain}"] = agreement(cores_of(boxes), positions, args.orientation)
    table = pd.DataFrame(rows).T
    table.loc["all"] = table.sum()
    print(table.to_string())


if __name__ == "__main__":
    main()
