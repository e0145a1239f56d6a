"""What empty glass looks like in a scan. Pixels come as (n, 3)."""

import numpy as np

Colour = tuple[int, int, int]

WHITE = (255, 255, 255)
BLACK = 12  # some exports paint unscanned area black; no stain is this dark in every channel


def is_brightfield(pixels: np.ndarray) -> bool:
    """Light passes through glass and most tissue. In fluorescence, most of what is not black is dim or one colour."""
    lit = pixels[pixels.max(axis=1) > BLACK]
    return len(pixels) == 0 or bool(
        len(lit) > 0 and (lit.min(axis=1) > 60).mean() > 0.25 and np.median(lit.max(axis=1)) > 120
    )


def estimate_glass(pixels: np.ndarray) -> Colour:
    """The commonest pale, unstained colour. White for an image that is all tissue."""
    red, green, blue = pixels.astype(int).T
    unstained = pixels[(pixels.min(axis=1) > 150) & (green > np.minimum(red, blue) - 8) & (blue - green < 20)]
    if len(unstained) <= 0.03 * len(pixels):
        return WHITE
    brightness = unstained.min(axis=1) // 4
    red, green, blue = np.median(unstained[brightness == np.bincount(brightness).argmax()], axis=0)
    return int(red), int(green), int(blue)
