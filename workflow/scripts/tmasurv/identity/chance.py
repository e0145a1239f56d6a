"""How much likeness comes by chance, seen by shifting each core's partner (a torus translation test).

The cores of a patch, a stripe or an edge are not independent, and resemble the same part of any slide. Such likeness
stays, or swings widely, when the partners are shifted. A patient's likeness is simply gone.
"""

from itertools import product

import numpy as np

from tmasurv.identity.sums import Sum

REACH = 3  # rows, and columns
MIN_SHIFTS = 8  # fewer say too little about chance
MIN_SHARE = 0.3  # of the pairs, which must still be there, and unrelated, for a shift to count
BAND_Z = 2.0  # likeness that stays along rows, or columns, and so shows bands, as of patients sorted by diagnosis

SHIFTS = np.array([shift for shift in product(range(-REACH, REACH + 1), repeat=2) if any(shift)])
NEAREST = np.abs(SHIFTS).max(axis=1) == 1
ALONG_ROW = SHIFTS[:, 0] == 0
ALONG_COLUMN = SHIFTS[:, 1] == 0


def shifted_cells(grid: np.ndarray, cells: np.ndarray) -> np.ndarray:
    """What `grid` holds at each shift from each cell, as (shifts, cells). Its opposite edges are joined."""
    moved = (cells + SHIFTS[:, None]) % grid.shape
    return grid[moved[..., 0], moved[..., 1]]


def beyond_chance(observed: Sum, pairs: int, shifted: Sum, min_inflation: float = 1.0) -> Sum:
    """`observed`, a sum over this many pairs, less what the `shifted` sums show. Its z is never raised."""
    counts = shifted.variance >= max(MIN_SHARE * pairs, 1)
    if counts.sum() < MIN_SHIFTS:
        return Sum(np.minimum(observed.total, 0), observed.variance)
    # As if each shift had kept all the pairs.
    bias = shifted.total / np.maximum(shifted.variance, 1) * observed.variance
    biases = [0.0, bias[counts].mean()]
    if (counts & NEAREST).any():
        biases.append(bias[counts & NEAREST].mean())
    for along in (counts & ALONG_ROW, counts & ALONG_COLUMN):
        if along.any() and shifted.z[along].mean() >= BAND_Z:
            biases.append(bias[along].mean())
    inflation = max(1.0, min_inflation, shifted.z[counts].var())
    return Sum(observed.total - max(biases), observed.variance * inflation)
