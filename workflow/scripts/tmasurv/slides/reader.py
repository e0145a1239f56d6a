"""The one reader of slides and flat images. ICC profiles are never applied."""

from dataclasses import dataclass
from math import ceil
from pathlib import Path
from typing import Any, Self

import numpy as np
import openslide
from openslide import AbstractSlide, ImageSlide, OpenSlide, OpenSlideError
from PIL import Image, ImageOps

from tmasurv.errors import InputError
from tmasurv.slides.glass import Colour, estimate_glass, is_brightfield

FLAT_SUFFIXES = (".png", ".jpg", ".jpeg", ".tif", ".tiff")
MAX_FLAT_PIXELS = 250_000_000  # a 3 mm core at 0.2 um/px; a flat image is held in memory whole
SCANNER_MPP = (0.08, 5.0)  # outside this, a file's pixel size is a placeholder or in the wrong unit
LONGEST_SLIDE_MM = 200
MAX_OVERVIEW_SIDE = 4096
BLOCK_SIDE = 2048  # the most that an overview reads at once

Image.MAX_IMAGE_PIXELS = None  # the limit above applies instead


@dataclass(frozen=True)
class Overview:
    """A slide at low power. A pixel lies at origin + pixel * downsample in level 0."""

    pixels: np.ndarray
    scanned: np.ndarray
    origin: tuple[int, int]
    downsample: float
    mpp: float


def check_flat(path: Path) -> None:
    """All that the header of a flat image tells."""
    with Image.open(path) as image:
        if image.width * image.height > MAX_FLAT_PIXELS:
            raise InputError(
                f"{path} has {image.width} x {image.height} pixels; the limit for a flat image is "
                f"{MAX_FLAT_PIXELS // 10**6} million. Export it as a tiled, pyramidal TIFF."
            )
        if image.mode not in ("RGB", "RGBA", "P", "CMYK"):
            raise InputError(f"{path} is a grey or 16-bit image, as from fluorescence. Give brightfield, in 8-bit RGB.")


def _open(path: Path) -> AbstractSlide:
    if not path.is_file():
        raise InputError(f"{path} does not exist. Paths in a sheet start from the sheet's folder.")
    if OpenSlide.detect_format(path):
        return OpenSlide(path)
    if path.suffix.lower() == ".mrxs":
        raise InputError(
            f"{path} is only a preview. An MRXS slide needs the lower-case ending .mrxs and, beside it, "
            f"the folder {path.with_suffix('')} with Slidedat.ini and the .dat files."
        )
    if path.suffix.lower() not in FLAT_SUFFIXES:
        raise InputError(
            f"{path} is not a slide that OpenSlide reads. If it was cut short, copy it again. "
            "Otherwise export it as SVS or as a tiled, pyramidal TIFF."
        )
    check_flat(path)
    with Image.open(path) as image:
        return ImageSlide(ImageOps.exif_transpose(image))


class Slide:
    """Coordinates are level-0 pixels of the full canvas. A stated `mpp` wins over the file's."""

    def __init__(self, path: str | Path, mpp: float | None = None) -> None:
        self.path = Path(path)
        try:
            self._slide = _open(self.path)
        except (OpenSlideError, OSError) as error:
            raise self._unreadable(error) from None
        self.mpp = mpp or self._own_mpp()
        width, height = self._slide.dimensions
        whole = {"x": 0, "y": 0, "width": width, "height": height}
        x, y, width, height = (int(self._slide.properties.get(f"openslide.bounds-{k}", v)) for k, v in whole.items())
        self.bounds = (x, y, width, height)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._slide.close()

    def _unreadable(self, error: Exception) -> InputError:
        return InputError(f"{self.path} cannot be read ({error}). Copy it again, or export it as 8-bit RGB with JPEG.")

    def _own_mpp(self) -> float:
        x, y = (float(self._slide.properties.get(f"openslide.mpp-{axis}", 0)) for axis in "xy")
        if SCANNER_MPP[0] <= x <= SCANNER_MPP[1] and abs(x - y) < 0.05 * x:
            return (x + y) / 2
        fault = f"an implausible pixel size, {x:.4g} x {y:.4g} um" if x else "no pixel size"
        raise InputError(f"{self.path} states {fault}. Give its micrometres per pixel in the sheet's `mpp` column.")

    def _level(self, downsample: float) -> tuple[int, float]:
        # The tolerance lets 4 pick a level of 4.0001.
        level = self._slide.get_best_level_for_downsample(downsample * 1.01)
        return level, self._slide.level_downsamples[level]

    def read(self, origin: tuple[int, int], size: tuple[int, int], downsample: float) -> Image.Image:
        """RGBA of `size`, clear where nothing was scanned."""
        level, own = self._level(downsample)
        width, height = (side * downsample / own for side in size)
        try:
            if abs(width - size[0]) < 0.5 and abs(height - size[1]) < 0.5:
                return self._slide.read_region(origin, level, size)
            image = self._slide.read_region(origin, level, (ceil(width), ceil(height)))
        except OpenSlideError as error:
            raise self._unreadable(error) from None
        return image.resize(size, Image.Resampling.BICUBIC, box=(0, 0, width, height), reducing_gap=2)

    def read_blocks(self, origin: tuple[int, int], size: tuple[int, int], downsample: float) -> Image.Image:
        """Like `read`, in little memory even when the slide has no level near `downsample`."""
        step = max(1, int(BLOCK_SIDE * self._level(downsample)[1] / downsample))
        image = Image.new("RGBA", size)
        for top in range(0, size[1], step):
            for left in range(0, size[0], step):
                corner = (origin[0] + round(left * downsample), origin[1] + round(top * downsample))
                part = (min(step, size[0] - left), min(step, size[1] - top))
                image.paste(self.read(corner, part, downsample), (left, top))
        return image

    def overview(self, mpp: float = 8.0) -> Overview:
        x, y, width, height = self.bounds
        if (length := max(width, height) * self.mpp / 1000) > LONGEST_SLIDE_MM:
            raise InputError(
                f"At {self.mpp:g} um per pixel, {self.path} would be {length:.0f} mm long, more than a glass slide. "
                "Give micrometres per pixel as its `mpp`, such as 0.25."
            )
        downsample = max(1.0, mpp / self.mpp, max(width, height) / MAX_OVERVIEW_SIDE)
        size = (max(1, int(width / downsample)), max(1, int(height / downsample)))
        image = self.read_blocks((x, y), size, downsample)
        rgba = np.asarray(image)
        scanned = rgba[..., 3] > 127
        stride = 1 + max(size) // 512
        sample = rgba[::stride, ::stride, :3][scanned[::stride, ::stride]]
        if not is_brightfield(sample):
            raise InputError(f"{self.path} is dark, like a fluorescence scan. Give a brightfield scan (H&E or IHC).")
        return Overview(on_glass(image, estimate_glass(sample)), scanned, (x, y), downsample, self.mpp * downsample)


def on_glass(image: Image.Image, glass: Colour, shown: np.ndarray | None = None) -> np.ndarray:
    """RGB, with glass wherever the image is clear or not `shown`. Dropping the alpha would give black."""
    alpha = image.getchannel("A")
    canvas = Image.new("RGB", image.size, glass)
    canvas.paste(image, mask=alpha if shown is None else Image.fromarray(np.asarray(alpha) * shown))
    return np.array(canvas)


def made_with(precision: str) -> dict[str, Any]:
    """Kept with all that is computed from pixels."""
    return {"precision": precision, "software": {"OpenSlide": openslide.__library_version__}}
