"""A slide's map, from a grid or from a list of positions."""

from typing import Any

import pandas as pd

from tmasurv.errors import InputError
from tmasurv.inputs.grid_map import read_grid
from tmasurv.inputs.ids import clean_ids
from tmasurv.inputs.labels import identify
from tmasurv.inputs.long_map import long_columns, read_long
from tmasurv.inputs.names import local_path
from tmasurv.inputs.reader import read_cells, read_table
from tmasurv.inputs.sheets import SlideRow

SETTINGS = ("map_columns", "map_lookup", "map_pattern", "map_controls", "map_blanks", "map_skipped_letters")
PICK_SHEET = "Name one as map_sheet in the slide sheet"


def map_settings(cohort: dict[str, Any]) -> dict[str, Any]:
    """The part of the cohort's settings that `read_map` reads."""
    return {key: cohort[key] for key in SETTINGS if key in cohort}


def map_files(row: SlideRow, cohort: dict[str, Any]) -> list[str]:
    """The files that `read_map` reads."""
    lookup = [local_path(cohort["map_lookup"]["path"])] if cohort.get("map_lookup") else []
    return [row["map"], *lookup] if row["map"] else []


def read_map(row: SlideRow, cohort: dict[str, Any]) -> pd.DataFrame:
    """One row for each position of the map's bounding grid: row, column, position, label, patient and kind.

    row and column count from 0, as drawn. kind is patient, control, blank or unknown.
    """
    path, sheet, cell_range = row["map"], row["map_sheet"], row.get("map_range")
    if not path:
        raise InputError(f"Slide {row['slide']} has no map. Give one in the slide sheet's column 'map'.")
    cells = read_cells(path, sheet, PICK_SHEET)
    names = None if cell_range else long_columns(cells, cohort.get("map_columns") or {})
    if names:
        table = read_table(path, names.values(), (), sheet, names.values(), PICK_SHEET)
        grid = read_long(table, names, row["map_block"], cohort)
    else:
        grid = read_grid(cells, cell_range)
    grid = grid.join(identify(grid["label"], cohort, cells.attrs["source"]))
    return grid.assign(label=clean_ids(grid["label"].map(lambda label: "" if pd.isna(label) else label)))
