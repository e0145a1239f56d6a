"""Fills a folder with each patient's heatmap, the gallery and the QuPath overlays."""

from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image

from tmasurv.figures.heatmaps import THUMBNAIL, draw_gallery, draw_heatmap
from tmasurv.heatmaps.geojson import write_geojson
from tmasurv.inputs.names import file_name
from tmasurv.slides.cores import Core
from tmasurv.slides.glass import WHITE
from tmasurv.slides.reader import Slide, on_glass
from tmasurv.strips.draw import strip_path

MAX_WIDTH, MAX_HEIGHT = 1600, 300
GALLERY = 8


def _in_strip(patches: pd.DataFrame, layout: pd.DataFrame) -> pd.DataFrame:
    """Adds each patch's place in its strip. An encoder's own grid need not be the strip's."""
    cores = layout[["core_id", "path", "source", "x", "y", "left", "downsample"]].astype(
        {"x": int, "y": int, "left": int}
    )
    table = patches.merge(cores, on="core_id", suffixes=("", "_core"))
    return table.assign(
        strip_x=table.left + (table.x - table.x_core) / table.downsample,
        strip_y=(table.y - table.y_core) / table.downsample,
        strip_side=table.side / table.downsample,
    )


def _strip_picture(path: Path) -> tuple[Image.Image, float]:
    with Slide(path, mpp=1) as strip:
        width, height = strip.bounds[2:]
        shrink = max(width / MAX_WIDTH, height / MAX_HEIGHT, 1)
        return strip.read((0, 0), (int(width / shrink), max(int(height / shrink), 1)), shrink).convert("RGB"), shrink


def _extremes(patches: pd.DataFrame, strips: Path, highest: bool) -> list[tuple[str, np.ndarray]]:
    """One patch from each patient at most, or a single odd core would fill the gallery."""
    found = []
    for patch in (
        patches.sort_values("patch_risk", ascending=not highest).drop_duplicates("patient")[:GALLERY].itertuples()
    ):
        with Slide(strip_path(strips, patch.patient), mpp=1) as strip:
            corner = (round(patch.strip_x), round(patch.strip_y))
            image = strip.read(corner, (THUMBNAIL, THUMBNAIL), patch.strip_side / THUMBNAIL)
        found.append((patch.patient, on_glass(image, WHITE)))
    return found


def draw_heatmaps(
    patches: pd.DataFrame,
    layout: pd.DataFrame,
    cores: dict[tuple[str, int], Core],
    strips: Path,
    folder: Path,
    note: str,
) -> None:
    """`layout` is that of the bag's strips."""
    for name in ("patients", "qupath"):
        (folder / name).mkdir(parents=True, exist_ok=True)
    patches = _in_strip(patches, layout)
    limit = patches.patch_risk.abs().quantile(0.95) or 1.0
    for patient, own in patches.groupby("patient"):
        picture, shrink = _strip_picture(strip_path(strips, patient))
        boxes = own[["strip_x", "strip_y", "strip_side"]].to_numpy() / shrink
        title = f"Patient {patient}: risk {own.share.sum():+.2f} from the cut-off{note}"
        draw_heatmap(picture, boxes, own, limit, title).save(
            folder / f"patients/{file_name(patient)}.png", compress_level=1
        )
    rows = {
        f"{word}-risk patches{note}": _extremes(patches, strips, word == "Highest") for word in ("Highest", "Lowest")
    }
    draw_gallery(rows).save(folder / "gallery.png")
    for path, own in patches.groupby("path"):
        name = own.slide.iloc[0] if own.slide.notna().all() else path
        core = cores[own.source.iloc[0], own.core.iloc[0]]
        with Slide(core.path, core.mpp) as slide:
            write_geojson(own, slide.bounds, folder / f"qupath/{file_name(name)}.geojson")
