"""A slide's map, from a grid or from a list of positions."""

import pandas as pd

from tmasurv.inputs.attributes import MAP_ATTRIBUTES, USUAL_NAMES, as_dicts, with_attributes
from tmasurv.inputs.grid_map import read_grid
from tmasurv.inputs.ids import clean_ids
from tmasurv.inputs.labels import identify
from tmasurv.inputs.long_map import long_columns, read_long
from tmasurv.inputs.names import local_path
from tmasurv.inputs.reader import name_key, read_cells, read_head, read_table
from tmasurv.inputs.rows import MapSource
from tmasurv.settings import MapSettings

PICK_SHEET = "Name one as map_sheet in the slide sheet"


def map_files(source: MapSource | None, settings: MapSettings) -> list[str]:
    """The files that `read_map` reads."""
    if source is None:
        return []
    return [source.path, local_path(settings.lookup.path)] if settings.lookup else [source.path]


def may_name_stains(source: MapSource, settings: MapSettings) -> bool:
    """Whether `read_map` could give a stain. Planning asks this of every map, so it must be much quicker."""
    if settings.columns.get("stain") or "{stain}" in (settings.pattern or ""):
        return True
    cells = {cell for row in read_head(source.path, source.sheet, PICK_SHEET) for cell in row if cell.isalpha()}
    return not set(map(name_key, cells)).isdisjoint(USUAL_NAMES["stain"])


def _read_list(source: MapSource, names: dict[str, str], settings: MapSettings) -> pd.DataFrame:
    table = read_table(source.path, names.values(), (), source.sheet, names.values(), PICK_SHEET, others=True)
    own = with_attributes(table.drop(columns=names.values()), MAP_ATTRIBUTES, settings.columns)
    attributes = pd.Series(as_dicts(own), table.index, object)
    return read_long(table[list(dict.fromkeys(names.values()))], attributes, names, source, settings.skipped_letters)


def read_map(source: MapSource, settings: MapSettings) -> pd.DataFrame:
    """One row for each position of the map's bounding grid.

    Its columns: row and column, which count from 0 as drawn; position; label; patient; kind, which is patient,
    control, blank or unknown; and attributes, a dictionary of all else that the map or the label says.
    """
    cells = read_cells(source.path, source.sheet, PICK_SHEET)
    names = None if source.cell_range else long_columns(cells, settings.columns)
    grid = _read_list(source, names, settings) if names else read_grid(cells, source.cell_range).assign(attributes=None)
    labelled = identify(grid["label"], settings, cells.attrs["source"])
    attributes = [
        from_list | from_label if isinstance(from_list, dict) else from_label
        for from_label, from_list in zip(labelled["attributes"], grid["attributes"], strict=True)
    ]
    labels = clean_ids(grid["label"].map(lambda label: "" if pd.isna(label) else label))
    return grid.assign(label=labels, patient=labelled["patient"], kind=labelled["kind"], attributes=attributes)
