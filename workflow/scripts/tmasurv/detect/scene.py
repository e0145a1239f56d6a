"""The images that detection works on, at a scale set by the cores' radius."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from tmasurv.detect.discs import OWN, whole_discs, within
from tmasurv.detect.tissue import FAINTEST, absorbance, chroma, ink, tissue_share


@dataclass(frozen=True)
class Scene:
    radius: float
    margin: int  # added on every side, for the centres of cores that the image's edge cuts
    darkness: np.ndarray
    chroma: np.ndarray
    tissue: np.ndarray  # from 0 to 1
    solid: np.ndarray  # tissue without specks and hairs


def survey(pixels: np.ndarray, radius: float) -> Scene | None:
    """None if the image holds no disc of this radius."""
    margin = int(radius)
    density = np.dstack([np.pad(absorbance(pixels[..., channel], radius), margin) for channel in range(3)])
    darkness = np.pad(absorbance(pixels.mean(axis=2), radius), margin)
    # Noise lifts the glass above zero. Even around touching cores, a fifth of the slide is glass.
    rough_floor = max(FAINTEST, 2 * float(np.quantile(darkness[margin:-margin, margin:-margin], 0.2)))
    plain = whole_discs(tissue_share(darkness, radius, rough_floor), radius)
    if not len(plain):
        return None

    # These first cores show what tissue, and the glass around it, look like on this slide.
    inside = within(plain, 0.8 * radius, darkness.shape)
    around = within(plain, 1.8 * radius, darkness.shape) & ~within(plain, OWN * radius, darkness.shape)
    low, glass = (float(level) for level in np.quantile(darkness[around], [0.15, 0.4]))
    darkness -= glass
    # Among dark cores, faint stains on the glass can be ignored; but a pale core may lie among them too.
    faint = float(np.clip(0.1 * np.median(darkness[inside]), FAINTEST, 2 * FAINTEST))
    floor = max(faint, 2 * (glass - low))
    tissue = tissue_share(darkness, radius, floor) * ~ink(density, inside)
    solid = ndimage.grey_opening(tissue, max(round(0.25 * radius), 2)) > 0.5
    return Scene(radius, margin, darkness, chroma(density), tissue, solid)
