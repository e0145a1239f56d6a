"""Maps that list one position a row."""

import re

import pandas as pd

from tmasurv.errors import InputError
from tmasurv.inputs.files import HEAD
from tmasurv.inputs.ids import RETYPE, is_mangled
from tmasurv.inputs.labels import has_digit
from tmasurv.inputs.positions import MAX_SIDE, letter_index, letters, position_table, split_position
from tmasurv.inputs.reader import name_key
from tmasurv.inputs.rows import MapSource
from tmasurv.inputs.values import among, is_missing, place, quoted, require_values, value_key

USUAL_NAMES = {  # best first
    "position": ("position", "core position", "pos", "core name", "well", "spot", "core"),
    "row": ("row",),
    "column": ("column", "col"),
    "patient": ("patient", "patient id", "case id", "unique id", "case"),
    "block": ("block", "block id", "tma", "tma id", "tma block"),
}
HEADING = re.compile(r"(?<![a-z])(patient|case|id|position|row|col|column|accession|sample)(?![a-z])", re.IGNORECASE)


def _named_columns(header: list[str], stated: dict[str, str | None]) -> dict[str, str]:
    names = {name_key(cell): cell for cell in header if cell}
    found = {}
    for role, usual in USUAL_NAMES.items():
        wanted = [stated[role]] if stated.get(role) else usual
        if matches := [names[key] for name in wanted if (key := name_key(str(name))) in names]:
            found[role] = matches[0]
    if "row" in found and "column" in found and not stated.get("position"):
        found.pop("position", None)
    else:
        found = {role: name for role, name in found.items() if role not in ("row", "column")}
    # A column called ID is the patient's only if no other could be.
    rest = [name for name in names.values() if name not in found.values()]
    if not stated.get("patient") and [name_key(name) for name in rest] in (["id"], ["label"]):
        found.setdefault("patient", rest[0])
    return found


def _lists_positions(cells: pd.Series) -> bool:
    found = {position for text in cells if (position := split_position(text))}
    rows, columns = {row for row, _ in found}, {int(column) for _, column in found}
    dense = len(found) > max(len(rows) * len(columns), (cells != "").sum()) / 2
    return dense and "A" in rows and 1 in columns and min(len(rows), len(columns)) > 1


def long_columns(cells: pd.DataFrame, stated: dict[str, str | None]) -> dict[str, str] | None:
    """The column that has each role, or None for a grid. A list must never be read as a grid."""
    rows = [[cell for cell in row if cell] for row in cells.to_numpy()[:HEAD]]
    for row in rows:
        found = _named_columns(row, stated)
        if "patient" in found and ("position" in found or "row" in found):
            return found
    top = next((row for row in rows if len(set(row)) > 1), [])
    headed = not any(map(has_digit, top)) and any(HEADING.search(cell) for cell in top[1:]) and max(map(len, top)) > 2
    headed = headed and not re.fullmatch(r"(col(umn)?\W*[a-z]\b\W*)+", " ".join(top[1:]), re.IGNORECASE)
    if headed or sum(_lists_positions(cells[column]) for column in cells) == 1:
        wanted = [name for name in stated.values() if name]
        raise InputError(
            f"{cells.attrs['source']} looks like a list of positions, but its columns were not found in "
            f"{quoted(top or rows[0])}. Head them position and patient, or name them in cohort.map_columns"
            f"{f', which now has {quoted(wanted)}' if wanted else ''}. "
            "If it is a grid, give its cells as map_range in the slide sheet."
        )
    return None


def _one_block(table: pd.DataFrame, column: str | None, source: MapSource) -> pd.DataFrame:
    if column is None:
        return table
    blocks = table[column]
    block, count = source.block or source.sheets_block, blocks[blocks != ""].map(value_key).nunique()
    if (block is None and count == 1) or (source.block is None and count == 0):
        return table
    if block is None:
        raise InputError(
            f"{table.attrs['source']} holds the blocks {quoted(blocks)}. Pick one as map_block in the slide sheet."
        )
    if not (empty := blocks[blocks == ""]).empty:
        raise InputError(f"{place(empty)} is empty. Give every position its block.")
    require_values(blocks, [block], "map_block or block in the slide sheet")
    return table[among(blocks, [block])]


def _axis(names: pd.Series, skipped: list[str]) -> list[str]:
    """Every name along one side, from A or 1 to the last that is used."""
    if all(name.isdecimal() for name in names):
        last = min(max(map(int, names)), MAX_SIDE)
        axis = [str(number) for number in range(min(1, *map(int, names)), last + 1)]
    else:
        last = max((letter_index(name) for name in names if re.fullmatch("[A-Z]{1,2}", name)), default=-1)
        axis = [letters(index) for index in range(min(last + 1, MAX_SIDE)) if letters(index) not in skipped]
    if not (stray := names[~names.isin(axis)]).empty:
        raise InputError(
            f"{place(stray)}: {quoted(stray)} does not fit the others. Use only letters or only numbers, "
            f"for at most {MAX_SIDE} rows or columns."
        )
    for letter, before in {"I": "H", "O": "N"}.items():
        if letter in axis and letter not in set(names) and before in set(names):
            raise InputError(
                f"{names.attrs['source']} passes over the letter {letter}. If the array does too, add it to "
                f"cohort.map_skipped_letters. If not, list one position with {letter}, with no patient."
            )
    return axis


def _rows_and_columns(table: pd.DataFrame, names: dict[str, str]) -> list[pd.Series]:
    if "position" not in names:
        return [table[names[side]].map(lambda text: value_key(text).upper()) for side in ("row", "column")]
    text = table[names["position"]]
    parts = text.map(split_position)
    if not (stray := text[parts.isna()]).empty:
        raise InputError(
            f"{place(stray)}: {quoted(stray)} is no position. Write it like A1, or use two columns, row and column."
        )
    return [parts.map(lambda part, side=side: value_key(part[side]).upper()) for side in (0, 1)]


def read_long(
    table: pd.DataFrame, attributes: pd.Series, names: dict[str, str], source: MapSource, skipped_letters: list[str]
) -> pd.DataFrame:
    """row, column, position, label and attributes of the whole grid. The last two are NA where the list gives none."""
    table = _one_block(table[(table != "").any(axis=1)], names.get("block"), source)
    if table.empty:
        raise InputError(f"{table.attrs['source']} lists no position. Fill it in.")
    labels = table[names["patient"]]
    if not (mangled := labels[[is_mangled(label) for label in labels]]).empty:
        raise InputError(f"{place(mangled)}: {quoted(mangled)}: {RETYPE}")
    sides = _rows_and_columns(table, names)
    axes = [_axis(side, [letter.upper() for letter in skipped_letters]) for side in sides]
    listed = pd.DataFrame({
        "row": sides[0].map(axes[0].index),
        "column": sides[1].map(axes[1].index),
        "label": labels.map(lambda label: pd.NA if label != "NA" and is_missing(label) else str(label)),
        "own": table[names["position"]].map(str.upper) if "position" in names else pd.NA,
        "attributes": attributes[table.index],
        "tissue_type": attributes[table.index].map(lambda own: value_key(own.get("tissue_type", ""))),
    }).drop_duplicates(["row", "column", "label", "tissue_type"])  # fmt: skip
    if not (twice := listed[listed.duplicated(["row", "column"], keep=False)]).empty:
        twice = twice.sort_values(["row", "column"])
        raise InputError(
            f"{place(labels[twice.index])}: one position has different labels or kinds of tissue, for "
            f"{quoted(labels[twice.index])}. Keep one; or, if the list holds several blocks, name their column in "
            "cohort.map_columns."
        )
    grid = position_table(*axes).merge(listed, how="left", on=["row", "column"])
    grid["position"] = grid["position"].where(grid["own"].isna(), grid["own"])
    return grid.drop(columns=["own", "tissue_type"])
