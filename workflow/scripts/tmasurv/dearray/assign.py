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
COLUMNS = ["position", "patient", "x", "y", "status", "core", "reason", "radius", "reason_code", "reason_detail"]
NOT_A_PATIENT = {"blank": Reason.ON_BLANK, "unknown": Reason.NO_ID_IN_MAP, "control": Reason.CONTROL}
BY_THE_USER = (Reason.DROPPED, Reason.NOT_IN_QUPATH_GRID)

# In pitches.
CLEARLY_ON = 0.2
NEARBY = 0.75  # a stray this near to an empty position may be its core
NEIGHBOUR = 1.5
WIDEST = 0.85  # a larger radius takes in the neighbours


class Verdict(NamedTuple):
    """A core's cell, and why it is not to be used there. A `doubt` leaves the position uncertain."""

    cell: int
    reason_code: Reason | None = None
    reason_detail: str | None = None
    doubt: bool = False


@dataclass(frozen=True)
class Assignment:
    table: pd.DataFrame  # COLUMNS, and `cell`: the row of `positions`, or OFF_MAP
    positions: pd.DataFrame  # the map, with each position's x, y, radius, and whether a core is surely `present`
    summary: str


def assign_cores(match: Match, candidate: Candidate, dropped: pd.DataFrame, on_trial: bool = False) -> Assignment:
    """Ask `objection` first. A candidate `on_trial` is shown as if it had no rival.

    `dropped` has the cores that the user took out before the fit, each with their `reason_detail`.
    """
    places = candidate.places(match.fit.lattice)
    verdicts = _judge(match, candidate, places, on_trial)
    if len(dropped):
        verdicts += _place_dropped(match, candidate, dropped, taken={verdict.cell for verdict in verdicts})
    x, y = match.fit.lattice.to_pixels(places).round(1).T
    cores = pd.concat([match.cores, dropped]) if len(dropped) else match.cores
    return tabulate(cores, verdicts, match.positions.assign(x=x, y=y), f"orientation {candidate.orientation}")


def _place_dropped(match: Match, candidate: Candidate, dropped: pd.DataFrame, taken: set[int]) -> list[Verdict]:
    """A dropped core keeps the position that it lies on, unless another core has it. Then it was a stray."""
    crossings, distance = match.fit.lattice.locate(dropped[["x", "y"]].to_numpy())
    cells = np.where(distance <= match.fit.lattice.tolerance, candidate.cells(crossings), OFF_MAP)
    verdicts = []
    for cell, detail in zip(cells, dropped.reason_detail, strict=True):
        verdicts.append(Verdict(OFF_MAP if cell in taken else cell, Reason.DROPPED, detail))
        taken = taken | {cell}
    return verdicts


def _judge(match: Match, candidate: Candidate, places: np.ndarray, on_trial: bool) -> list[Verdict]:
    lattice, cores, pins = match.fit.lattice, match.cores, match.cores.pin.to_numpy()
    crossings, distance = lattice.locate(match.fit.centres)
    on_lattice = distance <= lattice.tolerance
    cells = np.where(pins != OFF_MAP, pins, np.where(on_lattice, candidate.cells(crossings), OFF_MAP))
    empty = np.setdiff1d(np.flatnonzero(match.positions.kind == "patient"), cells)
    straight = lattice.straighten(match.fit.centres)
    to_empty = cdist(straight, places[empty])
    beside_stray = (cdist(straight, straight[match.fit.trusted & ~on_lattice]) < NEIGHBOUR).any(axis=1)

    disputed, may_have_moved = match.disputed, match.repair.in_doubt | match.repair.contested
    if on_trial:
        disputed = may_have_moved = np.zeros(len(cores), bool)

    def judge(core: int, cell: int) -> Verdict:
        if pins[core] != OFF_MAP:
            return Verdict(cell)
        if cell == OFF_MAP and to_empty[core].min(initial=np.inf) < NEARBY:
            return Verdict(empty[to_empty[core].argmin()], Reason.TOO_FAR, doubt=True)
        if cell == OFF_MAP:
            return Verdict(OFF_MAP, Reason.OUTSIDE_MAP if on_lattice[core] else Reason.OFF_LATTICE)
        if cell in pins:
            return Verdict(OFF_MAP, Reason.POSITION_PINNED, match.positions.position[cell])
        doubts = {
            Reason.SEVERAL_FITS: disputed[core],
            Reason.SHARED_POSITION: (cells == cell).sum() > 1,
            Reason.MAY_HAVE_MOVED: may_have_moved[core],
            Reason.BESIDE_STRAY: beside_stray[core] and distance[core] > CLEARLY_ON,
            Reason.TOO_WIDE: cores.radius.iloc[core] > WIDEST * lattice.pitch,
            Reason.DOUBTFUL: cores.doubtful.iloc[core] and distance[core] > CLEARLY_ON,
        }
        for reason, holds in doubts.items():
            if holds:
                return Verdict(cell, reason, doubt=True)
        return Verdict(cell)

    return [judge(core, cell) for core, cell in enumerate(cells)]


def tabulate(cores: pd.DataFrame, verdicts: list[Verdict], positions: pd.DataFrame, summary: str) -> Assignment:
    """One row for each core, and one for each patient or control position that has none, in the map's order."""
    found = cores[["core", "x", "y", "radius"]].reset_index(drop=True).join(pd.DataFrame(verdicts))
    lost = positions[positions.kind.isin(["patient", "control"]) & ~positions.index.isin(found.cell)]
    radius = cores.radius.median()
    lost = lost[["x", "y"]].assign(cell=lost.index, radius=radius, reason_code=Reason.LOST, doubt=False)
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
    rows = rows.assign(core=rows.core.astype("Int64"), off_map=rows.cell == OFF_MAP)
    rows = with_wording(rows.sort_values(["off_map", "cell", "core"], ignore_index=True))

    positions = positions.assign(radius=radius, present=False)
    placed = found[(found.cell != OFF_MAP) & ~found.doubt].set_index("cell")
    placed["present"] = ~placed.reason_code.isin(BY_THE_USER)
    positions.update(placed[["x", "y", "radius", "present"]].astype({"x": float, "y": float, "radius": float}))
    return Assignment(rows[[*COLUMNS, "cell"]], positions, summary)
