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

# The least sharpness and colour, as shares of those of the slide's whole cores.
LEAST_OF_WHOLE = 0.3
LEAST_OF_PARTIAL = 0.5
FAINT = 0.5  # of that share, for darkness
# A candidate's place in the array: agreement with its neighbours' lattice runs from -1 to 1, and support counts them.
ON_LATTICE = 0.5
SUPPORT_WHEN_NEAR = 0.4
SUPPORT_WHEN_PLACED = 1.0
# How well a partial core must fit a disc: near 2 for a perfect core, and 1 for half of one.
FIT_WHEN_PLACED = 0.2
FIT_WHEN_NEAR = 0.4
FIT_WHEN_ALONE = 0.9
FIT_BEYOND_DOUBT = 0.6
SPRAWLING = 0.5  # share of its tissue that belongs to something long
# How much of a rim a sprawling candidate must show.
RIM_WHEN_PLACED = 0.25
RIM_OTHERWISE = 0.4
OVERSIZED = 1.5  # usual radii

OUTLINE_DARKNESS = 0.3  # of the median core's
OWN_REACH = 1.35  # radii, within which tissue widens a disc
LOOSE_REACH = 2.2  # radii, within which further tissue is loose beside it
COVERED = 0.98  # of that own tissue
MUCH_LOOSE = 0.25  # of the disc's area
OVERLAPPING = 1.8  # usual radii between two centres
CLOSE = 0.85  # of the usual distance to the next core

ENOUGH_FOR_AN_ARRAY = 8  # whole cores on a lattice
MOSTLY_CORES = 0.4  # of the stained area
FINE_DETAIL = 0.09  # radii


def choose_cores(scene: Scene, candidates: pd.DataFrame) -> pd.DataFrame:
    """The candidates to keep, with `doubtful`. The less is left of a core, the better it must fit the array."""
    table = candidates.join(_appearance(scene, candidates))
    usual = table[table.whole].median()
    # Dirt on the coverslip is out of focus, and neither dust nor the rim of a bubble takes stain.
    # Plain stroma is smooth and dull too, so a whole disc is given more room.
    limit = np.where(table.whole, LEAST_OF_WHOLE, LEAST_OF_PARTIAL)
    blurred = table.sharpness < limit * usual.sharpness
    grey = (table.colour < np.minimum(GREY, limit * usual.colour)) & (usual.colour * table.darkness > LASTING_CHROMA)
    sprawling = table.sprawl > SPRAWLING  # pen strokes, hairs and coverslip edges go on beyond the disc
    near = (table.agreement > 0) & (table.support > SUPPORT_WHEN_NEAR)
    placed = (table.agreement > ON_LATTICE) & (table.support > SUPPORT_WHEN_PLACED)

    whole = table.whole & ~(grey & (blurred | ~near))
    enough = table.fit > np.select([placed, near], [FIT_WHEN_PLACED, FIT_WHEN_NEAR], FIT_WHEN_ALONE)
    rimmed = table.rim > np.where(placed, RIM_WHEN_PLACED, RIM_OTHERWISE)
    partial = ~table.whole & enough & ~blurred & ~grey & (~sprawling | rimmed)
    faint = table.darkness < FAINT * limit * usual.darkness
    plain = table.whole | ((table.fit > FIT_BEYOND_DOUBT) & placed)
    table["doubtful"] = ~plain | faint | blurred | grey | sprawling | (table.radius > OVERSIZED * scene.radius)
    return table[whole | partial].reset_index(drop=True)


def outline(scene: Scene, cores: pd.DataFrame) -> pd.DataFrame:
    """Widen each disc to cover its tissue. A core that overlaps another, or much loose tissue, may be two."""
    points = np.argwhere(scene.solid & (scene.darkness > OUTLINE_DARKNESS * cores.darkness.median()))
    tree = KDTree(cores[["y", "x"]])
    distance, owner = tree.query(points)
    reach = pd.Series(distance / cores.radius.to_numpy()[owner], owner)
    widen = reach[reach < OWN_REACH].groupby(level=0).quantile(COVERED).reindex(cores.index, fill_value=1).clip(lower=1)
    spill = reach.between(OWN_REACH, LOOSE_REACH).groupby(level=0).sum().reindex(cores.index, fill_value=0)
    gap = tree.query(cores[["y", "x"]], [2])[0][:, 0]
    crowded = (spill > MUCH_LOOSE * np.pi * cores.radius**2) | (
        gap < min(OVERLAPPING * scene.radius, CLOSE * np.median(gap))
    )
    return cores.assign(radius=cores.radius * widen, doubtful=cores.doubtful | crowded)


def is_array(scene: Scene, cores: pd.DataFrame, mpp: float) -> bool:
    """A whole section or a dusty blank holds round things too, but they lie anyhow and are little of its tissue."""
    whole = cores[cores.whole & ~cores.doubtful]
    if whole.empty:
        return False
    regular = whole.agreement.median() > ON_LATTICE
    if regular and len(whole) >= ENOUGH_FOR_AN_ARRAY:
        return True
    stained = scene.solid & (scene.chroma > GREY * scene.darkness)
    held = within(cores[["y", "x"]].to_numpy(), OWN * scene.radius, stained.shape)
    mostly_cores = (stained & held).sum() > MOSTLY_CORES * max(stained.sum(), (scene.solid & held).sum())
    return bool(mostly_cores and (regular or 2 * scene.radius * mpp > SMALLEST_PUNCH_UM))


def _appearance(scene: Scene, candidates: pd.DataFrame) -> pd.DataFrame:
    detail = abs(scene.darkness - ndimage.gaussian_filter(scene.darkness, FINE_DETAIL * scene.radius))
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
