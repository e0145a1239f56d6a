"""Writes a pyramidal TIFF that OpenSlide opens, without holding its full resolution in memory."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import tifffile
from PIL import Image

SHRINK = 4


def _tiles(bands: Iterable[np.ndarray], side: int) -> Iterator[np.ndarray]:
    for band in bands:
        yield from (band[:, left : left + side] for left in range(0, band.shape[1], side))


def _shrunk(pixels: np.ndarray) -> np.ndarray:
    return np.asarray(Image.fromarray(pixels).reduce(SHRINK))


def write_pyramid(
    bands: Iterable[np.ndarray], shape: tuple[int, int], side: int, mpp: float, path: str | Path, lossless: bool = False
) -> None:
    """`bands` are `side` pixels high, and make up an image of `shape` (height, width)."""
    shrunk: list[np.ndarray] = []

    def remembered() -> Iterator[np.ndarray]:
        for band in bands:
            shrunk.append(_shrunk(band))
            yield band

    def options(mpp: float) -> dict[str, Any]:
        coding = {"compression": "zlib"} if lossless else {"compression": "jpeg", "compressionargs": {"level": 90}}
        scale = {"resolution": (1e4 / mpp, 1e4 / mpp), "resolutionunit": "CENTIMETER"}
        return {"tile": (side, side), "photometric": "rgb", "maxworkers": 1, "metadata": None} | coding | scale

    with tifffile.TiffWriter(path, bigtiff=True) as tiff:
        tiff.write(_tiles(remembered(), side), shape=(*shape, 3), dtype=np.uint8, **options(mpp))
        level = np.vstack(shrunk)
        while True:
            mpp *= SHRINK
            tiff.write(level, subfiletype=1, **options(mpp))
            if max(level.shape) <= 1024 or min(level.shape[:2]) < 64:
                break
            level = _shrunk(level)
