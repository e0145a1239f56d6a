"""A core's grid of patches, and its pixels. Features and strips both read through here, so they agree."""

from dataclasses import dataclass
from functools import lru_cache
from math import ceil

import numpy as np

from tmasurv.errors import InputError
from tmasurv.slides.cores import Core
from tmasurv.slides.reader import Slide, on_glass

SAME_SCALE = 0.1  # a slide this close to the wanted scale is read as it is
MAX_ENLARGEMENT = 4.5


@dataclass(frozen=True)
class Grid:
    origin: tuple[int, int]  # level-0 pixels
    rows: int
    columns: int
    size: int  # of a patch, in its own pixels
    downsample: float

    @property
    def step(self) -> float:
        return self.size * self.downsample

    def coords(self, cells: np.ndarray) -> np.ndarray:
        """The top left (x, y) in level 0 of each (row, column)."""
        return np.add(self.origin, np.round(cells[:, ::-1] * self.step)).astype(np.int64)


def lay_grid(core: Core, size: int, mpp: float) -> Grid:
    """The smallest grid that covers the core's tissue, centred on it."""
    downsample = 1.0 if abs(core.mpp / mpp - 1) <= SAME_SCALE else mpp / core.mpp
    if downsample < 1 / MAX_ENLARGEMENT:
        raise InputError(
            f"{core.path} has {core.mpp:.3g} um per pixel, too coarse for patches at {mpp:g}. "
            "An overview serves `detect` and `assign` only: give the full scan, or check `mpp`."
        )
    step, origin, counts = size * downsample, [], []
    for axis in (0, 1):
        covered = np.flatnonzero(core.tissue.any(axis=axis))
        low, high = core.origin[axis] + np.array([covered[0], covered[-1] + 1]) * core.downsample
        # The mask's rim is only good to its own pixel, which must not cost a further row of patches.
        counts.append(max(1, ceil((high - low - 2 * core.downsample) / step)))
        origin.append(round((low + high - counts[-1] * step) / 2))
    return Grid((origin[0], origin[1]), counts[1], counts[0], size, downsample)


def _mask_at(core: Core, mask: np.ndarray, x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The mask on a lattice of level-0 points. Beyond its edge it is false."""
    columns, rows = (
        np.clip(np.floor((points - start) / core.downsample), -1, length).astype(int) + 1
        for points, start, length in zip((x, y), core.origin, mask.shape[::-1], strict=True)
    )
    return np.pad(mask, 1)[rows][:, columns]


def tissue_cells(core: Core, grid: Grid, min_tissue: float) -> np.ndarray:
    """(row, column) of each patch with enough tissue. A scrap of a core keeps its best patch."""
    n = 16
    x = grid.origin[0] + (np.arange(grid.columns * n) + 0.5) * grid.step / n
    y = grid.origin[1] + (np.arange(grid.rows * n) + 0.5) * grid.step / n
    share = _mask_at(core, core.tissue, x, y).reshape(grid.rows, n, grid.columns, n).mean(axis=(1, 3))
    cells = np.argwhere(share >= min_tissue)
    return cells if len(cells) else np.argwhere(share == share.max())[:1]


@lru_cache(maxsize=12)  # opening costs more than reading a core, and a patient's cores lie on a few slides
def _slide(path: str, mpp: float) -> Slide:
    return Slide(path, mpp)


def read_row(core: Core, grid: Grid, row: int) -> np.ndarray:
    """One row of the grid as RGB, with glass in place of all that is not the core's own."""
    left, top = grid.coords(np.array([[row, 0]]))[0].tolist()
    width = grid.columns * grid.size
    try:
        image = _slide(core.path, core.mpp).read((left, top), (width, grid.size), grid.downsample)
    except InputError as error:
        raise InputError(f"{error} The damage is in core {core.number}, near x = {left}, y = {top}.") from None
    x, y = left + (np.arange(width) + 0.5) * grid.downsample, top + (np.arange(grid.size) + 0.5) * grid.downsample
    return on_glass(image, core.glass, shown=_mask_at(core, core.own, x, y))


def read_patches(core: Core, grid: Grid, row: int, columns: np.ndarray) -> np.ndarray:
    """(patches, size, size, 3)"""
    return read_row(core, grid, row).reshape(grid.size, grid.columns, grid.size, 3).swapaxes(0, 1)[columns]
