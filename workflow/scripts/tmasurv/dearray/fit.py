"""The lattice of a set of centres, and the ways of laying the map on it that remain plausible."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from tmasurv.dearray.candidates import CLEAR, Candidate, Rates, estimate_rates, weigh_candidates
from tmasurv.dearray.lattice import Lattice, fit_lattice
from tmasurv.dearray.lines import MARKER, MARKER_LINE, OFF_MAP
from tmasurv.dearray.offsets import estimate_scatter
from tmasurv.inputs.orientations import ORIENTATIONS

UNLISTED_COST = 1.5  # log odds; a position that the map gives no ID is less often filled than one that it lists
DOUBTFUL_PLACED = 6.0  # log odds; debris seldom lies just on an empty position
WELL_FILLED = 0.5  # share of the cores that the map lists in a line


@dataclass(frozen=True)
class Fit:
    """Cores (x, y, radius, doubtful, and `pin`: a cell or OFF_MAP) beside their map, which has a row for each cell."""

    cores: pd.DataFrame
    positions: pd.DataFrame
    orientation: str
    orientation_lead: float = CLEAR  # by which the best candidate must beat those of other orientations

    @cached_property
    def centres(self) -> np.ndarray:
        return self.cores[["x", "y"]].to_numpy(float)

    @cached_property
    def kinds(self) -> np.ndarray:
        return self.positions.kind.to_numpy().reshape(self.positions.row.nunique(), -1)

    @cached_property
    def blank(self) -> np.ndarray:
        return self.kinds == "blank"

    @cached_property
    def expected(self) -> np.ndarray:
        """Whether the map lists a core in each cell."""
        return np.isin(self.kinds.ravel(), ["patient", "control"])

    @cached_property
    def trusted(self) -> np.ndarray:
        trusted = (~self.cores.doubtful | (self.cores.pin != OFF_MAP)).to_numpy()
        return trusted if trusted.any() else ~trusted

    @cached_property
    def lattice(self) -> Lattice:
        return fit_lattice(self.centres[self.trusted], 2 * self.cores.radius.median())

    @cached_property
    def nearest_crossings(self) -> np.ndarray:
        return self.lattice.locate(self.centres)[0]

    @cached_property
    def distances(self) -> np.ndarray:
        """From each core to its nearest crossing, in pitches."""
        return self.lattice.locate(self.centres)[1]

    @cached_property
    def on_lattice(self) -> np.ndarray:
        return self.distances <= self.lattice.tolerance

    @cached_property
    def evidence(self) -> np.ndarray:
        """The cores that count for and against candidates."""
        return self.trusted & self.on_lattice

    @cached_property
    def crossings(self) -> np.ndarray:
        return self.nearest_crossings[self.evidence]

    @cached_property
    def pins(self) -> np.ndarray:
        return self.cores.pin.to_numpy()[self.evidence]

    @cached_property
    def rates(self) -> Rates:
        return estimate_rates(self.lattice, self.crossings, self.blank)

    @cached_property
    def candidates(self) -> list[Candidate]:
        return weigh_candidates(self.lattice, self.crossings, self.pins, self.blank, self.rates, ORIENTATIONS)

    @cached_property
    def plausible(self) -> list[Candidate]:
        best, *others = (c for c in self.candidates if self.orientation in ("auto", c.orientation))
        leads = [CLEAR if other.orientation == best.orientation else self.orientation_lead for other in others]
        rivals = [other for other, lead in zip(others, leads, strict=True) if other.score > best.score - lead]
        if self.orientation != "auto" and self._pairs_every_line(best):
            rivals = [rival for rival in rivals if not self._is_far_fetched(rival, best)]
        return [best, *rivals]

    @property
    def best(self) -> Candidate:
        return self.plausible[0]

    @cached_property
    def cells(self) -> np.ndarray:
        """The best candidate's cell at each core's nearest crossing."""
        return self.best.cells(self.nearest_crossings)

    @cached_property
    def drawn_lines(self) -> tuple[tuple[np.ndarray, np.ndarray], np.ndarray]:
        """Where the best candidate puts the map's columns and rows, separators aside, and their cells."""
        is_filled = self.kinds.ravel()[self.best.grid] != "blank"
        columns, rows = is_filled.any(axis=0), is_filled.any(axis=1)
        across, down = self.best.line_places(self.lattice)
        return (across[columns], down[rows]), self.best.grid[np.ix_(rows, columns)]

    @cached_property
    def scatter(self) -> float:
        return estimate_scatter(self.lattice.straighten(self.centres[self.trusted]), self.drawn_lines[0])

    @cached_property
    def placed(self) -> np.ndarray:
        """The cores that have a filled position to themselves."""
        cells = np.where(self.on_lattice, self.cells, OFF_MAP)
        is_alone = (cells[:, None] == cells).sum(axis=1) == 1
        return (cells != OFF_MAP) & (self.kinds.ravel()[cells] != "blank") & is_alone

    def score_at(self, rates: Rates) -> float:
        """The best candidate's score, on a scale that other lattices of the same cores share at these rates."""
        best = weigh_candidates(self.lattice, self.crossings, self.pins, self.blank, rates, [self.best.orientation])[0]
        # Candidates are scored against a lattice of nothing but markers, and pass over the cores that are off it.
        lines = sum(len(places) for places in self.lattice.lines)
        strays = self.trusted.sum() - len(np.unique(self.crossings, axis=0))
        passed_over = lines * np.log(MARKER_LINE) + strays * np.log(MARKER_LINE * MARKER)
        doubtful_placed = (self.placed & ~self.trusted).sum()
        return float(best.score + passed_over + DOUBTFUL_PLACED * doubtful_placed - self._unlisted_cost(best))

    def _pairs_every_line(self, candidate: Candidate) -> bool:
        """Whether the slide shows each row and column in which the map lists a core, and no other."""
        for axis, lines in enumerate(candidate.lines):
            listed = np.flatnonzero(self.expected[candidate.grid].any(axis=axis))
            if OFF_MAP in lines or not np.isin(listed, lines).all():
                return False
        return True

    def _unlisted_cost(self, candidate: Candidate) -> float:
        cells = candidate.cells(self.crossings)
        return UNLISTED_COST * (self.kinds.ravel()[cells[cells != OFF_MAP]] == "unknown").sum()

    def _is_far_fetched(self, rival: Candidate, best: Candidate) -> bool:
        """Against a fit that pairs every line, a rival must have lost one line and take another for markers.

        It is ruled out if that other line lies just as the map lists it, or by the cores that it leaves with no ID.
        """
        if rival.score - self._unlisted_cost(rival) <= best.score - self._unlisted_cost(best) - CLEAR:
            return True
        cells = best.cells(self.crossings)
        for axis in (0, 1):
            listed = self.expected[best.grid].sum(axis=axis)
            for line in np.flatnonzero(rival.lines[axis] == OFF_MAP):
                found = self.expected[cells[self.crossings[:, axis] == line]].sum()
                if found > 0 and found >= WELL_FILLED * listed[best.lines[axis][line]]:
                    return True
        return False
