"""A slide's corrections: a table of actions, or a grid that was edited in QuPath."""

import csv
import io
import math
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import pandas as pd

from tmasurv.errors import InputError, Problems
from tmasurv.inputs.reader import read_table
from tmasurv.inputs.values import clean_text

NUMBERS = ("x", "y", "to_x", "to_y", "radius")
TEXTS = ("position", "reason", "slide", "block")
# What each action needs, and what else it may have.
ACTIONS = {
    "move": (("x", "y", "to_x", "to_y"), ("radius",)),
    "add": (("x", "y"), ("radius",)),
    "drop": (("x", "y"), ()),
    "pin": (("position", "x", "y"), ()),
}
DROP_BY_POSITION = (("position",), ())
QPTMA_COLUMNS = ("Core name", "X", "Y", "Width", "Height", "Present", "Case ID")


@dataclass(frozen=True)
class Correction:
    """One line of the file. A QuPath grid's lines are `present` or `missing`, and count from the scan's bounds."""

    action: str
    place: str  # the file and the row, for messages
    x: float = math.nan
    y: float = math.nan
    to_x: float | None = None
    to_y: float | None = None
    radius: float | None = None
    position: str = ""
    case: str = ""
    reason: str = ""
    slide: str = ""
    block: str = ""

    @property
    def names_position_alone(self) -> bool:
        return math.isnan(self.x)

    @property
    def destination(self) -> tuple[float, float]:
        """Where the line puts a core."""
        return (self.x, self.y) if self.to_x is None or self.to_y is None else (self.to_x, self.to_y)


def is_qupath_grid(path: str | None) -> bool:
    return path is not None and path.lower().endswith(".qptma")


def read_corrections(path: str) -> list[Correction]:
    return _read_grid(path) if is_qupath_grid(path) else _read_actions(path)


def check_corrections_file(path: str, slide_path: str) -> None:
    """It must be there, be safe from the pipeline, and, if it is a QuPath grid, have been made on this slide."""
    if Path(path).resolve().is_relative_to(Path("results").resolve()):
        raise InputError(f"{path} lies under results/, where a run would overwrite it. Move it elsewhere.")
    if not Path(path).is_file():
        raise InputError(f"{path}: no such file. Correct or empty the `corrections` cell of the slide sheet.")
    if is_qupath_grid(path):
        heading, slide = unquote(" ".join(_grid_text(path).splitlines()[:2])), Path(slide_path)
        if not re.search(rf"(?<![\w-]){re.escape(slide.stem)}(?![\w-])", heading, re.IGNORECASE):
            raise InputError(
                f"{path} was not made on {slide.name}, and a grid serves one slide only. "
                "If the slide has been renamed, write its new name on the file's second line."
            )


def pixel_corrections(corrections: list[Correction]) -> list[Correction]:
    """Those that change which pixels are a core's, with nothing but their numbers, so that no other edit shows."""
    lines = [
        Correction(line.action, "", line.x, line.y, line.to_x, line.to_y, line.radius)
        for line in corrections
        if line.action in ("move", "add", "present")
    ]
    return sorted(lines, key=lambda line: (line.y, line.x))


def _number(text: str, name: str, place: str) -> float:
    value = float(pd.to_numeric(text, errors="coerce"))
    is_size = name in ("radius", "Width", "Height")
    if not math.isfinite(value) or (is_size and value <= 0):
        kind = "positive number" if is_size else "number"
        raise InputError(f"{place}: {name} is '{text}'. Give a {kind} of level-0 pixels.")
    return value


def _read_actions(path: str) -> list[Correction]:
    table = read_table(path, ["action"], optional=[*NUMBERS, *TEXTS])
    problems, corrections = Problems(), []
    for number, row in table.iterrows():
        with problems.noting():
            corrections.append(_action(row.dropna().to_dict(), f"{path}, row {number}"))
    problems.raise_any()
    return corrections


def _action(cells: dict[str, str], place: str) -> Correction:
    action = cells.get("action", "").lower()
    if action not in ACTIONS:
        raise InputError(f"{place}: the action is '{action}'. Use one of {', '.join(ACTIONS)}.")
    by_position = action == "drop" and "position" in cells
    if by_position and ("x" in cells or "y" in cells):
        raise InputError(f"{place}: drop takes either a position, or x and y. Empty the one or the other.")
    needed, optional = DROP_BY_POSITION if by_position else ACTIONS[action]
    if absent := [name for name in needed if name not in cells]:
        raise InputError(f"{place}: {action} needs {', '.join(absent)}. Fill in the line.")
    if unused := [name for name in (*NUMBERS, "position") if name in cells and name not in needed + optional]:
        raise InputError(f"{place}: {action} takes no {', '.join(unused)}. Give each action a line of its own.")
    fields: dict[str, Any] = {name: _number(cells[name], name, place) for name in NUMBERS if name in cells}
    fields |= {name: clean_text(cells[name]) for name in TEXTS if name in cells}
    return Correction(action, place, **fields)


def _grid_text(path: str) -> str:
    return Path(path).read_text(encoding="utf-8", errors="replace")


def _read_grid(path: str) -> list[Correction]:
    lines = list(csv.reader(io.StringIO(_grid_text(path)), delimiter="\t", quoting=csv.QUOTE_NONE))
    header = next((i for i, cells in enumerate(lines) if set(QPTMA_COLUMNS[:-1]) <= set(cells)), None)
    if header is None:
        raise InputError(f"{path}: no table of {', '.join(QPTMA_COLUMNS)}. Export the TMA data from QuPath again.")
    problems, corrections = Problems(), []
    for number, cells in enumerate(lines[header + 1 :], start=header + 2):
        if any(cells):
            with problems.noting():
                corrections.append(_circle(dict(zip(lines[header], cells, strict=False)), f"{path}, line {number}"))
    problems.raise_any()
    return corrections


def _circle(cells: dict[str, str], place: str) -> Correction:
    left, top, width, height = (_number(cells.get(name, ""), name, place) for name in QPTMA_COLUMNS[1:5])
    action = {"true": "present", "false": "missing"}.get(cells.get("Present", "").lower())
    if action is None:
        raise InputError(f"{place}: Present must be true or false.")
    centre, radius = (left + width / 2, top + height / 2), max(width, height) / 2
    case = cells.get("Case ID", cells.get("Unique ID", ""))  # The name before QuPath 0.4.
    return Correction(action, place, *centre, radius=radius, position=cells["Core name"], case=case.strip())
