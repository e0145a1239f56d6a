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
from tmasurv.inputs.sheets import SlideRow

NUMBERS = ("x", "y", "to_x", "to_y", "radius")
# What each action needs, and what else it may have.
ACTIONS = {
    "move": (("x", "y", "to_x", "to_y"), ("radius",)),
    "add": (("x", "y"), ("radius",)),
    "drop": (("x", "y"), ()),
    "pin": (("position", "x", "y"), ()),
}
QPTMA_COLUMNS = ("Core name", "X", "Y", "Width", "Height", "Present", "Case ID")


@dataclass(frozen=True)
class Correction:
    """One line of the file. A QuPath grid's lines are `present` or `missing`, and count from the scan's bounds."""

    action: str
    place: str
    x: float
    y: float
    to_x: float | None = None
    to_y: float | None = None
    radius: float | None = None
    position: str = ""
    case: str = ""


def is_qupath_grid(path: str | None) -> bool:
    return path is not None and path.lower().endswith(".qptma")


def read_corrections(path: str | None) -> list[Correction]:
    if path is None:
        return []
    if not Path(path).is_file():
        raise InputError(f"{path}: no such file. Correct or empty the `corrections` cell of the slide sheet.")
    return _read_grid(path) if is_qupath_grid(path) else _read_actions(path)


def check_corrections(row: SlideRow) -> None:
    """They must be readable, safe from the pipeline, and, for a QuPath grid, made on this slide."""
    if (path := row["corrections"]) is None:
        return
    if Path(path).resolve().is_relative_to(Path("results").resolve()):
        raise InputError(f"{path} lies under results/, where a run would overwrite it. Move it elsewhere.")
    read_corrections(path)
    if is_qupath_grid(path):
        heading, slide = unquote(" ".join(_grid_text(path).splitlines()[:2])), Path(row["path"])
        if not re.search(rf"(?<![\w-]){re.escape(slide.stem)}(?![\w-])", heading, re.IGNORECASE):
            raise InputError(
                f"{path} was not made on {slide.name}, and a grid serves one slide only. "
                "If the slide has been renamed, write its new name on the file's second line."
            )


def pixel_corrections(row: SlideRow) -> list[dict[str, Any]]:
    """The corrections that change which pixels are a core's, and nothing else: any change here encodes again."""
    try:
        corrections = read_corrections(row["corrections"])
    except InputError:
        return []  # The input checks list this with every other problem, before any job starts.
    wanted = [line for line in corrections if line.action in ("move", "add", "present")]
    wanted.sort(key=lambda line: (line.y, line.x))
    return [{name: getattr(line, name) for name in ("action", *NUMBERS)} for line in wanted]


def _number(text: str, name: str, place: str) -> float:
    value = float(pd.to_numeric(text, errors="coerce"))
    is_size = name in ("radius", "Width", "Height")
    if not math.isfinite(value) or (is_size and value <= 0):
        raise InputError(f"{place}: {name} is '{text}'. Give a {'positive ' * is_size}number of level-0 pixels.")
    return value


def _read_actions(path: str) -> list[Correction]:
    table = read_table(path, ["action", "x", "y"], optional=["position", "to_x", "to_y", "radius"])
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
    needed, optional = ACTIONS[action]
    if absent := [name for name in needed if name not in cells]:
        raise InputError(f"{place}: {action} needs {', '.join(absent)}. Fill in the line.")
    if unused := [name for name in (*NUMBERS, "position") if name in cells and name not in needed + optional]:
        raise InputError(f"{place}: {action} takes no {', '.join(unused)}. Give each action a line of its own.")
    numbers: dict[str, Any] = {name: _number(cells[name], name, place) for name in NUMBERS if name in cells}
    return Correction(action, place, position=cells.get("position", ""), **numbers)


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
