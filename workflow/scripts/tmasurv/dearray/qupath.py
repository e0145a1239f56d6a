"""Grids and annotations for QuPath, and grids back from it. QuPath counts from the corner of the scan's bounds."""

import json
from pathlib import Path

import numpy as np
import pandas as pd

from tmasurv.dearray.assign import COLOURS, Assignment, Placement, tabulate
from tmasurv.dearray.lines import OFF_MAP
from tmasurv.dearray.pins import cells_by_name
from tmasurv.detect.corrections import core_at
from tmasurv.errors import Problems
from tmasurv.inputs.corrections import QPTMA_COLUMNS, Correction
from tmasurv.reasons import Reason


def _one_line(text: object) -> str:
    return "" if pd.isna(text) else " ".join(str(text).split())


def _case(position: pd.Series) -> str:
    return _one_line(position.patient if position.kind == "patient" else position.label)


def write_grid(assignment: Assignment, slide_path: str, origin: tuple[int, int], path: str) -> None:
    """Every position of the map, row by row. An uncertain one is marked missing, so that it takes an edit to use it."""
    positions = assignment.positions
    lines = [
        str(Path(slide_path).resolve()),
        Path(slide_path).name,
        "",
        f"TMA grid width: {positions.column.nunique()}",
        f"TMA grid height: {positions.row.nunique()}",
        "\t".join(QPTMA_COLUMNS),
    ]
    for _, cell in positions.iterrows():
        box = (cell.x - cell.radius - origin[0], cell.y - cell.radius - origin[1], 2 * cell.radius, 2 * cell.radius)
        numbers = (f"{value:.2f}" for value in box)
        lines.append("\t".join([_one_line(cell.position), *numbers, str(cell.present).lower(), _case(cell)]))
    Path(path).write_text("\n".join(lines) + "\n", encoding="utf-8")


def write_annotations(table: pd.DataFrame, origin: tuple[int, int], path: str) -> None:
    """As annotations, since QuPath's importer skips TMA cores."""
    angles = np.arange(49) % 48 * np.pi / 24
    circle = np.column_stack([np.cos(angles), np.sin(angles)])
    features = []
    for _, row in table.iterrows():
        ring = (row.radius * circle + [row.x - origin[0], row.y - origin[1]]).round(1)
        details = {"Position": row.position, "Case ID": row.patient, "Reason": row.reason}
        properties = {
            "objectType": "annotation",
            "name": f"{_one_line(row.position)} {_one_line(row.patient)}".strip() or row.reason,
            "classification": {"name": row.status, "color": COLOURS[row.status]},
            "metadata": {name: _one_line(text) for name, text in details.items() if _one_line(text)},
        }
        geometry = {"type": "Polygon", "coordinates": [ring.tolist()]}
        features.append({"type": "Feature", "geometry": geometry, "properties": properties})
    Path(path).write_text(json.dumps({"type": "FeatureCollection", "features": features}), encoding="utf-8")


def assign_from_grid(
    cores: pd.DataFrame, positions: pd.DataFrame, circles: list[Correction], origin: tuple[int, int]
) -> Assignment:
    """The grid pins every core that it marks present, and no other core is used. Patients still come from the map."""
    placements = [Placement(OFF_MAP, Reason.NOT_IN_QUPATH_GRID)] * len(cores)
    positions, problems = positions.assign(x=np.nan, y=np.nan), Problems()
    missing: dict[int, int | None] = {}  # the core, if any, in each cell that is marked missing
    for circle, cell in zip(circles, cells_by_name(positions, circles), strict=True):
        x, y = circle.x + origin[0], circle.y + origin[1]
        if cell != OFF_MAP:
            positions.loc[cell, ["x", "y"]] = x, y
        if circle.action == "missing":
            missing[cell] = core_at(cores, x, y)
            continue
        core = core_at(cores, x, y)
        if cell == OFF_MAP:
            problems.add(f"{circle.place}: the map has no position {circle.position}. Relabel the core in QuPath.")
        elif circle.case not in ("", _case(positions.loc[cell]), _one_line(positions.label[cell])):
            problems.add(
                f"{circle.place}: {circle.position} is {circle.case} here, but "
                f"{_case(positions.loc[cell]) or 'empty'} in the map. Correct whichever is wrong."
            )
        elif core is None or placements[core].cell != OFF_MAP or Placement(cell) in placements:
            problems.add(f"{circle.place}: {circle.position} shares its name or its core with another. Correct one.")
        else:
            placements[core] = Placement(cell)
    absent = positions.position[positions.x.isna() & positions.kind.isin(["patient", "control"])]
    if len(absent):
        problems.add(f"The QuPath grid lacks the map's {', '.join(absent[:12])}. Start from the exported .qptma.")
    problems.raise_any()
    for cell, core in missing.items():
        if core is not None and placements[core].cell == OFF_MAP and Placement(cell) not in placements:
            placements[core] = Placement(cell, Reason.NOT_IN_QUPATH_GRID)
    return tabulate(cores, placements, positions.fillna({"x": origin[0], "y": origin[1]}), "from the QuPath grid")
