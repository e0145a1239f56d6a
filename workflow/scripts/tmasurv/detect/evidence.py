"""Which candidates are cores. Blur and colour are judged against the slide's own whole cores."""

import numpy as np
import pandas as pd
from scipy import ndimage
from scipy.spatial import KDTree
from skimage.draw import disk
from skimage.measure import label, regionprops

from tmasurv.detect.discs import OWN, within
from tmasurv.detect.scene import Scene
from tmasurv.detect.tissue import FAINTEST

GREY = 0.12  # chroma over darkness; even a bare counterstain has more
LONGEST = 3.4  # radii: anything longer is not a piece of one core
SMALLEST_PUNCH_UM = 450  # 0.6 mm, shrunk


def choose_cores(scene: Scene, candidates: pd.DataFrame) -> pd.DataFrame:
    """The candidates to keep, with `doubtful`. The less is left of a core, the better it must fit the array."""
    table = candidates.join(_appearance(scene, candidates))
    usual = table[table.whole].median()
    blurred = table.sharpness < 0.5 * usual.sharpness  # dirt on the coverslip is out of focus
    grey = table.colour < min(GREY, 0.5 * usual.colour)  # dust and the rims of bubbles take no stain
    sprawling = table.sprawl > 0.5  # pen strokes, hairs and coverslip edges go on beyond the disc
    near = (table.agreement > 0) & (table.support > 0.5)
    placed = (table.agreement > 0.5) & (table.support > 1)

    whole = table.whole & ~(grey & (blurred | ~placed))
    enough = (
        ((table.fit > 0.85) & (table.agreement > -0.25)) | ((table.fit > 0.4) & near) | ((table.fit > 0.2) & placed)
    )
    partial = ~table.whole & enough & ~blurred & ~grey & ~(sprawling & (table.rim < 0.25))
    plain = (table.whole | ((table.fit > 0.6) & placed)) & (table.radius < 1.5 * scene.radius)
    table["doubtful"] = ~plain | blurred | grey | sprawling
    return table[whole | partial].reset_index(drop=True)


def outline(scene: Scene, cores: pd.DataFrame) -> pd.DataFrame:
    """Widen each disc to cover its tissue. A core with much tissue beyond that may be two, one over the other."""
    points = np.argwhere(scene.solid)
    distance, owner = KDTree(cores[["y", "x"]]).query(points)
    reach = pd.Series(distance / cores.radius.to_numpy()[owner], owner)
    widen = reach[reach < 1.35].groupby(level=0).quantile(0.98).reindex(cores.index, fill_value=1).clip(lower=1)
    spill = reach.between(1.35, 2.2).groupby(level=0).sum().reindex(cores.index, fill_value=0)
    crowded = spill > 0.25 * np.pi * cores.radius**2
    return cores.assign(radius=cores.radius * widen, doubtful=cores.doubtful | crowded)


def is_array(scene: Scene, cores: pd.DataFrame, mpp: float) -> bool:
    """A whole section or a dusty blank holds round things too, but they lie anyhow and are little of its tissue."""
    whole = cores[cores.whole]
    if whole.empty:
        return False
    regular = whole.agreement.median() > 0.5
    if regular and len(whole) >= 8:
        return True
    stained = scene.solid & (scene.chroma > GREY * scene.darkness)
    held = within(cores[["y", "x"]].to_numpy(), OWN * scene.radius, stained.shape)
    mostly_cores = (stained & held).sum() > 0.4 * max(stained.sum(), (scene.solid & held).sum())
    return bool(mostly_cores and (regular or 2 * scene.radius * mpp > SMALLEST_PUNCH_UM))


def _appearance(scene: Scene, candidates: pd.DataFrame) -> pd.DataFrame:
    detail = abs(scene.darkness - ndimage.gaussian_filter(scene.darkness, 0.09 * scene.radius))
    rest = np.ones_like(scene.solid)
    for y, x, radius in candidates.loc[candidates.whole, ["y", "x", "radius"]].to_numpy():
        rest[disk((y, x), OWN * radius, shape=rest.shape)] = False
    # A core that a hair crosses is not itself long.
    sprawl = _long(scene.solid & rest, scene.radius) | (_long((scene.tissue > 0.5) & rest, scene.radius) & ~scene.solid)
    rows = []
    for y, x, radius in candidates[["y", "x", "radius"]].to_numpy():
        disc = disk((y, x), radius, shape=rest.shape)
        weight, darkness = scene.tissue[disc] + 1e-6, scene.darkness[disc]
        darkest = np.quantile(darkness[weight >= weight.max() / 2], 0.9)
        sharpness = np.quantile(detail[disc], 0.97) / max(darkest, FAINTEST)
        colour = np.average(scene.chroma[disc], weights=weight) / max(np.average(darkness, weights=weight), FAINTEST)
        rows.append((sharpness, colour, np.average(sprawl[disc], weights=weight)))
    return pd.DataFrame(rows, columns=["sharpness", "colour", "sprawl"])


def _long(mask: np.ndarray, radius: float) -> np.ndarray:
    parts = label(mask)
    long = [
        part.label
        for part in regionprops(parts)
        if part.area > 3 * radius and part.axis_major_length > LONGEST * radius
    ]
    return np.isin(parts, long)
