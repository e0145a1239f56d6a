"""Whether one way of laying the map on the slide is good enough, and clearly the best."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product

import numpy as np
import pandas as pd
from scipy.special import bdtrc

from tmasurv.dearray.candidates import CLEAR, Candidate, weigh_candidates
from tmasurv.dearray.lattice import SECTOR_GAP, Lattice, fit_lattice
from tmasurv.dearray.lines import OFF_MAP

FEW = 0.05  # candidates may differ on this share of the cores, or on two; those are then uncertain
PINS_TO_INSIST = 2  # overrule a bad fit
STRAY_ON_BLANK = 0.005
MOST_MARKERS_IN_LINE = 3  # or half a line, if a gap parts them from the array
MOST_LOST_LINES = 2
MOST_OFF_LATTICE = 0.2
FEWEST_KEPT = 1 / 3


@dataclass(frozen=True)
class Match:
    """A slide's cores (x, y, radius, doubtful, and `pin`: a cell or OFF_MAP) beside its map, one row for each cell."""

    cores: pd.DataFrame
    positions: pd.DataFrame
    orientation: str

    @cached_property
    def centres(self) -> np.ndarray:
        return self.cores[["x", "y"]].to_numpy(float)

    @cached_property
    def kinds(self) -> np.ndarray:
        return self.positions.kind.to_numpy().reshape(self.positions.row.nunique(), -1)

    @cached_property
    def trusted(self) -> np.ndarray:
        trusted = (~self.cores.doubtful | (self.cores.pin != OFF_MAP)).to_numpy()
        return trusted if trusted.any() else ~trusted

    @cached_property
    def lattice(self) -> Lattice:
        return fit_lattice(self.centres[self.trusted], 2 * self.cores.radius.median())

    @cached_property
    def evidence(self) -> np.ndarray:
        """The cores that count for and against candidates."""
        return self.trusted & (self.lattice.locate(self.centres)[1] <= self.lattice.tolerance)

    @cached_property
    def crossings(self) -> np.ndarray:
        return self.lattice.locate(self.centres[self.evidence])[0]

    @cached_property
    def pins(self) -> np.ndarray:
        return self.cores.pin.to_numpy()[self.evidence]

    @cached_property
    def candidates(self) -> list[Candidate]:
        return weigh_candidates(self.lattice, self.crossings, self.pins, self.kinds == "blank")

    @cached_property
    def plausible(self) -> list[Candidate]:
        allowed = [c for c in self.candidates if self.orientation in ("auto", c.orientation)]
        return [c for c in allowed if c.score > allowed[0].score - CLEAR]

    @property
    def best(self) -> Candidate:
        return self.plausible[0]

    @cached_property
    def disputed(self) -> np.ndarray:
        """The cores whose position differs among the plausible candidates."""
        crossings = self.lattice.locate(self.centres)[0]
        cells = np.array([candidate.cells(crossings) for candidate in self.plausible])
        return (cells != cells[0]).any(axis=0)


def objection(match: Match) -> str | None:
    """Why the slide must stop, if it must."""
    cells, pinned = match.best.cells(match.crossings), match.pins != OFF_MAP
    agreeing, others = (pinned & (cells == match.pins)).sum(), pinned & (cells != match.pins)
    if others.any() and others.sum() >= agreeing:
        return (
            f"the pins of {', '.join(match.positions.position[match.pins[others]])} contradict the rest of the slide. "
            "Correct them. If those cores have drifted, also pin a larger number of cores that are in place"
        )
    if (taken := others & np.isin(match.pins, cells[~pinned])).any():
        return (
            f"the pins of {', '.join(match.positions.position[match.pins[taken]])} name places where other cores lie. "
            "Correct them. If they are right, pin or drop those other cores too"
        )
    if match.candidates[0].score - match.best.score >= CLEAR:
        better = match.candidates[0].orientation
        return f"the slide contradicts its orientation {match.orientation}: {better} fits far better"
    if agreeing < PINS_TO_INSIST and (fault := _bad_fit(match, cells)):
        return f"the map fits badly: {fault}. Check that it is this block's map, and that it is complete"
    if _has_slipped_sector(match, pinned & (cells == match.pins)):
        return "one sector fits the map better when it is moved by a line. If it has slipped, correct it in QuPath"
    disputed = (match.disputed & match.evidence & (match.cores.pin == OFF_MAP)).sum()
    if disputed > max(2, FEW * len(cells)) or disputed >= len(cells) / 2:
        return f"the map fits in more than one way, which puts {disputed} cores in doubt"
    return None


def _bad_fit(match: Match, cells: np.ndarray) -> str | None:
    kinds, best = match.kinds, match.best
    blank, expected = kinds == "blank", np.isin(kinds, ["patient", "control"])
    on_map = np.unique(cells[cells != OFF_MAP])
    off_lattice = (match.trusted & ~match.evidence).sum()
    if off_lattice > max(3, MOST_OFF_LATTICE * match.trusted.sum()):
        return f"{off_lattice} cores are in no row or column"

    on_blanks = on_map[blank.ravel()[on_map]]
    blanks = blank[~blank.all(axis=1)][:, ~blank.all(axis=0)].sum()  # separators aside
    if len(on_blanks) and bdtrc(len(on_blanks) - 1, blanks, STRAY_ON_BLANK) < np.exp(-CLEAR):
        return f"there is tissue at its blanks {', '.join(match.positions.position[on_blanks[:12]])}"

    for axis, name in enumerate(("column", "row")):
        counts, paired = (
            np.bincount(match.crossings[:, axis], minlength=len(best.lines[axis])),
            best.lines[axis] != OFF_MAP,
        )
        places = match.lattice.spaced[axis]
        apart = abs(places[:, None] - places[paired]).min(axis=1) > SECTOR_GAP
        markers = (counts <= MOST_MARKERS_IN_LINE) | (apart & (counts <= best.grid.shape[axis] / 2))
        if (beyond := counts[~paired & ~markers]).size:
            return f"the slide has a {name} of {beyond.max()} cores that the map lacks"
        lost = np.setdiff1d(np.flatnonzero(expected.ravel()[best.grid].sum(axis=axis) > 2), best.lines[axis])
        if len(lost) > MOST_LOST_LINES:
            return f"the slide lacks {len(lost)} whole {name}s"

    kept = expected.ravel()[on_map].sum()
    if kept < FEWEST_KEPT * expected.sum():
        return f"only {kept} of its {expected.sum()} cores are on the slide"
    return None


def _has_slipped_sector(match: Match, confirmed: np.ndarray) -> bool:
    """Across a gap, a sector that has slipped by over half a pitch joins the wrong lines. Only the map can tell."""
    filled = np.append(match.kinds != "blank", False)  # OFF_MAP indexes the last
    fits = filled[match.best.cells(match.crossings)].astype(int)
    padded = replace(match.best, lines=tuple(np.append(lines, OFF_MAP) for lines in match.best.lines))
    for axis, shift in product((0, 1), (-1, 1)):
        gain = filled[padded.cells(match.crossings + shift * np.array([axis, 1 - axis]))] - fits
        for gap in np.flatnonzero(np.diff(match.lattice.spaced[axis]) > SECTOR_GAP):
            before = match.crossings[:, axis] <= gap
            if any(gain[side].sum() > 0 and not confirmed[side].any() for side in (before, ~before)):
                return True
    return False
