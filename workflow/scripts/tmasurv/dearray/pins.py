"""Pins and drops: the corrections that change who a core belongs to, and no pixel."""

from dataclasses import replace

import numpy as np
import pandas as pd

from tmasurv.dearray.assign import Assignment
from tmasurv.dearray.lines import OFF_MAP
from tmasurv.detect.corrections import core_at
from tmasurv.errors import InputError, Problems
from tmasurv.inputs.corrections import Correction
from tmasurv.inputs.positions import position_key
from tmasurv.reasons import Reason, with_wording


def cells_by_name(positions: pd.DataFrame, lines: list[Correction]) -> list[int]:
    """The cell that each line names, or OFF_MAP. Where a separator repeats a name, the filled position has it."""
    blanks_first = positions.sort_values("kind", key=lambda kind: kind != "blank", kind="stable")
    cells = {position_key(name): cell for cell, name in blanks_first.position.items()}
    return [cells.get(position_key(line.position), OFF_MAP) for line in lines]


def _no_such_position(line: Correction, positions: pd.DataFrame) -> str:
    filled = positions.position[positions.kind != "blank"]
    return f"{line.place}: the map has nothing at {line.position}. Name a filled position, such as {filled.iloc[0]}."


def apply_pins(
    cores: pd.DataFrame, positions: pd.DataFrame, corrections: list[Correction]
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The cores that stay, each with its `pin` (a cell or OFF_MAP), and those that are dropped."""
    lines = [line for line in corrections if line.action in ("pin", "drop")]
    pins, dropped, problems = np.full(len(cores), OFF_MAP), np.zeros(len(cores), bool), Problems()
    reasons = np.full(len(cores), None)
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
                dropped[core], reasons[core] = True, line.reason or None
            elif cell == OFF_MAP or positions.kind[cell] == "blank":
                raise InputError(_no_such_position(line, positions))
            elif cell in pins:
                raise InputError(f"{line.place}: {line.position} is pinned twice. Keep one of the lines.")
            else:
                pins[core] = cell
    problems.raise_any()
    return cores.assign(pin=pins)[~dropped], cores.assign(reason_detail=reasons)[dropped]


def drop_positions(assignment: Assignment, lines: list[Correction]) -> Assignment:
    """Leaves out whatever core has each line's position. A position whose core is lost stays lost."""
    table, positions, problems = assignment.table.copy(), assignment.positions.copy(), Problems()
    for line, cell in zip(lines, cells_by_name(positions, lines), strict=True):
        if cell == OFF_MAP or (positions.kind[cell] == "blank" and cell not in set(table.cell)):
            problems.add(_no_such_position(line, positions))
            continue
        there = (table.cell == cell) & table.core.notna()
        table.loc[there, ["status", "reason_code", "put_back"]] = "dropped", Reason.DROPPED, False
        table.loc[there, "reason_detail"] = line.reason or None
        positions.loc[cell, "present"] = False
    problems.raise_any()
    return replace(assignment, table=with_wording(table), positions=positions)
