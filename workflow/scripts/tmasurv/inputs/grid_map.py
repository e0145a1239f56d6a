"""Maps drawn as a grid of labels, anywhere in a sheet."""

import re

import pandas as pd

from tmasurv.errors import InputError
from tmasurv.inputs.files import DateCell
from tmasurv.inputs.grid_headers import axis_name, counts, find_headers, shape, shapes
from tmasurv.inputs.ids import RETYPE, is_mangled
from tmasurv.inputs.labels import CONTROL, has_digit
from tmasurv.inputs.positions import MAX_SIDE, letter_index, letters, position_table
from tmasurv.inputs.values import DASHES, is_missing, quoted

TITLE = re.compile(r"(?<![a-z])(tma|map|block|array|layout|sector|legend)(?![a-z])|^#\s|[:=]", re.IGNORECASE)
MARKS = ("x", "X", *DASHES)
GIVE_RANGE = "Remove it, or give the cells that hold cores as map_range in the slide sheet, such as B2:M9."


def _trim(cells: pd.DataFrame) -> pd.DataFrame:
    filled = cells != ""
    rows, columns = cells.index[filled.any(axis=1)], cells.columns[filled.any(axis=0)]
    if rows.empty:
        raise InputError(f"{cells.attrs['source']} holds no labels where the map should be. Check it and map_range.")
    return cells.loc[rows[0] : rows[-1], columns[0] : columns[-1]]


def _within(cells: pd.DataFrame, cell_range: str) -> pd.DataFrame:
    found = re.fullmatch(r"([A-Z]+)(\d+) ?: ?([A-Z]+)(\d+)", cell_range.upper().replace("$", ""))
    if not found:
        raise InputError(f"map_range '{cell_range}' of {cells.attrs['source']} is no range. Write it like B2:M9.")
    return cells.loc[int(found[2]) : int(found[4]), letter_index(found[1]) : letter_index(found[3])]


def _resembles(text: str, series: set[str]) -> bool:
    """Whether it is of a series of IDs, perhaps with a letter or a number more."""
    return any(re.fullmatch(re.escape(known) + (r"\S*" if known.strip("9") else ""), shape(text)) for known in series)


def _is_note(line: pd.Series, series: set[str], apart: bool, attached_below: bool) -> bool:
    """A title or a footnote, as opposed to a row with few cores.

    `series` has the shapes of the map's IDs. A line is `apart` if it has no filled row next to it.
    """
    texts = list(dict.fromkeys(filter(None, line)))
    if not texts or _resembles(texts[0], series) or counts(line.iloc[1:]):
        return False
    if texts[0].startswith("# ") or texts[0].endswith(":"):
        return True
    if len(texts) > 1:
        prose = apart and " " in texts[0] and not (has_digit(texts[0]) or CONTROL.search(texts[0]))
        return bool(TITLE.search(texts[0]) or prose) and not series.intersection(map(shape, texts))
    if TITLE.search(texts[0]) or isinstance(texts[0], DateCell):
        return True
    words = len(texts[0].split())
    if CONTROL.search(texts[0]) or is_missing(texts[0]):
        return words > 3
    if has_digit(texts[0]):
        # Right under the grid, "H19 105" is an ID with a slip in it.
        return words > max([1 + attached_below, *(len(known.split()) for known in series)])
    return words > 1 or (apart and len(texts[0]) > 1)


def _without_notes(cells: pd.DataFrame) -> pd.DataFrame:
    def is_note(number: int) -> bool:
        others = cells.drop(index=number)
        several = others[[len(set(filter(None, row))) > 1 for row in others.to_numpy()]]
        series = set(filter(has_digit, shapes(others if several.empty else several)))
        above, below = (cells.reindex([number - 1, number + 1], fill_value="") != "").any(axis=1)
        return _is_note(cells.loc[number], series, not (above or below), above and not below)

    filled = list(cells.index[(cells != "").any(axis=1)])
    for edge in (0, -1):
        while len(filled) > 1 and is_note(filled[edge]):
            filled.pop(edge)
    for number in filled[1:]:
        # A title inside the grid may start another block.
        if TITLE.search(text := next(filter(None, cells.loc[number]))) and is_note(number):
            raise InputError(f"{cells.attrs['source']}, row {number}: '{text}' stands inside the map. {GIVE_RANGE}")
    return _trim(cells.loc[filled[0] : filled[-1]])


def _under_header(body: pd.DataFrame, header: pd.Series) -> pd.DataFrame:
    """Check the columns that the header does not name: they may hold a marker core, or the other header again."""
    names = header.map(axis_name)
    body = body.copy()
    for key in body.columns[names[body.columns] == ""]:
        if counts(body[key]) and names[names != ""].is_unique and key != body.columns[0]:
            body[key] = ""
        elif stray := [text for text in body[key] if not (is_missing(text) or CONTROL.search(text) or text in MARKS)]:
            raise InputError(f"{body.attrs['source']}: {quoted(stray)} is outside the map's headers. {GIVE_RANGE}")
    return body


def _names(header: pd.Series | None, keys: pd.Index, use_letters: bool) -> list[str]:
    """The header's names, unless it repeats them. A gap between sectors gets one that no core has."""
    own = [] if header is None else [axis_name(header[key]) or f"gap{i}" for i, key in enumerate(keys, start=1)]
    if own and len(set(own)) == len(own):
        return own
    return [letters(i) if use_letters else str(i + 1) for i in range(len(keys))]


def read_grid(cells: pd.DataFrame, cell_range: str | None) -> pd.DataFrame:
    """row, column, position and label of each cell of the grid."""
    source = cells.attrs["source"]
    body = _trim(_within(cells, cell_range) if cell_range else cells)
    if max(body.shape) > MAX_SIDE:
        raise InputError(
            f"{source} spans more than {MAX_SIDE} rows or columns, so it is no grid map. If it lists positions, "
            "name its columns in cohort.map_columns. If not, give its cells as map_range in the slide sheet."
        )
    across = down = None
    if not cell_range:
        grid = _without_notes(body)
        top, left = find_headers(grid)
        body = grid.iloc[int(top) :, int(left) :]
        if top:
            across = grid.iloc[0]
            body = _under_header(body, across)
        if left:
            down = grid.iloc[:, 0]
            body = _under_header(body.T, down).T
    for (number, column), text in body.stack().items():
        if is_mangled(text):
            raise InputError(f"{source}, cell {letters(column)}{number}: '{text}': {RETYPE}")
    # R writes NA in every empty cell. A whole line of them is a gap; a single one may hide a core.
    nothing = body.isin(["", "NA"])
    body = body.copy()
    body.loc[nothing.all(axis=1)] = ""
    body.loc[:, nothing.all(axis=0)] = ""
    body = _trim(body)
    columns = _names(across, body.columns, use_letters=down is not None and axis_name(down.iloc[-1]).isdecimal())
    rows = _names(down, body.index, use_letters=not columns[0].isalpha())
    return position_table(rows, columns).assign(label=[str(text) for text in body.to_numpy().ravel()])
