"""The sheets that list a study's slides, core images or feature files."""

from pathlib import Path
from typing import Any, NotRequired, TypedDict

import pandas as pd

from tmasurv.errors import Problems
from tmasurv.inputs.ids import read_ids
from tmasurv.inputs.names import file_name, local_path
from tmasurv.inputs.orientations import ORIENTATIONS
from tmasurv.inputs.reader import name_key, read_table
from tmasurv.inputs.values import DASHES, numbers, place, quoted

ORIENTATION_CHOICES = ("auto", *ORIENTATIONS)
WAYS_IN = ("slides", "cores", "features")
PATHS = ("path", "map", "corrections")


class SlideRow(TypedDict):
    slide: str
    path: str
    mpp: float | None
    map: str | None
    orientation: str
    corrections: str | None
    map_sheet: str | None
    map_block: str | None
    map_range: NotRequired[str | None]


def _pixel_sizes(column: pd.Series, default: float | None, problems: Problems) -> pd.Series:
    # No pixel is a thousand micrometres wide, so either mark is a decimal one.
    sizes = numbers(column.map(lambda text: text.replace(",", "."), na_action="ignore"), "point")
    if not (wrong := column[sizes <= 0]).empty:
        problems.add(f"{place(wrong)}: {quoted(wrong)} is no pixel size. Give micrometres per pixel, such as 0.25.")
    return sizes if default is None else sizes.fillna(default)


def _read_sheet(path: str, key: str, optional: list[str], mpp: float | None, problems: Problems) -> pd.DataFrame:
    """Rows that are repeated whole count once."""
    table = read_table(path, [key, "path"], optional, raw=[key])
    table = table.mask(table.isin(DASHES))
    table[key] = read_ids(table[key].fillna(""))
    if table.empty:
        problems.add(f"{path} lists nothing. Add a row for each file.")
    for name in (key, "path"):
        if not (empty := table[name][table[name].isna()]).empty:
            problems.add(f"{place(empty)} is empty. Fill it in, or remove the row.")
    folder = Path(local_path(path)).parent
    for name in table.columns.intersection(PATHS):
        table[name] = table[name].map(lambda text: local_path(text, folder), na_action="ignore")
    if "mpp" in table:
        with problems.noting():
            table["mpp"] = _pixel_sizes(table["mpp"], mpp, problems)
    return table.drop_duplicates()


def _records(table: pd.DataFrame) -> list[Any]:
    """Builtin types only, since Snakemake does not track params of any other."""
    return [
        {name: None if pd.isna(cell) else float(cell) if name == "mpp" else str(cell) for name, cell in row.items()}
        for row in table.sort_values(list(table.columns[:2])).to_dict("records")
    ]


def read_slides(cohort: dict[str, Any]) -> dict[str, SlideRow]:
    """Each slide's row, under the name that its result files have."""
    if not cohort.get("slides"):
        return {}
    problems = Problems()
    optional = ["mpp", "map", "orientation", "corrections", "map_sheet", "map_block", "map_range"]
    table = _read_sheet(cohort["slides"], "slide", optional, cohort.get("mpp"), problems)
    known = {name_key(name): name for name in ORIENTATION_CHOICES}
    stated = table["orientation"].map(lambda text: "auto" if pd.isna(text) else text)
    table["orientation"] = stated.map(lambda text: known.get(name_key(text.replace("-", ""))))
    if not (wrong := stated[table["orientation"].isna()]).empty:
        problems.add(f"{place(wrong)}: {quoted(wrong)} is no orientation. Use one of {', '.join(ORIENTATION_CHOICES)}.")
    names = table["slide"].dropna()
    if not (twice := names[names.map(str.casefold).duplicated(keep=False)]).empty:
        problems.add(f"{place(twice)}: {quoted(twice)} names more than one slide. Give each its own name.")
    problems.raise_any()
    return {file_name(row["slide"]): row for row in _records(table)}


def _read_files(path: str | None, optional: list[str], mpp: float | None = None) -> list[dict[str, Any]]:
    if not path:
        return []
    problems = Problems()
    table = _read_sheet(path, "patient", optional, mpp, problems)
    problems.raise_any()
    return _records(table)


def read_cores(cohort: dict[str, Any]) -> list[dict[str, Any]]:
    """patient, path and mpp of each core image, sorted."""
    return _read_files(cohort.get("cores"), ["mpp"], cohort.get("mpp"))


def read_features(cohort: dict[str, Any]) -> list[dict[str, Any]]:
    """patient and path of each feature file, sorted."""
    return _read_files(cohort.get("features"), [])
