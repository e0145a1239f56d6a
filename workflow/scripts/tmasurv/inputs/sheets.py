"""The sheets that list a study's slides, core images or feature files."""

from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from tmasurv.errors import Problems
from tmasurv.inputs.attributes import MAP_ATTRIBUTES, USUAL_NAMES, ColumnNames, as_dicts, with_attributes
from tmasurv.inputs.blocks import with_blocks
from tmasurv.inputs.ids import read_ids
from tmasurv.inputs.names import file_name, local_path
from tmasurv.inputs.orientations import ORIENTATIONS
from tmasurv.inputs.reader import name_key, read_table
from tmasurv.inputs.rows import FileRow, MapSource, SlideRow
from tmasurv.inputs.values import DASHES, numbers, place, quoted
from tmasurv.settings import TissueSettings

ORIENTATION_CHOICES = ("auto", *ORIENTATIONS)
SLIDE_COLUMNS = ["mpp", "map", "orientation", "corrections", "map_sheet", "map_block", "map_range"]
PATH_COLUMNS = ("path", "map", "corrections")


@dataclass(frozen=True)
class Sheet:
    """What a study's sheet lists. At most one of the three is filled."""

    slides: dict[str, SlideRow] = field(default_factory=dict)  # by the name that their result files have
    images: list[FileRow] = field(default_factory=list)
    feature_files: list[FileRow] = field(default_factory=list)

    @property
    def files(self) -> list[FileRow]:
        return self.images or self.feature_files

    @property
    def has_blocks(self) -> bool:
        return bool(self.slides) or any("block" in row.attributes for row in self.files)


def read_sheet(tissue: TissueSettings) -> Sheet:
    if tissue.sheet is None:
        return Sheet()
    if tissue.kind == "slides":
        return Sheet(slides=read_slide_sheet(tissue.sheet, tissue.mpp, tissue.orientation, tissue.maps.columns))
    if tissue.kind == "cores":
        return Sheet(images=_read_file_sheet(tissue.sheet, ["mpp"], tissue.mpp, tissue.maps.columns))
    return Sheet(feature_files=_read_file_sheet(tissue.sheet, [], None, tissue.maps.columns))


def _pixel_sizes(column: pd.Series, default: float | None, problems: Problems) -> pd.Series:
    # No pixel is a thousand micrometres wide, so either mark is a decimal one.
    sizes = numbers(column.map(lambda text: text.replace(",", "."), na_action="ignore"), "point")
    if not (wrong := column[sizes <= 0]).empty:
        problems.add(f"{place(wrong)}: {quoted(wrong)} is no pixel size. Give micrometres per pixel, such as 0.25.")
    return sizes if default is None else sizes.fillna(default)


def _read_listing(
    path: str, key: str, optional: list[str], mpp: float | None, stated: ColumnNames, problems: Problems
) -> pd.DataFrame:
    """The named columns, and a dictionary of `attributes` from the others. Rows that say the same count once."""
    named = [key, "path", *optional]
    table = read_table(path, [key, "path"], optional, raw=[key], others=True)
    table = table.mask(table.isin(DASHES))
    table[key] = read_ids(table[key].fillna(""))
    if table.empty:
        problems.add(f"{path} lists nothing. Add a row for each file.")
    for name in (key, "path"):
        if not (empty := table[name][table[name].isna()]).empty:
            problems.add(f"{place(empty)} is empty. Fill it in, or remove the row.")
    folder = Path(local_path(path)).parent
    for name in set(named).intersection(PATH_COLUMNS):
        table[name] = table[name].map(lambda text: local_path(text, folder), na_action="ignore")
    if "mpp" in named:
        with problems.noting():
            table["mpp"] = _pixel_sizes(table["mpp"], mpp, problems)
    # The other names in `map_columns` are those of a map's own columns.
    own = with_attributes(
        table.drop(columns=named), list(USUAL_NAMES), {name: stated.get(name) for name in MAP_ATTRIBUTES}
    )
    repeated = table[named].join(own.filter(USUAL_NAMES)).duplicated()
    return table[named].assign(attributes=as_dicts(own))[~repeated]


def _records(table: pd.DataFrame, key: str) -> list[dict]:
    """Sorted, with None for an empty cell."""
    table = table.sort_values([key, "path"]).astype(object)
    return table.where(table.notna(), None).to_dict("records")


def _text(cell: str | None) -> str | None:
    """A workbook's cells are of the reader's own subclasses of str."""
    return None if cell is None else str(cell)


def _slide_row(cells: dict) -> SlideRow:
    attributes = dict(cells["attributes"])
    block = attributes.pop("block", None)
    source = None
    if cells["map"]:
        sheet, picked_block, cell_range = (_text(cells[name]) for name in ("map_sheet", "map_block", "map_range"))
        source = MapSource(cells["map"], sheet, picked_block, cell_range, sheets_block=block)
    return SlideRow(
        slide=str(cells["slide"]),
        path=cells["path"],
        mpp=cells["mpp"],
        map=source,
        orientation=cells["orientation"],
        corrections=cells["corrections"],
        block=block,
        attributes=attributes,
    )


def read_slide_sheet(
    path: str, mpp: float | None = None, orientation: str = "auto", stated: ColumnNames | None = None
) -> dict[str, SlideRow]:
    """Each slide's row, under the name that its result files have."""
    problems = Problems()
    table = _read_listing(path, "slide", SLIDE_COLUMNS, mpp, stated or {}, problems)
    known = {name_key(name): name for name in ORIENTATION_CHOICES} | {"auto": orientation}
    typed = table["orientation"].map(lambda text: "auto" if pd.isna(text) else text)
    table["orientation"] = typed.map(lambda text: known.get(name_key(text.replace("-", ""))))
    if not (wrong := typed[table["orientation"].isna()]).empty:
        problems.add(f"{place(wrong)}: {quoted(wrong)} is no orientation. Use one of {', '.join(ORIENTATION_CHOICES)}.")
    names = table["slide"].dropna()
    if not (twice := names[names.map(str.casefold).duplicated(keep=False)]).empty:
        problems.add(f"{place(twice)}: {quoted(twice)} names more than one slide. Give each its own name.")
    problems.raise_any()
    rows = with_blocks([_slide_row(cells) for cells in _records(table, "slide")])
    return {file_name(row.slide): row for row in rows}


def _read_file_sheet(path: str, optional: list[str], mpp: float | None, stated: ColumnNames) -> list[FileRow]:
    problems = Problems()
    table = _read_listing(path, "patient", optional, mpp, stated, problems)
    problems.raise_any()
    return [
        FileRow(str(cells["patient"]), cells["path"], cells.get("mpp"), cells["attributes"])
        for cells in _records(table, "patient")
    ]
