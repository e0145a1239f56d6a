"""The pieces of a section that may have moved as one: lines, parts of lines, bands, sectors, corners and sides.

Pieces come in sweeps. A sweep lists cores in the order in which a tear, drawn across them, would pass them, so its
first k cores are a piece for every k. All the pieces of a sweep are then weighed at once, with running sums.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

import numpy as np

from tmasurv.dearray.lattice import SECTOR_GAP

# The prior chance that one given piece has moved. There are few whole lines and sectors, and many ways to tear.
WHOLE = 2e-3
PART_OF_LINE = 1e-4
TORN_OFF = 1e-5

WIDEST_INNER_BAND = 3  # lines
TEAR_DIRECTIONS = 24
LARGEST_PIECE = 0.8  # share of the cores; over half, since the map may have been laid on the piece that moved
EMPTY_STEP = 1.4  # pitches between two cores of a line that leave room for one to slide
BATCH_PAIRS = 500_000  # pairs of cores in a batch, which bounds the memory
BATCH_SHORTEST = 0.7  # of the batch's longest sweep, which bounds the padding
NO_CORE = -1


@dataclass(frozen=True)
class Sweep:
    cores: np.ndarray
    chance_of_part: float
    chance_of_whole: float


@dataclass(frozen=True)
class Batch:
    """Sweeps of similar length, as (sweeps, steps). The shorter ones end in NO_CORE, at a chance of zero."""

    cores: np.ndarray
    log_prior: np.ndarray


def list_pieces(points: np.ndarray, lines: tuple[np.ndarray, np.ndarray]) -> list[Batch]:
    """`points` are the cores and `lines` the map's columns and rows, all in straight coordinates."""
    line_of = [abs(points[:, [axis]] - lines[axis]).argmin(axis=1) for axis in (0, 1)]
    sector_of_line = [np.cumsum(np.diff(places, prepend=places[0]) > SECTOR_GAP) for places in lines]
    sector_of = [sector_of_line[axis][line_of[axis]] for axis in (0, 1)]

    sweeps = [*_oblique_tears(points), *_sectors(*sector_of)]
    for axis in (0, 1):
        along = points[:, 1 - axis]
        sweeps += _parts_of_lines(line_of[axis], along)
        sweeps += _bands(line_of[axis], sector_of_line[axis], along)
    largest = max(1, int(LARGEST_PIECE * len(points)))
    return list(_batches([_cut_to(sweep, largest) for sweep in sweeps if len(sweep.cores)]))


def _both_ways(members: np.ndarray, along: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    cores = np.flatnonzero(members)
    cores = cores[np.argsort(along[cores])]
    return cores, cores[::-1]


def _parts_of_lines(line_of: np.ndarray, along: np.ndarray) -> Iterator[Sweep]:
    """A run of cores starts at either end of its line, or beside an empty place."""
    for line in np.unique(line_of):
        for cores in _both_ways(line_of == line, along):
            # A core that is alone in its line is no likelier to have moved than any other.
            yield Sweep(cores, PART_OF_LINE, WHOLE / 2 if len(cores) > 1 else PART_OF_LINE)
            for start in np.flatnonzero(abs(np.diff(along[cores])) > EMPTY_STEP) + 1:
                yield Sweep(cores[start:], PART_OF_LINE, PART_OF_LINE)


def _bands(line_of: np.ndarray, sector_of_line: np.ndarray, along: np.ndarray) -> Iterator[Sweep]:
    """Neighbouring lines: a few anywhere, any number from an edge, or those between two sector gaps."""
    count = len(sector_of_line)
    starts_sector = np.diff(sector_of_line, prepend=-1, append=-1) != 0
    for first in range(count):
        for end in range(first + 2, count + 1):
            is_narrow = end - first <= WIDEST_INNER_BAND
            is_outer = first == 0 or end == count
            if is_narrow or is_outer or (starts_sector[first] and starts_sector[end]):
                for cores in _both_ways((line_of >= first) & (line_of < end), along):
                    yield Sweep(cores, TORN_OFF, WHOLE / 2)


def _sectors(across: np.ndarray, down: np.ndarray) -> Iterator[Sweep]:
    for column, row in product(np.unique(across), np.unique(down)):
        yield Sweep(np.flatnonzero((across == column) & (down == row)), TORN_OFF, WHOLE)


def _oblique_tears(points: np.ndarray) -> Iterator[Sweep]:
    for angle in np.linspace(0, 2 * np.pi, TEAR_DIRECTIONS, endpoint=False):
        yield Sweep(np.argsort(points @ [np.cos(angle), np.sin(angle)]), TORN_OFF, TORN_OFF)


def _cut_to(sweep: Sweep, largest: int) -> Sweep:
    if len(sweep.cores) <= largest:
        return sweep
    return Sweep(sweep.cores[:largest], sweep.chance_of_part, sweep.chance_of_part)


def _batches(sweeps: list[Sweep]) -> Iterator[Batch]:
    waiting = sorted(sweeps, key=lambda sweep: -len(sweep.cores))
    while waiting:
        steps = len(waiting[0].cores)
        similar = sum(len(sweep.cores) >= BATCH_SHORTEST * steps for sweep in waiting)
        size = min(similar, max(1, BATCH_PAIRS // steps**2))
        cores, log_prior = np.full((size, steps), NO_CORE), np.full((size, steps), -np.inf)
        for row, sweep in enumerate(waiting[:size]):
            length = len(sweep.cores)
            cores[row, :length] = sweep.cores
            log_prior[row, : length - 1] = np.log(sweep.chance_of_part)
            log_prior[row, length - 1] = np.log(sweep.chance_of_whole)
        yield Batch(cores, log_prior)
        waiting = waiting[size:]
