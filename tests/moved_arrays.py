"""Arrays in which a piece of the section has slid or turned. Points are x + iy, in pitches, as the map is drawn."""

from dataclasses import replace

import numpy as np

MOVES = (
    "row or column",
    "part of one",
    "neighbouring lines",
    "two lines, each its own way",
    "sector",
    "torn off",
    "turned",
)
SHORTEST, LONGEST = 0.3, 0.95
SECTOR_GAP = 1.25
NO_TRACE = 0.1  # from a position


def block_points(array):
    """Where each cell lies in the block."""
    rows, columns = array.places
    return (columns + 1j * rows[:, None]).ravel()


def moved(array, shifts):
    """Moves one piece: `shifts` has a value for each cell. Its cores note their `shift` and their `piece`."""
    cores = array.cores if "piece" in array.cores else array.cores.assign(piece=0, shift=0j)
    on_map = cores[cores.cell >= 0]
    points = block_points(array)[on_map.cell]
    design = np.column_stack([points.real, points.imag, np.ones(len(points))])
    to_pixels = np.linalg.lstsq(design, on_map[["x", "y"]].to_numpy(), rcond=None)[0][:2]
    shift = np.where(cores.cell >= 0, np.ravel(shifts)[cores.cell], 0).astype(complex)
    dx, dy = (np.column_stack([shift.real, shift.imag]) @ to_pixels).T
    piece = cores.piece.mask(shift != 0, cores.piece.max() + 1)
    return replace(array, cores=cores.assign(x=cores.x + dx, y=cores.y + dy, shift=cores["shift"] + shift, piece=piece))


def slid(array, where, shift):
    """`where` indexes the map's rows and columns."""
    shifts = np.zeros(array.picture.shape, complex)
    shifts[where] = shift
    return moved(array, shifts)


def random_move(array, kind, rng):
    """At least two cores move, and at most half of them."""
    has_core = np.isin(np.arange(array.picture.size), array.cores.cell)
    while True:
        shifts = np.zeros(array.picture.size, complex)
        shifts[has_core] = _random_shifts(block_points(array)[has_core], kind, rng)
        if 2 <= np.count_nonzero(shifts) <= has_core.sum() / 2:
            break
    if kind == "two lines, each its own way":
        first = shifts == shifts[shifts != 0][0]
        return moved(moved(array, np.where(first, shifts, 0)), np.where(first, 0, shifts))
    return moved(array, shifts)


def _random_shifts(points, kind, rng):
    # Rows and columns, and the two ends of each, take turns at being "along x, towards the right".
    frame = 1j ** rng.integers(4)
    points = points / frame
    x, y = points.real.round(6), points.imag.round(6)
    rows, columns = np.unique(y), np.unique(x)
    length = rng.uniform(SHORTEST, LONGEST)
    if kind == "row or column":
        shifts = np.where(y == rng.choice(rows), length, 0)
    elif kind == "part of one":
        shifts = np.where((y == rng.choice(rows)) & (x >= rng.choice(columns[1:])), length * rng.choice([1, 1, -1]), 0)
    elif kind == "neighbouring lines":
        first = rng.integers(len(rows) - 1)
        shifts = np.where(np.isin(y, rows[first : first + rng.integers(2, 5)]), length, 0)
    elif kind == "two lines, each its own way":
        one, other = rng.choice(rows, 2, replace=False)
        shifts = np.select([y == one, y == other], [length, rng.choice([-1, 1]) * rng.uniform(SHORTEST, LONGEST)])
    elif kind == "sector":
        shifts = _sector_shifts(x, y, length, rng)
    else:
        shifts = _tear_shifts(points, length, kind == "turned", rng)
    return shifts * frame


def _sector_shifts(x, y, length, rng):
    """A sector moves in any direction. An array that has no sectors loses a corner, which moves outwards."""
    across, down = (_sector_numbers(values) for values in (x, y))
    if across.any() or down.any():
        core = rng.integers(len(x))
        piece, direction = (across == across[core]) & (down == down[core]), rng.uniform(0, 2 * np.pi)
        if piece.mean() <= 0.5:
            return np.where(piece, length * np.exp(1j * direction), 0)
    piece = (x >= rng.choice(x)) & (y >= rng.choice(y))
    return np.where(piece, length * np.exp(1j * rng.uniform(0, np.pi / 2)), 0)


def _sector_numbers(values):
    lines, line_of = np.unique(values, return_inverse=True)
    return np.cumsum(np.diff(lines, prepend=lines[0]) > SECTOR_GAP)[line_of]


def _tear_shifts(points, length, turns, rng):
    """Beyond a straight tear, the piece moves along the tear or away from it, or swings open about one end of it."""
    outwards = np.exp(1j * rng.choice([0, rng.uniform(0, np.pi / 2)]))
    depth, along = (points / outwards).real.round(6), (points / outwards).imag
    tear = np.quantile(depth, rng.uniform(0.5, 0.95))
    piece = depth > tear
    if not turns or not piece.any():
        return np.where(piece, length * outwards * np.exp(1j * rng.uniform(-np.pi / 2, np.pi / 2)), 0)
    end, sense = (along[piece].min(), -1) if rng.random() < 0.5 else (along[piece].max(), 1)
    arms = np.where(piece, points - (tear + 1j * end) * outwards, 0)
    return arms * (np.exp(1j * sense * length / abs(arms).max()) - 1)


def visible_offsets(array):
    """From the truth alone: for each core, how far the worst core of its piece ended from a free position.

    Those are the filled positions that no unmoved core holds. Within NO_TRACE, the section is as good as an intact
    one that lost other cores. A core that did not move has no value.
    """
    cores, points = array.cores[array.cores.piece > 0], block_points(array)
    free = np.setdiff1d(np.flatnonzero(array.picture != "."), array.cores.cell[array.cores.piece == 0])
    ends = points[cores.cell] + cores["shift"].to_numpy()
    offsets = cores.assign(offset=abs(ends[:, None] - points[free]).min(axis=1))
    return offsets.groupby("piece").offset.transform("max").reindex(array.cores.index)
