"""Moves and adds, applied to the detected cores."""

from dataclasses import replace

import numpy as np
import pandas as pd

from tmasurv.errors import InputError, Problems
from tmasurv.inputs.corrections import Correction

# QuPath rounds what it exports. A circle within this share of a radius was not edited.
UNEDITED = 0.02


def core_at(cores: pd.DataFrame, x: float, y: float) -> int | None:
    """The row of the nearest core whose disc holds the point."""
    distance = np.hypot(cores.x - x, cores.y - y)
    inside = distance[distance <= cores.radius]
    return int(inside.idxmin()) if len(inside) else None


def apply_corrections(
    cores: pd.DataFrame, corrections: list[Correction], bounds: tuple[int, int, int, int]
) -> pd.DataFrame:
    """`corrections` come from `pixel_corrections`. Cores keep their numbers, and `added` ones follow."""
    cores = cores.assign(added=False)
    if not corrections:
        return cores
    cores = cores.reset_index(drop=True)
    if corrections[0].action == "present":
        corrections = _edits_in_grid(cores, corrections, bounds)
    problems, rows, moved = Problems(), cores.to_dict("records"), set()
    left, top, width, height = bounds
    for line in corrections:
        place = f"The slide's corrections, {line.action} at ({line.x:.0f}, {line.y:.0f})"
        row = core_at(cores, line.x, line.y)
        x, y = line.destination
        if not (left <= x <= left + width and top <= y <= top + height):
            problems.add(f"{place}: ({x:.0f}, {y:.0f}) is outside the scan. Use level-0 pixels of the whole slide.")
        elif line.action == "add" and cores.empty and not line.radius:
            problems.add(f"{place}: no core was detected to take a size from. Give a radius.")
        elif line.action == "add":
            rows.append(
                {"x": x, "y": y, "radius": line.radius or cores.radius.median(), "doubtful": False, "added": True}
            )
        elif row is None:
            problems.add(f"{place}: no detected core is there. Take x and y from the core's row under results/detect.")
        elif row in moved:
            problems.add(f"{place}: this core is moved twice. Keep one of the lines.")
        else:
            moved.add(row)
            rows[row] |= {"x": x, "y": y, "radius": line.radius or cores.radius[row], "doubtful": False}
    problems.raise_any()

    corrected = pd.DataFrame(rows, columns=cores.columns).assign(core=range(len(rows)))
    for row in [*moved, *range(len(cores), len(rows))]:
        x, y = corrected.x[row], corrected.y[row]
        if core_at(corrected.drop(index=row), x, y) is not None:
            problems.add(
                f"The slide's corrections put a core at ({x:.0f}, {y:.0f}), inside another. "
                "To split a core in two, move it to one half with a smaller radius, and add the other half."
            )
    problems.raise_any()
    return corrected


def _edits_in_grid(
    cores: pd.DataFrame, circles: list[Correction], bounds: tuple[int, int, int, int]
) -> list[Correction]:
    """The moves and adds that turn the detected cores into a QuPath grid's circles."""
    hits_uncropped = sum(core_at(cores, circle.x, circle.y) is not None for circle in circles)
    grid = [replace(circle, x=circle.x + bounds[0], y=circle.y + bounds[1]) for circle in circles]
    rows = [core_at(cores, circle.x, circle.y) for circle in grid]
    hits = sum(row is not None for row in rows)
    # With an offset of a whole pitch most circles still meet a core, so the other frame is tried too.
    if hits < hits_uncropped or hits < min(len(grid), len(cores)) / 2:
        raise InputError(
            f"The slide's QuPath grid misses the tissue: {hits} of its {len(grid)} cores are on a detected core. "
            f"Its coordinates must count from the scan's bounds, ({bounds[0]}, {bounds[1]}), as QuPath's do by "
            "default. Check that the grid is this slide's, and that QuPath crops the image to its bounds."
        )
    edits, taken = [], set()
    for circle, row in zip(grid, rows, strict=True):
        if row is None or row in taken:
            edits.append(replace(circle, action="add"))
            continue
        taken.add(row)
        core = cores.loc[row]
        if (
            max(abs(circle.x - core.x), abs(circle.y - core.y), abs(circle.radius - core.radius))
            > UNEDITED * core.radius
        ):
            edits.append(replace(circle, action="move", x=core.x, y=core.y, to_x=circle.x, to_y=circle.y))
    return edits
