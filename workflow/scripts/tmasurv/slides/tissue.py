"""Which pixels are a core's own, and which of those are tissue."""

import hashlib
from collections.abc import Iterator
from math import ceil

import numpy as np
import pandas as pd
from scipy import ndimage

from tmasurv.errors import InputError
from tmasurv.inputs.rows import Scan
from tmasurv.inputs.scan_files import scan_sha256
from tmasurv.slides.colour import colouring
from tmasurv.slides.cores import Core
from tmasurv.slides.glass import BLACK, Colour, estimate_glass
from tmasurv.slides.reader import Slide, on_glass

MASK_MPP = 4.0
REACH = 1.15  # radii; a core is never quite round
STAIN = 12  # grey levels below the glass, in any channel
GAP_UM = 16  # smaller lumens and cracks are part of the tissue
SPECK_UM2 = 1000
MAX_CORE_UM = 6000


def find_tissue(pixels: np.ndarray, glass: Colour, mpp: float) -> np.ndarray:
    stained = (np.array(glass) - pixels).max(axis=2) > STAIN
    tissue = ndimage.gaussian_filter(stained.astype(np.float32), GAP_UM / 2 / mpp) > 0.5
    labels, _ = ndimage.label(tissue)
    return tissue & (np.bincount(labels.ravel()) * mpp**2 >= SPECK_UM2)[labels]


def _painted_black(pixels: np.ndarray) -> np.ndarray:
    solid = ndimage.binary_opening(pixels.max(axis=2) <= BLACK, np.ones((3, 3)))
    return ndimage.binary_dilation(solid, np.ones((5, 5)))


def _own_pixels(cores: pd.DataFrame, index: int, x: np.ndarray, y: np.ndarray, margin: float) -> np.ndarray:
    """Near this core, outside all others, and nearer to its rim than to theirs. An overlap is nobody's."""
    centres, radii = cores[["x", "y"]].to_numpy(), cores.radius.to_numpy()
    distance = np.hypot(x - centres[index, 0], y - centres[index, 1])
    own = distance <= REACH * radii[index]
    near = np.hypot(*(centres - centres[index]).T) < 1.5 * (radii + radii[index])
    for other in np.flatnonzero(near & (np.arange(len(cores)) != index)):
        beyond_rim = np.hypot(x - centres[other, 0], y - centres[other, 1]) - radii[other]
        own &= beyond_rim > margin + np.maximum(distance - radii[index], 0)
    return own


def _neighbours_at_border(tissue: np.ndarray) -> np.ndarray:
    """A crop from a slide often shows slivers of the next cores: separate pieces that lie out at its border."""
    labels, count = ndimage.label(tissue)
    if count < 2:
        return np.zeros_like(tissue)
    pieces = np.arange(1, count + 1)
    centres = np.array(ndimage.center_of_mass(tissue, labels, pieces))
    outlying = np.hypot(*(2 * centres / tissue.shape - 1).T) > 0.8
    cut = np.isin(pieces, np.concatenate([labels[0], labels[-1], labels[:, 0], labels[:, -1]]))
    lesser = pieces != np.bincount(labels[tissue]).argmax()
    return ndimage.binary_dilation(np.isin(labels, pieces[outlying & cut & lesser]), iterations=2)


def _core(
    slide: Slide,
    sha256: str,
    number: int,
    origin: tuple[int, int],
    downsample: float,
    glass: Colour,
    pixels: np.ndarray,
    own: np.ndarray,
) -> Core:
    own = own & ~_painted_black(pixels)
    tissue = own & find_tissue(np.where(own[..., None], pixels, glass), glass, slide.mpp * downsample)
    fingerprint = hashlib.sha256(pixels.tobytes()).hexdigest()[:16]
    colour = str(colouring(pixels[tissue], glass))
    return Core(number, str(slide.path), slide.mpp, origin, downsample, glass, fingerprint, own, tissue, sha256, colour)


def segment_slide(slide: Slide, cores: pd.DataFrame) -> Iterator[Core]:
    """`cores` has core, x, y and radius in level-0 pixels."""
    overview = slide.overview(mpp=32)
    glass = estimate_glass(overview.pixels[overview.scanned])
    downsample = max(1.0, MASK_MPP / slide.mpp)
    sha256 = scan_sha256(str(slide.path))
    for index, (number, x, y, radius) in enumerate(cores[["core", "x", "y", "radius"]].to_numpy()):
        side = ceil(2 * REACH * radius / downsample)
        origin = (round(x - REACH * radius), round(y - REACH * radius))
        pixels = on_glass(slide.read_blocks(origin, (side, side), downsample), glass)
        centres = (np.arange(side) + 0.5) * downsample
        own = _own_pixels(cores, index, origin[0] + centres, origin[1] + centres[:, None], margin=downsample)
        yield _core(slide, sha256, int(number), origin, downsample, glass, pixels, own)


def segment_image(image: Slide, number: int) -> Core:
    """An image that shows one core, or nothing but tissue."""
    side_um = min(image.bounds[2:]) * image.mpp
    if side_um > MAX_CORE_UM:
        raise InputError(
            f"{image.path} is {side_um / 1000:.0f} mm across, and a core is at most {MAX_CORE_UM // 1000} mm. "
            "Check its `mpp`. A whole TMA slide belongs under `cohort.slides`."
        )
    overview = image.overview(MASK_MPP)
    glass = estimate_glass(overview.pixels[overview.scanned])
    tissue = find_tissue(overview.pixels, glass, overview.mpp) & ~_painted_black(overview.pixels)
    own = ~_neighbours_at_border(tissue)
    sha256 = scan_sha256(str(image.path))
    return _core(image, sha256, number, overview.origin, overview.downsample, glass, overview.pixels, own)


def segment_images(images: list[Scan]) -> Iterator[Core]:
    for number, image in enumerate(images):
        with Slide(image.path, image.mpp) as slide:
            yield segment_image(slide, number)
