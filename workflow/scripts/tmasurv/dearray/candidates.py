"""Every way of laying the map on the lattice, weighed by its likelihood."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tmasurv.dearray.lattice import SECTOR_GAP, Lattice
from tmasurv.dearray.lines import MARKER, OFF_MAP, TISSUE_ON_BLANK, core_score, pair_lines
from tmasurv.inputs.orientations import as_scanned

CLEAR = float(np.log(1000))  # the lead that makes one candidate clearly better than another
PIN = 2.2 * CLEAR  # enough to turn the worst plausible candidate into the only one
LOSS_RANGE = (0.05, 0.45)
UNDRAWN_GAP, GAP_IF_MAP_OMITS_GAPS = 0.001, 0.1  # chances, between any two lines
SURE_LINE = 3  # cores; a line of fewer may be markers
WHOLE_PITCHES = 0.2  # pitches; a gap this near to a whole number may be lost lines
WIDE_GAP = 2.5  # pitches; a gap is likelier than two lost lines side by side


@dataclass(frozen=True)
class Rates:
    """The chances that differ from slide to slide."""

    loss: float  # of any one core
    undrawn_gap: float  # between any two lines


@dataclass(frozen=True)
class Candidate:
    """A cell is a position's number in the map, row by row."""

    orientation: str
    score: float
    grid: np.ndarray  # the cells, as the scan shows them
    lines: tuple[np.ndarray, ...]  # the grid's column for each of the lattice's, and its row; or OFF_MAP

    def cells(self, crossings: np.ndarray) -> np.ndarray:
        column, row = self.lines[0][crossings[:, 0]], self.lines[1][crossings[:, 1]]
        return np.where((column == OFF_MAP) | (row == OFF_MAP), OFF_MAP, self.grid[row, column])

    def line_places(self, lattice: Lattice) -> list[np.ndarray]:
        """Where the grid's columns and its rows should lie, in straight coordinates."""
        return [_fill_in(lattice.lines[axis], self.lines[axis], self.grid.shape[1 - axis]) for axis in (0, 1)]

    def places(self, lattice: Lattice) -> np.ndarray:
        """Where each cell should lie, in straight coordinates."""
        across, down = self.line_places(lattice)
        return np.stack(np.meshgrid(across, down), axis=-1).reshape(-1, 2)[np.argsort(self.grid.ravel())]


def _fill_in(places: np.ndarray, lines: np.ndarray, count: int) -> np.ndarray:
    """Lines that the slide lacks are spread evenly between its own, and a pitch apart beyond them."""
    paired, every = lines != OFF_MAP, np.arange(count)
    return every + np.interp(every, lines[paired], (places - lines)[paired])


def estimate_rates(lattice: Lattice, crossings: np.ndarray, blank: np.ndarray) -> Rates:
    occupied, counts = _occupancy(lattice, crossings)
    undrawn_gap = GAP_IF_MAP_OMITS_GAPS if _omits_gaps(lattice, counts, blank) else UNDRAWN_GAP
    return Rates(_loss_rate(occupied, blank), undrawn_gap)


def _occupancy(lattice: Lattice, crossings: np.ndarray) -> tuple[np.ndarray, list[np.ndarray]]:
    """1 at each (row, column) that has a core, and the number of cores in each column and in each row."""
    occupied = np.zeros((len(lattice.lines[1]), len(lattice.lines[0])))
    occupied[crossings[:, 1], crossings[:, 0]] = 1
    return occupied, [np.maximum(occupied.sum(axis=axis), 1) for axis in (0, 1)]


def weigh_candidates(
    lattice: Lattice,
    crossings: np.ndarray,
    pins: np.ndarray,
    blank: np.ndarray,
    rates: Rates,
    orientations: Sequence[str],
) -> list[Candidate]:
    """Best first: in each orientation, those that its best does not clearly beat.

    `crossings` are the (column, row) of the cores that count as evidence, and `pins` their cells or OFF_MAP.
    An unknown position is not `blank`. It is weighed like a filled one, so it favours no candidate.
    """
    occupied, counts = _occupancy(lattice, crossings)
    loss, undrawn = rates.loss, rates.undrawn_gap
    is_pinned = pins != OFF_MAP

    candidates = []
    for orientation in orientations:
        grid = as_scanned(np.arange(blank.size).reshape(blank.shape), orientation)
        filled = ~blank.ravel()[grid]
        pinned_at = np.unravel_index(np.argsort(grid.ravel())[pins[is_pinned]], grid.shape)[::-1]
        pairings = []
        for axis in (0, 1):
            sizes = filled.sum(axis=axis)
            pinned = np.zeros((len(counts[axis]), len(sizes)))
            np.add.at(pinned, (crossings[is_pinned, axis], pinned_at[axis]), PIN)
            pairings.append(pair_lines(lattice.spaced[axis], counts[axis], sizes, loss, undrawn, pinned))
        (columns, column_scores), (rows, row_scores) = pairings

        # OFF_MAP indexes the added last row and column.
        gain = np.where(filled, core_score(loss), np.log(TISSUE_ON_BLANK))
        gain = np.pad(gain, (0, 1), constant_values=np.log(MARKER))
        by_column = occupied.T @ gain[rows]  # (row pairings, slide columns, map columns)
        scores = by_column[:, np.arange(occupied.shape[1]), columns].sum(axis=2) + row_scores[:, None] + column_scores
        for row, column in np.argwhere(scores > scores.max() - CLEAR):
            candidates.append(Candidate(orientation, scores[row, column], grid, (columns[column], rows[row])))
    return sorted(candidates, key=lambda candidate: -round(candidate.score, 6))


def _loss_rate(occupied: np.ndarray, blank: np.ndarray) -> float:
    """The share of cores lost one by one. Lost lines inflate the first estimate, and markers' lines the second."""
    filled = ~blank[~blank.all(axis=1)][:, ~blank.all(axis=0)]
    return float(np.clip(1 - max(occupied.sum() / filled.sum(), occupied.mean() / filled.mean()), *LOSS_RANGE))


def _omits_gaps(lattice: Lattice, counts: list[np.ndarray], blank: np.ndarray) -> bool:
    """Whether the map draws no separator, while the slide has gaps that lost lines cannot explain.

    Otherwise a gap of whole pitches is taken for lost lines, where the map has lines to spare.
    """
    if blank.all(axis=0).any() or blank.all(axis=1).any():
        return False
    gaps = [np.diff(places[count >= SURE_LINE]) for places, count in zip(lattice.spaced, counts, strict=True)]
    uneven = any(((gap > SECTOR_GAP) & (abs(gap - gap.round()) > WHOLE_PITCHES)).any() for gap in gaps)
    spans = sorted(gap.round().sum() + 1 for gap in gaps)
    wide = any((np.diff(places) > WIDE_GAP).any() for places in lattice.spaced)
    return uneven or wide or bool((np.array(spans) > sorted(blank.shape)).any())
