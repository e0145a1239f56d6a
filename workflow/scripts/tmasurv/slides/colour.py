"""What a stain looks like. Only plain cases get a name: this guards against pooling, and identifies no stain."""

from enum import StrEnum, auto

import numpy as np

from tmasurv.slides.glass import Colour

MIN_DENSITY = 0.12  # optical density, in the most absorbed channel, of a pixel that counts as stained
DARKEST = 30  # grey level; ink and carbon are darker, and have no hue
MIN_PIXELS = 20
# Eosin absorbs green alone. Haematoxylin absorbs red as much, and DAB absorbs blue more. The excess of green is
# measured as a share of the pixel's greatest density. Its median is about 0.35 in H&E, and below 0.1 in most IHC.
PLAIN_EOSIN = 0.25
LITTLE_EOSIN = 0.2
NO_EOSIN = 0.1
SOME_BROWN = 0.05  # of the stained pixels


class Colouring(StrEnum):
    EOSIN = auto()
    DAB = auto()
    HAEMATOXYLIN = auto()
    UNCLEAR = auto()


def colouring(pixels: np.ndarray, glass: Colour) -> Colouring:
    """`pixels` is (n, 3)."""
    density = np.log(np.array(glass, np.float32) / np.maximum(pixels, 1))
    density = density[(density.max(axis=1) > MIN_DENSITY) & (pixels.max(axis=1) > DARKEST)]
    if len(density) < MIN_PIXELS:
        return Colouring.UNCLEAR
    red, green, blue = density.T
    excess_of_green = np.median((green - np.maximum(red, blue)) / density.max(axis=1))
    if excess_of_green >= PLAIN_EOSIN:
        return Colouring.EOSIN
    if excess_of_green <= LITTLE_EOSIN and (blue > green).mean() >= SOME_BROWN:
        return Colouring.DAB
    return Colouring.HAEMATOXYLIN if excess_of_green <= NO_EOSIN else Colouring.UNCLEAR
