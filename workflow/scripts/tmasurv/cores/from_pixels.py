"""The adapters for slides and for core images."""

from collections.abc import Mapping

import pandas as pd

from tmasurv.cores.listed import listed_in_files, listed_on_slides, read_maps
from tmasurv.inputs.rows import FileRow, SlideRow
from tmasurv.settings import MapSettings
from tmasurv.slides.cores import read_all_cores
from tmasurv.slides.patches import lay_grid
from tmasurv.tables import read_result

PLACE = ["source", "map_row", "map_column"]
MEASURES = ["tissue_mm2", "colour", "fingerprint", "x", "y", "rows", "columns", "downsample"]


def _ids_of_found(slide: str, detected: pd.DataFrame) -> dict[int, str]:
    """A detected core keeps its number. An added one is named by its place, since another may be added before it."""
    return {
        core.core: f"{slide}:at_{core.x:.0f}_{core.y:.0f}" if core.added else f"{slide}:{core.core}"
        for core in detected.itertuples()
    }


def _assigned(source: str, slide: SlideRow, detected: str, assigned: str) -> pd.DataFrame:
    table = read_result(assigned)[["core", "map_row", "map_column", "reason_code", "reason_detail"]]
    table = table.astype({"core": "Int64", "map_row": "Int64", "map_column": "Int64"})
    ids = table["core"].map(_ids_of_found(slide.slide, read_result(detected)))
    lost = f"{slide.slide}:lost_" + table["map_row"].astype(str) + "_" + table["map_column"].astype(str)
    return table.assign(source=source, core_id=ids.astype(object).where(ids.notna(), lost)).astype(object)


def cores_on_slides(
    slides: Mapping[str, SlideRow], maps: MapSettings, detected: Mapping[str, str], assigned: Mapping[str, str]
) -> pd.DataFrame:
    """`slides` and the two kinds of result files are all keyed by source."""
    found = pd.concat([_assigned(name, row, detected[name], assigned[name]) for name, row in slides.items()])
    found = found.astype({"core": "Int64", "map_row": "Int64", "map_column": "Int64"})
    listed = listed_on_slides(slides, read_maps(list(slides.values()), maps))
    cores = found.merge(listed.drop(columns=found.columns.difference(PLACE)), on=PLACE, how="left")
    # A core that lies off the map is still its slide's.
    of_slide = listed.groupby("source")[["slide", "block", "path"]].first()
    cores[of_slide.columns] = of_slide.loc[cores["source"]].to_numpy()
    stains = {source: row.attributes.get("stain") for source, row in slides.items()}
    cores["stain"] = cores["stain"].where(cores["position"].notna(), cores["source"].map(stains))
    return cores


def cores_in_images(groups: Mapping[str, list[FileRow]]) -> pd.DataFrame:
    cores = listed_in_files([row for rows in groups.values() for row in rows])
    cores["source"] = [source for source, rows in groups.items() for _ in rows]
    cores["core"] = cores.groupby("source").cumcount()
    return cores


def with_measures(cores: pd.DataFrame, tissue: Mapping[str, str], size: int, mpp: float) -> pd.DataFrame:
    """Adds what each core's pixels show, from the `tissue` file of its source. A core with no tissue gets nothing."""
    rows = []
    for (source, number), core in read_all_cores(tissue).items():
        if core.tissue.any():
            grid = lay_grid(core, size, mpp)
            geometry = (*grid.origin, grid.rows, grid.columns, grid.downsample)
            rows.append((source, number, core.tissue_mm2, core.colour, core.fingerprint, *geometry))
    measures = pd.DataFrame(rows, columns=["source", "core", *MEASURES]).astype({"core": "Int64"})
    return cores.drop(columns=MEASURES).merge(measures, on=["source", "core"], how="left")
