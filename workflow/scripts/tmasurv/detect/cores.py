"""Find the cores of a TMA from its picture alone, with no diameter or grid given."""

import numpy as np
import pandas as pd

from tmasurv.detect.candidates import find_candidates
from tmasurv.detect.discs import shrink, typical_radius
from tmasurv.detect.evidence import choose_cores, is_array, outline
from tmasurv.detect.scene import survey
from tmasurv.errors import InputError
from tmasurv.slides.reader import Overview, Slide

DIAMETERS_UM = (70, 3600)
WORKING_RADIUS = 12  # pixels: every slide is resampled to this, so that no rule depends on its scale
MOST_PIXELS = 3e6  # bounds time and memory when cores are tiny for their slide


def detect_cores(slide: Slide) -> pd.DataFrame:
    # About 2,000 pixels along the slide make a core some tens of pixels wide, on a slide of any size.
    overview = slide.overview(mpp=float(np.clip(max(slide.bounds[2:]) * slide.mpp / 2048, 4, 20)))
    try:
        return find_cores(overview)
    except InputError as error:
        raise InputError(f"{slide.path}: {error}") from None


def find_cores(overview: Overview) -> pd.DataFrame:
    """One row per core, from the top down: core, x, y and radius in level-0 pixels, and doubtful."""
    height, width = overview.scanned.shape
    smallest = max(DIAMETERS_UM[0] / 2 / overview.mpp, max(height, width) / 400, 4)
    largest = min(DIAMETERS_UM[1] / 2 / overview.mpp, 0.6 * min(height, width))
    radius = typical_radius(overview.pixels, smallest, largest)
    if radius is None:
        raise _no_cores(overview)

    factor = max(radius / WORKING_RADIUS, (height * width / MOST_PIXELS) ** 0.5)
    scene = survey(shrink(overview.pixels, factor), radius / factor)
    if scene is None or not (candidates := find_candidates(scene)).whole.any():
        raise _no_cores(overview)
    cores = choose_cores(scene, candidates)
    if cores.empty:
        raise _no_cores(overview)
    cores = outline(scene, cores)
    if not is_array(scene, cores, overview.mpp * factor):
        raise _no_cores(overview)

    cores = cores.sort_values(["y", "x"], ignore_index=True)
    scale = factor * overview.downsample
    cores[["x", "y"]] = (cores[["x", "y"]] - scene.margin + 0.5) * scale + overview.origin
    cores["radius"] *= scale
    return cores[["x", "y", "radius", "doubtful"]].round(1).reset_index(names="core")


def _no_cores(overview: Overview) -> InputError:
    height, width = (side * overview.mpp / 1000 for side in overview.scanned.shape)
    return InputError(
        f"no TMA cores were found. At its pixel size the scan measures {width:.3g} x {height:.3g} mm; if that is "
        "wrong, give the right `mpp` in the slide sheet. If the slide is blank or a whole section, take it out of "
        "the sheet. Images of single cores go in `cohort.cores`."
    )
