"""Every place where a core may lie."""

import numpy as np
import pandas as pd
from skimage.draw import disk
from skimage.measure import label, regionprops

from tmasurv.detect.discs import CLOSEST, OWN, cover, peaks, rim, whole_discs
from tmasurv.detect.lattice import fit_spacing
from tmasurv.detect.scene import Scene

PARTIAL_FITS = (0.7, 0.35, 0.2)
LARGE = (1.2, 3.5)  # radii of a marker or control made with a wider punch


def find_candidates(scene: Scene) -> pd.DataFrame:
    """Whole discs, then ever poorer ones, each fitted to the tissue that better ones leave: no piece counts twice.

    Columns: y, x and radius in the scene's pixels; whole; rim; fit, which is cover plus rim, less what this
    slide's dust would score; and the lattice's agreement and support.
    """
    radius, shape = scene.radius, scene.tissue.shape
    left, free = scene.tissue.copy(), np.ones(shape, bool)
    rows = []

    def take(y: int, x: int, size: float, whole: bool, edge: float, fit: float) -> None:
        rows.append((y, x, size, whole, edge, fit))
        left[disk((y, x), OWN * size, shape=shape)] = 0
        free[disk((y, x), size + (CLOSEST - 1) * radius, shape=shape)] = False

    for y, x, size in _large_discs(scene):
        take(y, x, size, True, 1, 2)
    whole = whole_discs(left, radius)
    for y, x in whole:
        take(y, x, radius, True, 1, 2)

    lattice = fit_spacing(whole, radius, shape)
    between = free & (lattice.support > 0.5)
    dust = float(np.quantile(cover(left, radius)[between], 0.3)) if between.any() else 0
    for least in PARTIAL_FITS:
        edge = rim(left, radius)
        fit = cover(left, radius) + edge
        # A piece fits many discs equally well. The neighbours then say where its core was.
        for y, x in peaks(fit * (1 + 0.2 * lattice.agreement) * free, CLOSEST * radius, least):
            take(y, x, radius, False, edge[y, x], fit[y, x] - 2 * dust)

    table = pd.DataFrame(rows, columns=["y", "x", "radius", "whole", "rim", "fit"])
    at = table.y.to_numpy(int), table.x.to_numpy(int)
    return table.assign(agreement=lattice.agreement[at], support=lattice.support[at])


def _large_discs(scene: Scene) -> list[tuple[int, int, float]]:
    """Round things wider than the slide's cores, which would otherwise be tiled with several."""
    found = []
    for part in regionprops(label(scene.solid)):
        if LARGE[0] < part.equivalent_diameter_area / 2 / scene.radius < LARGE[1]:
            reach = np.hypot(*(part.coords - part.centroid).T).max()
            # Three or four touching cores fill less than three quarters of their circle.
            if part.area > 0.78 * np.pi * reach**2:
                found.append((round(part.centroid[0]), round(part.centroid[1]), float(reach)))
    return found
