"""A stated core diameter, held against what was found."""

import pandas as pd

from tmasurv.errors import InputError
from tmasurv.slides.reader import Slide

# Tissue shrinks to about three quarters of its punch, and seldom spreads by more than a tenth.
PLAUSIBLE = (0.7, 1.35)


def check_diameter(slide: Slide, cores: pd.DataFrame, stated_um: float) -> str:
    found_um = 2 * cores.radius.median() * slide.mpp
    verdict = f"{slide.path}: the cores are {found_um:.0f} um wide, and detection.core_diameter_um is {stated_um:g}."
    if not PLAUSIBLE[0] <= found_um / stated_um <= PLAUSIBLE[1]:
        raise InputError(
            f"{verdict} Look at the slide's picture in results/detect. If the outlines are right, correct the "
            f"diameter, or the pixel size ({slide.mpp:.4g} um) in the slide sheet's `mpp` column."
        )
    return verdict
