"""Whether a grid's first row and column name positions. A mistake would shift the whole array, so doubt stops."""

import re
from itertools import pairwise

import pandas as pd

from tmasurv.errors import InputError
from tmasurv.inputs.labels import CONTROL
from tmasurv.inputs.positions import letter_index, letters
from tmasurv.inputs.values import some

# 3, C, Row 3, and what R and pandas write. 003 is an ID.
PLAIN_PREFIX = r"(?:row|column|col|unnamed)[\W_]*|[vxy](?=\d)"
OTHER_PREFIX = r"[rc](?=\d)|[^\W\d_]{3,}[ _](?=\d)"  # C1 and Core 1 may also be cores
AXIS_NAME = re.compile(rf"(?:{PLAIN_PREFIX}|{OTHER_PREFIX})?(0?\d|[1-9]\d*|a?[a-z])(?:\.0)?", re.IGNORECASE)


def cell_range(cells: pd.DataFrame) -> str:
    return f"{letters(cells.columns[0])}{cells.index[0]}:{letters(cells.columns[-1])}{cells.index[-1]}"


def shape(text: str) -> str:
    """The same for all the IDs of one series."""
    return "a" if len(text) == 1 and text.isalpha() else re.sub(r"\d+", "9", text.casefold().removesuffix(".0"))


def shapes(cells: pd.DataFrame) -> set[str]:
    return {shape(text) for text in set(cells.to_numpy().ravel()) if text.casefold() not in ("", "x")}


def axis_name(text: str) -> str:
    """The number or letter of a header's cell, or nothing."""
    found = not CONTROL.search(text) and AXIS_NAME.fullmatch(text)
    return "" if not found else str(int(found[1])) if found[1].isdecimal() else found[1].upper()


def counts(line: pd.Series, stride: float = 2) -> list[int]:
    """The line's numbers, if it counts up or down as a header does. It may skip I, or start anew in each sector."""
    names = [axis_name(text) for text in line if text]
    if len(names) < 2 or not (all(map(str.isdecimal, names)) or all(map(str.isalpha, names))):
        return []
    found = [int(name) if name.isdecimal() else letter_index(name) + 1 for name in names]
    steps = [after - before for before, after in pairwise(found) if after != found[0] or before == after]
    return found if any(all(0 < sign * step <= stride for step in steps) for sign in (1, -1)) else []


def _first_row_is_header(cells: pd.DataFrame) -> bool | None:
    """Judged by that row and the labels under it. None if it could be either."""
    line = cells.iloc[0] if counts(cells.iloc[0]) else cells.iloc[0, 1:]
    found = counts(line, stride=float("inf"))
    if not found or len(cells) == 1:
        return False
    first = next(filter(None, line))
    if shape(first) not in shapes(cells.iloc[1:, 1:]):
        plain = re.match(PLAIN_PREFIX, first, re.IGNORECASE) or not re.match(OTHER_PREFIX, first, re.IGNORECASE)
        return True if plain and counts(line) else None  # uneven numbers may be IDs
    if not counts(line):
        return False
    below = [int(name) for text in cells.iloc[1:].to_numpy().ravel() if (name := axis_name(text)).isdecimal()]
    if min(below, default=0) == max(found) + 1:  # patients, numbered on from the end of this row
        return False
    return None if min(found) <= 1 or len(str(max(found))) < len(str(min(below, default=0))) else False


def find_headers(cells: pd.DataFrame) -> tuple[bool, bool]:
    """Whether the first row is a header, and whether the first column is."""
    top, left = _first_row_is_header(cells), _first_row_is_header(cells.T)
    row, column, corner = cells.iloc[0], cells.iloc[:, 0], cells.iloc[0, 0]
    if corner and top and counts(row):  # the first column has a heading like the others, so it holds cores
        return True, False
    if corner and left and counts(column):
        return False, True
    stride = float("inf") if top or left else 1
    across, down = counts(row.iloc[1:], stride), counts(column.iloc[1:], stride)
    if across and down and (top or left or not corner or max(min(across), min(down)) <= 1):
        return True, True
    if top is None or left is None:
        name, line = (f"row {cells.index[0]}", row) if top is None else (f"column {letters(cells.columns[0])}", column)
        inner = cells.iloc[int(top is not False) :, int(left is not False) :]
        raise InputError(
            f"{cells.attrs['source']}, {name}: {some(filter(None, line))} may be a header or cores. In the slide "
            f"sheet, set map_range to {cell_range(inner)} if it is a header, or to {cell_range(cells)} if it is not."
        )
    return top, left
