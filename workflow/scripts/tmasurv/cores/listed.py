"""The cores that the sheets and maps list, before any scan is opened. The checks and every adapter start here."""

from collections.abc import Collection, Mapping

import pandas as pd

from tmasurv.cores.table import in_schema, own_column_name, own_columns
from tmasurv.errors import Problems
from tmasurv.inputs.attributes import MAP_ATTRIBUTES, USUAL_NAMES, stain_key
from tmasurv.inputs.maps import may_name_stains, read_map
from tmasurv.inputs.positions import position_indices
from tmasurv.inputs.rows import FileRow, MapSource, SlideRow
from tmasurv.inputs.sheets import Sheet
from tmasurv.inputs.tissue_types import tissue_type_column
from tmasurv.inputs.values import value_key
from tmasurv.settings import MapSettings

Maps = Mapping[MapSource, pd.DataFrame]


def read_maps(slides: list[SlideRow], settings: MapSettings) -> Maps:
    """Each map is read once."""
    maps, problems = {}, Problems()
    for source in dict.fromkeys(row.map for row in slides if row.map):
        with problems.noting():
            maps[source] = read_map(source, settings)
    problems.raise_any()
    return maps


def _columns(attributes: dict[str, str], ours: Collection[str]) -> dict[str, str]:
    return {name if name in ours else own_column_name(name): value for name, value in attributes.items()}


def _completed(rows: list[dict]) -> pd.DataFrame:
    """Where no column is named as the kind of tissue, one of the user's may still be it."""
    cores = in_schema(pd.DataFrame(rows))
    if cores["tissue_type"].isna().all() and (column := tissue_type_column(cores[cores["used"]], own_columns(cores))):
        cores["tissue_type"] = cores[column]
    return _with_one_spelling(cores)


def _with_one_spelling(cores: pd.DataFrame) -> pd.DataFrame:
    """Of those that mean the same, the first in the alphabet, which has the capitals."""
    for name, key in {"stain": stain_key, "tissue_type": value_key, "block": value_key}.items():
        spelling = {key(text): text for text in sorted(set(cores[name].dropna()), reverse=True)}
        cores[name] = cores[name].map({text: spelling[key(text)] for text in set(cores[name].dropna())}).astype(object)
    return cores


def listed_on_slides(slides: Mapping[str, SlideRow], maps: Maps) -> pd.DataFrame:
    """Every position of every slide's map, blanks too. `used` says whether it is a patient's."""
    rows = []
    for source, slide in slides.items():
        if slide.map is None:
            continue
        of_slide = {"block": slide.block, "slide": slide.slide, "path": slide.path, "source": source}
        # The sections of a block share a map, so a slide's own stain is the truer one.
        if "stain" in slide.attributes:
            of_slide["stain"] = slide.attributes["stain"]
        for cell in maps[slide.map].itertuples():
            place = {"position": cell.position, "map_row": cell.row, "map_column": cell.column}
            owner = {"patient": cell.patient, "used": cell.kind == "patient"}
            rows.append(_columns(slide.attributes | cell.attributes, MAP_ATTRIBUTES) | of_slide | place | owner)
    return _completed(rows)


def listed_in_files(files: list[FileRow]) -> pd.DataFrame:
    rows: list[dict] = [
        _columns(row.attributes, USUAL_NAMES)
        | {"core_id": row.path, "patient": row.patient, "path": row.path, "used": True}
        for row in files
    ]
    for row in rows:
        row["map_row"], row["map_column"] = position_indices(row.get("position", ""))
    return _completed(rows)


def listed_stains(sheet: Sheet, settings: MapSettings) -> set[str]:
    """Those of patients' cores, for the default bags. Only the maps that may name one are read whole."""
    rows: list[FileRow | SlideRow] = [*sheet.files, *sheet.slides.values()]
    stains = {row.attributes["stain"] for row in rows if "stain" in row.attributes}
    for source in {row.map for row in sheet.slides.values() if row.map and "stain" not in row.attributes}:
        if may_name_stains(source, settings):
            positions = read_map(source, settings)
            stains |= {own["stain"] for own in positions.attributes[positions.kind == "patient"] if "stain" in own}
    return stains
