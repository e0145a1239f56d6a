"""How a scan may show its map: mirrored left to right or not, and then turned clockwise."""

import numpy as np

ORIENTATIONS = ("as_drawn", "rot90", "rot180", "rot270", "mirror", "mirror_rot90", "mirror_rot180", "mirror_rot270")


def as_scanned(grid: np.ndarray, orientation: str) -> np.ndarray:
    mirrored, turns = divmod(ORIENTATIONS.index(orientation), 4)
    return np.rot90(np.fliplr(grid) if mirrored else grid, -turns)
