"""Each patient's strip as a TIFF, from the same reads that give the encoder its patches."""

from collections.abc import Iterator, Mapping
from pathlib import Path

import numpy as np
import pandas as pd

from tmasurv.inputs.names import file_name
from tmasurv.slides.cores import Core, read_all_cores
from tmasurv.slides.patches import lay_grid, read_row
from tmasurv.slides.pool import in_order, progress
from tmasurv.strips.pyramid import write_pyramid


def strip_path(folder: str | Path, patient: str) -> Path:
    return Path(folder) / f"{file_name(patient)}.tiff"


def draw_strip(cores: list[Core], size: int, mpp: float, path: Path, lossless: bool) -> None:
    grids = [lay_grid(core, size, mpp) for core in cores]
    rows = max(grid.rows for grid in grids)

    def bands() -> Iterator[np.ndarray]:
        for row in range(rows):
            parts = [
                read_row(core, grid, row)
                if row < grid.rows
                else np.full((size, grid.columns * size, 3), core.glass, "u1")
                for core, grid in zip(cores, grids, strict=True)
            ]
            yield np.hstack(parts)

    true_mpp = float(np.mean([core.mpp * grid.downsample for core, grid in zip(cores, grids, strict=True)]))
    write_pyramid(bands(), (rows * size, sum(grid.columns for grid in grids) * size), size, true_mpp, path, lossless)


def draw_strips(
    layout: pd.DataFrame, tissue: Mapping[str, str], size: int, mpp: float, folder: Path, lossless: bool, threads: int
) -> None:
    """`layout` has one bag's cores."""
    cores = read_all_cores(tissue)
    # Slide by slide, so that few are open at a time.
    strips = sorted((strip for _, strip in layout.groupby("patient")), key=lambda s: s.source.iloc[0])

    def draw(strip: pd.DataFrame) -> None:
        own = [cores[key] for key in zip(strip.source, strip.core, strict=True)]
        draw_strip(own, size, mpp, strip_path(folder, strip.patient.iloc[0]), lossless)

    with progress("Stitching", len(strips), "patients") as bar:
        for _ in in_order(draw, strips, threads):
            bar.update()
