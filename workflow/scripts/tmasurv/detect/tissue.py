"""Which pixels of an overview hold something other than glass. Lengths are in core radii."""

import numpy as np
from scipy import ndimage

# About three grey levels of 255: below this, rounding and compression look like tissue.
FAINTEST = 0.012
# Denser than this, a pixel passes less than a third of the light.
OPAQUE = 1.0


def absorbance(channel: np.ndarray, radius: float) -> np.ndarray:
    """Optical density against the glass nearby, so that tint and uneven light cancel.

    Glass is the image with everything dark and about as small as a core closed over. Wider things, such as
    black margins and the far side of a coverslip edge, are their own background and absorb nothing.
    """
    # The added stray light keeps black from being infinitely dense, and its noise from counting.
    light = np.log(channel.astype(np.float32) + 16)
    reach = round(3 * radius)
    # Repeating the border makes a margin wide, however little of it was scanned.
    glass = ndimage.grey_closing(np.pad(ndimage.uniform_filter(light, 3), reach, "edge"), 2 * reach + 1)
    return glass[reach:-reach, reach:-reach] - light


def tissue_share(darkness: np.ndarray, radius: float, floor: float = FAINTEST) -> np.ndarray:
    """From 0 on glass to 1 at twice the floor, so that pale and dark cores weigh the same."""
    darkness = ndimage.gaussian_filter(darkness, 0.04 * radius)
    # Beside something dark the floor rises, or its blur and compression halo would join it to its neighbours.
    halo = 0.2 * ndimage.maximum_filter(darkness, 2 * round(0.2 * radius) + 1)
    return np.clip(darkness / np.maximum(halo, floor) - 1, 0, 1)


def ink(density: np.ndarray, inside: np.ndarray) -> np.ndarray:
    """Pen, soot and black borders. `inside` marks some plain cores.

    Black, blue and green ink absorb at least as much red as green. Eosin and DAB do not. Blue stains do,
    so ink must also be far denser than this slide's cores.
    """
    red, green = density[..., 0], density[..., 1]
    found = (red > 0.95 * green) & (red > max(OPAQUE, 2 * float(np.median(red[inside]))))
    return ndimage.maximum_filter(ndimage.minimum_filter(found, 3), 7)


def chroma(density: np.ndarray) -> np.ndarray:
    """How unequally the three channels are absorbed: 0 for anything grey."""
    red, green, blue = np.moveaxis(density, -1, 0)
    return np.maximum(np.maximum(red, green), blue) - np.minimum(np.minimum(red, green), blue)
