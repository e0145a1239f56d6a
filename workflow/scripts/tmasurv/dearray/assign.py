"""Each core's position and patient, or the reason why it has none."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist

from tmasurv.dearray.candidates import Candidate
from tmasurv.dearray.decide import Match
from tmasurv.dearray.lines import OFF_MAP
from tmasurv.reasons import Reason, with_wording

COLOURS = {
    "assigned": (0, 158, 115),
    "lost": (0, 114, 178),
    "uncertain": (213, 94, 0),
    "unmapped": (110, 110, 110),
    "dropped": (204, 121, 167),
}
COLUMNS = [
    "position",
    "patient",
    "x",
    "y",
    "status",
    "core",
    "reason",
    "radius",
    "reason_code",
    "reason_detail",
    "put_back",
]
NOT_A_PATIENT = {"blank": Reason.ON_BLANK, "unknown": Reason.NO_ID_IN_MAP, "control": Reason.CONTROL}
BY_THE_USER = (Reason.DROPPED, Reason.NOT_IN_QUPATH_GRID)

# In pitches.
CLEARLY_ON = 0.2
NEARBY = 0.75  # a stray this near to an empty position may be its core
NEIGHBOUR = 1.5
WIDEST = 0.85  # a larger radius takes in the neighbours


class Placement(NamedTuple):
    """A core's cell, and why it is not to be used there. A `doubt` leaves the position uncertain."""

    cell: int
    reason_code: Reason | None = None
    reason_detail: str | None = None
    doubt: bool = False
    put_back: bool = False  # it had slid, and the map decides from where


@dataclass(frozen=True)
class Assignment:
    table: pd.DataFrame  # COLUMNS, and `cell`: the row of `positions`, or OFF_MAP
    positions: pd.DataFrame  # the map, with each position's x, y, radius, and whether a core is surely `present`
    summary: str


def assign_cores(match: Match, candidate: Candidate, dropped: pd.DataFrame, on_trial: bool = False) -> Assignment:
    """Ask `objection` first. A candidate `on_trial` is shown as if it had no rival.

    `dropped` has the cores that the user took out before the fit, each with their `reason_detail`.
    """
    lattice, cores = match.fit.lattice, match.cores
    places = candidate.places(lattice)
    placements = _judge(match, candidate, places, on_trial)
    summary = f"orientation {candidate.orientation}"
    if put_back := sum(placement.put_back for placement in placements):
        summary += f"; {put_back} of the cores had moved"
    if len(dropped):
        placements += _place_dropped(match, candidate, dropped, taken={placement.cell for placement in placements})
        cores = pd.concat([cores, dropped])
    x, y = _carried(lattice.to_pixels(places), match.fit.centres, match.centres).round(1).T
    return tabulate(cores, placements, match.positions.assign(x=x, y=y), summary)


def _carried(points: np.ndarray, before: np.ndarray, after: np.ndarray) -> np.ndarray:
    """The points, each moved as its nearest core is."""
    return points + (after - before)[cdist(points, before).argmin(axis=1)]


def _place_dropped(match: Match, candidate: Candidate, dropped: pd.DataFrame, taken: set[int]) -> list[Placement]:
    """A dropped core keeps the position that it lies on, unless another core has it. Then it was a stray."""
    lattice, centres = match.fit.lattice, dropped[["x", "y"]].to_numpy(float)
    crossings, distance = lattice.locate(_carried(centres, match.centres, match.fit.centres))
    cells = np.where(distance <= lattice.tolerance, candidate.cells(crossings), OFF_MAP)
    placements = []
    for cell, detail in zip(cells, dropped.reason_detail, strict=True):
        placements.append(Placement(OFF_MAP if cell in taken else cell, Reason.DROPPED, detail))
        taken = taken | {cell}
    return placements


def _judge(match: Match, candidate: Candidate, places: np.ndarray, on_trial: bool) -> list[Placement]:
    fit, pins = match.fit, match.cores.pin.to_numpy()
    cells = np.where(fit.on_lattice, candidate.cells(fit.nearest_crossings), OFF_MAP)
    cells = np.where(pins != OFF_MAP, pins, cells)
    empty = np.setdiff1d(np.flatnonzero(match.positions.kind == "patient"), cells)
    to_empty = cdist(fit.lattice.straighten(fit.centres), places[empty])
    doubts = _doubts(match, cells, on_trial)

    def judge(core: int, cell: int) -> Placement:
        if pins[core] != OFF_MAP:
            return Placement(cell)
        if cell == OFF_MAP and to_empty[core].min(initial=np.inf) < NEARBY:
            return Placement(empty[to_empty[core].argmin()], Reason.TOO_FAR, doubt=True)
        if cell == OFF_MAP:
            return Placement(OFF_MAP, Reason.OUTSIDE_MAP if fit.on_lattice[core] else Reason.OFF_LATTICE)
        if cell in pins:
            return Placement(OFF_MAP, Reason.POSITION_PINNED, match.positions.position[cell])
        for reason, holds in doubts.items():
            if holds[core]:
                return Placement(cell, reason, doubt=True)
        return Placement(cell, put_back=bool(match.repair.put_back[core]) and not on_trial)

    return [judge(core, cell) for core, cell in enumerate(cells)]


def _doubts(match: Match, cells: np.ndarray, on_trial: bool) -> dict[Reason, np.ndarray]:
    """For each reason to doubt a core's position, the cores that it holds for. A core is given its first."""
    fit = match.fit
    straight = fit.lattice.straighten(fit.centres)
    off_centre = fit.distances > CLEARLY_ON
    beside_stray = (cdist(straight, straight[fit.trusted & ~fit.on_lattice]) < NEIGHBOUR).any(axis=1)
    doubts = {
        Reason.SEVERAL_FITS: match.disputed,
        Reason.SHARED_POSITION: (cells[:, None] == cells).sum(axis=1) > 1,
        Reason.MAY_HAVE_MOVED: match.repair.in_doubt | match.repair.contested,
        Reason.BESIDE_STRAY: beside_stray & off_centre,
        Reason.TOO_WIDE: match.cores.radius.to_numpy() > WIDEST * fit.lattice.pitch,
        Reason.DOUBTFUL: match.cores.doubtful.to_numpy(bool) & off_centre,
    }
    if on_trial:
        del doubts[Reason.SEVERAL_FITS], doubts[Reason.MAY_HAVE_MOVED]
    return doubts


def tabulate(cores: pd.DataFrame, placements: list[Placement], positions: pd.DataFrame, summary: str) -> Assignment:
    """One row for each core, and one for each patient or control position that has none, in the map's order."""
    found = cores[["core", "x", "y", "radius"]].reset_index(drop=True).join(pd.DataFrame(placements))
    lost = positions[positions.kind.isin(["patient", "control"]) & ~positions.index.isin(found.cell)]
    radius = cores.radius.median()
    lost = lost[["x", "y"]].assign(cell=lost.index, radius=radius, reason_code=Reason.LOST, doubt=False, put_back=False)
    rows = pd.concat([found, lost] if len(lost) else [found], ignore_index=True)
    rows = rows.join(positions[["position", "patient", "label", "kind"]], on="cell")

    by_the_user = rows.reason_code.isin(BY_THE_USER)
    not_a_patient = rows.core.notna() & rows.kind.isin(NOT_A_PATIENT) & ~by_the_user
    rows.loc[not_a_patient, "reason_code"] = rows.kind.map(NOT_A_PATIENT)
    rows.loc[not_a_patient & (rows.kind == "control"), "reason_detail"] = rows.label
    statuses = {
        "lost": rows.core.isna(),
        "dropped": by_the_user,
        "unmapped": rows.kind != "patient",
        "uncertain": rows.doubt,
    }
    rows["status"] = np.select(list(statuses.values()), list(statuses), "assigned")
    rows["put_back"] &= rows.status == "assigned"
    rows = rows.assign(core=rows.core.astype("Int64"), off_map=rows.cell == OFF_MAP)
    rows = with_wording(rows.sort_values(["off_map", "cell", "core"], ignore_index=True))

    positions = positions.assign(radius=radius, present=False)
    placed = found[(found.cell != OFF_MAP) & ~found.doubt].set_index("cell")
    placed["present"] = ~placed.reason_code.isin(BY_THE_USER)
    positions.update(placed[["x", "y", "radius", "present"]].astype({"x": float, "y": float, "radius": float}))
    return Assignment(rows[[*COLUMNS, "cell"]], positions, summary)
