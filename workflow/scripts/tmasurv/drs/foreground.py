"""The breast study's foreground. Its sizes were pixels at 0.22 um."""

import numpy as np
from PIL import Image
from skimage.filters import gaussian, threshold_otsu
from skimage.morphology import remove_small_objects

from tmasurv.slides.glass import Colour

SIGMA_UM = 15 * 0.22
MIN_OBJECT_UM2 = 12_500 * 0.22**2
SHRINK = 8  # the Gaussian leaves no finer detail than this


def _transform(grey: np.ndarray) -> np.ndarray:
    return (np.log(np.maximum(1 - grey, 1 / 255)) + 2 * np.e) / (2 * np.e)


def foreground(pixels: np.ndarray, glass: Colour, mpp: float) -> np.ndarray:
    """A mask, SHRINK times smaller than `pixels`."""
    grey = np.asarray(Image.fromarray(pixels).reduce(SHRINK)).mean(axis=2) / 255
    mpp *= SHRINK
    darkness = _transform(gaussian(grey, SIGMA_UM / mpp))
    # Otsu needs two classes. Given nothing but tissue, it would throw the paler half away.
    corners = _transform(np.full(grey.size // 4, np.mean(glass) / 255))
    mask = darkness > threshold_otsu(np.concatenate([darkness.ravel(), corners]))
    return remove_small_objects(mask, max_size=int(MIN_OBJECT_UM2 / mpp**2))
