"""Whether one way of laying the map on the slide is good enough, and clearly the best."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.special import bdtrc

from tmasurv.dearray.candidates import CLEAR, Candidate
from tmasurv.dearray.fit import Fit
from tmasurv.dearray.lattice import SECTOR_GAP
from tmasurv.dearray.lines import OFF_MAP
from tmasurv.dearray.repair import Repair, repair_section

FEW = 0.1  # candidates may differ on this share of the cores; those are then uncertain
ALWAYS_FEW = 2  # cores
PINS_TO_INSIST = 2  # overrule a bad fit
STRAY_ON_BLANK = 0.005  # the chance of tissue on any one blank of the right map
MOST_BLANKS_NAMED = 12
MOST_MARKERS_IN_LINE = 3  # or half a line, if a gap parts them from the array
MOST_LOST_LINES = 2
SHORT_LINE = 2  # cores; so short a line is easily lost, and is not counted
MOST_OFF_LATTICE = 0.2  # share of the cores
ALWAYS_ALLOWED_OFF_LATTICE = 3  # cores
FEWEST_KEPT = 1 / 3  # share of the map's cores
MOST_CONTESTED = 0.6  # share of the cores; with more in doubt, it is the map's place and not a piece's


@dataclass(frozen=True)
class Match:
    """A slide's cores (x, y, radius, doubtful, and `pin`: a cell or OFF_MAP) beside its map, one row for each cell."""

    cores: pd.DataFrame
    positions: pd.DataFrame
    orientation: str

    @property
    def centres(self) -> np.ndarray:
        """As they lie on the slide."""
        return self.cores[["x", "y"]].to_numpy(float)

    @cached_property
    def repair(self) -> Repair:
        return repair_section(Fit(self.cores, self.positions, self.orientation))

    @property
    def fit(self) -> Fit:
        """Its centres are the cores' once the pieces that have moved are put back."""
        return self.repair.fit

    @property
    def best(self) -> Candidate:
        return self.fit.best

    @cached_property
    def disputed(self) -> np.ndarray:
        """The cores whose position differs among the plausible candidates."""
        cells = np.array([candidate.cells(self.fit.nearest_crossings) for candidate in self.fit.plausible])
        return (cells != self.fit.cells).any(axis=0)

    @property
    def contradicts_orientation(self) -> bool:
        return bool(self.fit.candidates[0].score - self.best.score >= CLEAR)


def objection(match: Match) -> str | None:
    """Why the slide must stop, if it must."""
    fit, names = match.fit, match.positions.position
    cells, pinned = fit.cells[fit.evidence], fit.pins != OFF_MAP
    agreeing, others = (pinned & (cells == fit.pins)).sum(), pinned & (cells != fit.pins)
    if others.any() and others.sum() >= agreeing:
        return (
            f"the pins of {', '.join(names[fit.pins[others]])} contradict the rest of the slide. "
            "Correct them. If those cores have drifted, also pin a larger number of cores that are in place"
        )
    if (taken := others & np.isin(fit.pins, cells[~pinned])).any():
        return (
            f"the pins of {', '.join(names[fit.pins[taken]])} name places where other cores lie. "
            "Correct them. If they are right, pin or drop those other cores too"
        )
    if match.contradicts_orientation:
        better = fit.candidates[0].orientation
        return f"the slide contradicts its orientation {match.orientation}: {better} fits far better"
    if agreeing < PINS_TO_INSIST and (fault := _bad_fit(fit, cells)):
        return f"the map fits badly: {fault}. Check that it is this block's map, and that it is complete"

    unpinned = fit.evidence & (match.cores.pin == OFF_MAP).to_numpy()
    disputed = (match.disputed & unpinned).sum()
    if disputed > max(ALWAYS_FEW, FEW * len(cells)) or disputed >= len(cells) / 2:
        return f"the map fits in more than one way, which puts {disputed} cores in doubt"
    contested = (match.repair.contested & unpinned).sum()
    if contested > MOST_CONTESTED * len(cells):
        return f"part of the section has moved, and can be put back in ways that put {contested} cores in doubt"
    return None


def _bad_fit(fit: Fit, cells: np.ndarray) -> str | None:
    off_lattice = (fit.trusted & ~fit.evidence).sum()
    if off_lattice > max(ALWAYS_ALLOWED_OFF_LATTICE, MOST_OFF_LATTICE * fit.trusted.sum()):
        return f"{off_lattice} cores are in no row or column"

    blank, on_map = fit.blank, np.unique(cells[cells != OFF_MAP])
    on_blanks = on_map[blank.ravel()[on_map]]
    blanks = blank[~blank.all(axis=1)][:, ~blank.all(axis=0)].sum()  # separators aside
    if len(on_blanks) and bdtrc(len(on_blanks) - 1, blanks, STRAY_ON_BLANK) < np.exp(-CLEAR):
        return f"there is tissue at its blanks {', '.join(fit.positions.position[on_blanks[:MOST_BLANKS_NAMED]])}"

    for axis, name in enumerate(("column", "row")):
        if fault := _unpaired_lines(fit, axis, name):
            return fault

    kept = fit.expected[on_map].sum()
    if kept < FEWEST_KEPT * fit.expected.sum():
        return f"only {kept} of its {fit.expected.sum()} cores are on the slide"
    return None


def _unpaired_lines(fit: Fit, axis: int, name: str) -> str | None:
    """A line of the slide that is too full to be markers, or too many lines of the map that the slide lacks."""
    lines, places = fit.best.lines[axis], fit.lattice.spaced[axis]
    counts = np.bincount(fit.crossings[:, axis], minlength=len(lines))
    paired = lines != OFF_MAP
    apart = abs(places[:, None] - places[paired]).min(axis=1) > SECTOR_GAP
    markers = (counts <= MOST_MARKERS_IN_LINE) | (apart & (counts <= fit.best.grid.shape[axis] / 2))
    if (beyond := counts[~paired & ~markers]).size:
        return f"the slide has a {name} of {beyond.max()} cores that the map lacks"
    listed = fit.expected[fit.best.grid].sum(axis=axis)
    lost = np.setdiff1d(np.flatnonzero(listed > SHORT_LINE), lines)
    if len(lost) > MOST_LOST_LINES:
        return f"the slide lacks {len(lost)} whole {name}s"
    return None
