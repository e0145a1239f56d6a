"""Find the cores of a TMA on its overview."""

import numpy as np
import pandas as pd

from tmasurv.detect.discs import cover, peaks, rim, shrink, typical_radius
from tmasurv.detect.tissue import absorbance, tissue_share
from tmasurv.errors import InputError
from tmasurv.slides.reader import Overview, Slide


def detect_cores(slide: Slide) -> pd.DataFrame:
    # About 2,000 pixels along the slide make a core some tens of pixels wide, on a slide of any size.
    overview = slide.overview(mpp=float(np.clip(max(slide.bounds[2:]) * slide.mpp / 2048, 4, 20)))
    try:
        return find_cores(overview)
    except InputError as error:
        raise InputError(f"{slide.path}: {error}") from None


def find_cores(overview: Overview) -> pd.DataFrame:
    """One row per core: core, x, y and radius in level-0 pixels, and doubtful."""
    tissue = tissue_share(absorbance(overview.pixels, 5000 / overview.mpp))
    radius = typical_radius(tissue, max(4, 40 / overview.mpp), 1600 / overview.mpp)
    if radius is None:
        raise InputError("No TMA cores were found.")
    factor = max(radius / 14, 1)
    tissue, radius = shrink(tissue, factor), radius / factor
    centres = peaks(cover(tissue, radius) + rim(tissue, radius), 1.7 * radius, 0.3)
    scale = factor * overview.downsample
    x, y = ((centres + 0.5) * scale + overview.origin).T
    return pd.DataFrame({"core": range(len(x)), "x": x, "y": y, "radius": radius * scale, "doubtful": False})
