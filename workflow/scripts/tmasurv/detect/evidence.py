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
LASTING_CHROMA = 0.04  # JPEG turns fainter colours grey, so their absence shows nothing
LONGEST = 3.4  # radii: anything longer is not a piece of one core
SMALLEST_PUNCH_UM = 450  # 0.6 mm, shrunk


def choose_cores(scene: Scene, candidates: pd.DataFrame) -> pd.DataFrame:
    """The candidates to keep, with `doubtful`. The less is left of a core, the better it must fit the array."""
    table = candidates.join(_appearance(scene, candidates))
    usual = table[table.whole].median()
    # Dirt on the coverslip is out of focus, and neither dust nor the rim of a bubble takes stain.
    # Plain stroma is smooth and dull too, so a whole disc is given more room.
    limit = np.where(table.whole, 0.3, 0.5)
    blurred = table.sharpness < limit * usual.sharpness
    grey = (table.colour < np.minimum(GREY, limit * usual.colour)) & (usual.colour * table.darkness > LASTING_CHROMA)
    sprawling = table.sprawl > 0.5  # pen strokes, hairs and coverslip edges go on beyond the disc
    near = (table.agreement > 0) & (table.support > 0.4)
    placed = (table.agreement > 0.5) & (table.support > 1)

    whole = table.whole & ~(grey & (blurred | ~near))
    enough = table.fit > np.select([placed, near], [0.2, 0.4], 0.9)
    partial = ~table.whole & enough & ~blurred & ~grey & (~sprawling | (table.rim > np.where(placed, 0.25, 0.4)))
    faint = table.darkness < 0.5 * limit * usual.darkness
    plain = table.whole | ((table.fit > 0.6) & placed)
    table["doubtful"] = ~plain | faint | blurred | grey | sprawling | (table.radius > 1.5 * scene.radius)
    return table[whole | partial].reset_index(drop=True)


def outline(scene: Scene, cores: pd.DataFrame) -> pd.DataFrame:
    """Widen each disc to cover its tissue. A core that overlaps another, or much loose tissue, may be two."""
    points = np.argwhere(scene.solid & (scene.darkness > 0.3 * cores.darkness.median()))
    tree = KDTree(cores[["y", "x"]])
    distance, owner = tree.query(points)
    reach = pd.Series(distance / cores.radius.to_numpy()[owner], owner)
    widen = reach[reach < 1.35].groupby(level=0).quantile(0.98).reindex(cores.index, fill_value=1).clip(lower=1)
    spill = reach.between(1.35, 2.2).groupby(level=0).sum().reindex(cores.index, fill_value=0)
    gap = tree.query(cores[["y", "x"]], [2])[0][:, 0]
    crowded = (spill > 0.25 * np.pi * cores.radius**2) | (gap < min(1.8 * scene.radius, 0.85 * np.median(gap)))
    return cores.assign(radius=cores.radius * widen, doubtful=cores.doubtful | crowded)


def is_array(scene: Scene, cores: pd.DataFrame, mpp: float) -> bool:
    """A whole section or a dusty blank holds round things too, but they lie anyhow and are little of its tissue."""
    whole = cores[cores.whole & ~cores.doubtful]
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
    for y, x, radius, whole in candidates[["y", "x", "radius", "whole"]].itertuples(index=False):
        disc = disk((y, x), radius, shape=rest.shape)
        own = rest[disc] | whole  # the edge of a whole neighbour is no evidence
        weight = scene.tissue[disc] * own + 1e-6
        darkness = max(np.average(scene.darkness[disc], weights=weight), FAINTEST)
        darkest = max(np.quantile(scene.darkness[disc][weight >= weight.max() / 2], 0.9), FAINTEST)
        sharpness = np.quantile(detail[disc] * own, 0.97) / darkest
        colour = np.average(scene.chroma[disc], weights=weight) / darkness
        rows.append((darkness, sharpness, colour, np.average(sprawl[disc], weights=weight)))
    return pd.DataFrame(rows, columns=["darkness", "sharpness", "colour", "sprawl"])


def _long(mask: np.ndarray, radius: float) -> np.ndarray:
    parts = label(mask)
    long = [
        part.label
        for part in regionprops(parts)
        if part.area > 3 * radius and part.axis_major_length > LONGEST * radius
    ]
    return np.isin(parts, long)
