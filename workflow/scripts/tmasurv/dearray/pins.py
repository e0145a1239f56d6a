"""Pins and drops: the corrections that change who a core belongs to, and no pixel."""

import re

import numpy as np
import pandas as pd

from tmasurv.dearray.lines import OFF_MAP
from tmasurv.detect.corrections import core_at
from tmasurv.errors import InputError, Problems
from tmasurv.inputs.corrections import Correction


def _plain(position: str) -> str:
    """A-1, a1 and A01 are one position. 1-11 and 11-1 are not."""
    return " ".join(part.lstrip("0") for part in re.findall(r"\d+|[^\W\d_]+", position.casefold()))


def cells_by_name(positions: pd.DataFrame, lines: list[Correction]) -> list[int]:
    """The cell that each line names, or OFF_MAP. Where a separator repeats a name, the filled position has it."""
    blanks_first = positions.sort_values("kind", key=lambda kind: kind != "blank", kind="stable")
    cells = {_plain(name): cell for cell, name in blanks_first.position.items()}
    return [cells.get(_plain(line.position), OFF_MAP) for line in lines]


def apply_pins(
    cores: pd.DataFrame, positions: pd.DataFrame, corrections: list[Correction]
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The cores that stay, each with its `pin` (a cell or OFF_MAP), and those that are dropped."""
    lines = [line for line in corrections if line.action in ("pin", "drop")]
    pins, dropped, problems = np.full(len(cores), OFF_MAP), np.zeros(len(cores), bool), Problems()
    for line, cell in zip(lines, cells_by_name(positions, lines), strict=True):
        with problems.noting():
            core = core_at(cores, line.x, line.y)
            if core is None:
                raise InputError(
                    f"{line.place}: no core is at ({line.x:.0f}, {line.y:.0f}). Take x and y from the core's row "
                    "under results/detect. If the core was missed, `add` it too."
                )
            if dropped[core] or pins[core] != OFF_MAP:
                raise InputError(f"{line.place}: an earlier line pins or drops the same core. Keep one of them.")
            if line.action == "drop":
                dropped[core] = True
            elif cell == OFF_MAP or positions.kind[cell] == "blank":
                raise InputError(
                    f"{line.place}: the map has nothing at {line.position}. "
                    f"Name a filled position, such as {positions.position[positions.kind != 'blank'].iloc[0]}."
                )
            elif cell in pins:
                raise InputError(f"{line.place}: {line.position} is pinned twice. Keep one of the lines.")
            else:
                pins[core] = cell
    problems.raise_any()
    return cores.assign(pin=pins)[~dropped], cores[dropped].assign(reason_detail=None)
