"""Macenko stain normalisation. Fitted once for a slide: a single patch may hold only one of the two stains."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
from torchstain.numpy.normalizers import NumpyMacenkoNormalizer

from tmasurv.errors import InputError
from tmasurv.slides.reader import Slide

LIGHT = 240  # torchstain's unabsorbed intensity
DENSITY = -np.log((np.arange(256, dtype=np.float32) + 1) / LIGHT)
MAX_PIXELS = 1_000_000


def _stains(pixels: np.ndarray, name: str | Path) -> np.ndarray:
    """(3, 2): the optical density of haematoxylin and of eosin where each is strong."""
    pixels = pixels.reshape(-1, 1, 3)
    pixels = pixels[:: 1 + len(pixels) // MAX_PIXELS]
    if (DENSITY[pixels].min(axis=2) > 0.15).sum() < 1000:
        raise InputError(f"{name} shows too little H&E stain to normalise. Check it, or remove `stain_reference`.")
    fit = NumpyMacenkoNormalizer()
    fit.fit(pixels, Io=LIGHT)
    return fit.HERef * fit.maxCRef


def reference_stains(path: str | Path) -> np.ndarray:
    with Slide(path, mpp=1) as image:  # colour needs no scale
        return _stains(image.overview(mpp=1).pixels, path)


def fit_normaliser(sample: np.ndarray, reference: np.ndarray, name: str) -> Callable[[np.ndarray], np.ndarray]:
    """A function that gives pixels stained like `sample` the stain of the reference."""
    restain = (reference @ np.linalg.pinv(_stains(sample, name))).T.astype(np.float32)
    return lambda pixels: np.clip(LIGHT * np.exp(-DENSITY[pixels] @ restain) - 0.5, 0, 255).astype(np.uint8)
