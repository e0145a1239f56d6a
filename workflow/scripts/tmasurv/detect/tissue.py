"""How much light each pixel of an overview absorbs, and which pixels hold something other than glass."""

import numpy as np
from scipy import ndimage

# Three grey levels of 255: below this, rounding and compression look like tissue.
FAINTEST = 0.012


def absorbance(pixels: np.ndarray, window: float) -> np.ndarray:
    """Optical density of each channel against the glass nearby, so that tint and uneven light cancel.

    Glass is the image with every dark thing narrower than `window` pixels closed over. Wider things, such as
    black margins and the far side of a coverslip edge, are their own background and absorb nothing.
    """
    # Stray light keeps black from being infinitely dense, and its noise from counting.
    light = np.log(pixels.astype(np.float32) + 16)
    size = int(window) | 1
    density = np.empty_like(light)
    for channel in range(3):
        # Repeating the border makes a margin wide, however little of it was scanned.
        smooth = ndimage.uniform_filter(light[..., channel], 3, mode="nearest")
        density[..., channel] = ndimage.grey_closing(smooth, size, mode="nearest") - light[..., channel]
    # Closing follows the crests of the noise, which lifts all glass a little.
    sample = density[::3, ::3].reshape(-1, 3)
    darkness = sample.mean(axis=1)
    return density - np.median(sample[darkness <= np.quantile(darkness, 0.4)], axis=0)


def tissue_share(density: np.ndarray) -> np.ndarray:
    """From 0 on glass to 1 on anything clearly darker. Pale and dark cores then weigh the same."""
    darkness = ndimage.gaussian_filter(density.max(axis=2), 0.6)
    low, middle = np.quantile(darkness[::3, ::3], [0.05, 0.25])
    floor = max(middle + 3 * (middle - low), FAINTEST)
    above = darkness[darkness > 2 * floor]
    floor = max(floor, 0.1 * float(np.median(above))) if above.size else floor
    return np.clip(darkness / floor - 1, 0, 1)
