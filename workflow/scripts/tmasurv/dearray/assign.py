"""Each core's position and patient, or the reason why it has none."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist

from tmasurv.dearray.candidates import Candidate
from tmasurv.dearray.decide import Match
from tmasurv.dearray.lines import OFF_MAP

COLOURS = {"assigned": (0, 158, 115), "lost": (0, 114, 178), "uncertain": (213, 94, 0), "unmapped": (110, 110, 110)}

# In pitches.
CLEARLY_ON = 0.2
NEARBY = 0.75  # a stray this near to an empty position may be its core
NEIGHBOUR = 1.5
WIDEST = 0.85  # a larger radius takes in the neighbours


class Verdict(NamedTuple):
    """A core's cell, and why it is not to be used there. A `doubt` leaves the position uncertain."""

    cell: int
    reason: str = ""
    doubt: bool = False


@dataclass(frozen=True)
class Assignment:
    table: pd.DataFrame
    positions: pd.DataFrame  # the map, with each position's x, y, radius, and whether a core is surely `present`
    summary: str


def assign_cores(match: Match, candidate: Candidate, dropped: pd.DataFrame, on_trial: bool = False) -> Assignment:
    """Ask `objection` first. A candidate `on_trial` is shown as if it had no rival."""
    places = candidate.places(match.lattice)
    verdicts = _judge(match, candidate, places, match.disputed & (not on_trial))
    verdicts += [Verdict(OFF_MAP, "dropped in the corrections")] * len(dropped)
    x, y = match.lattice.to_pixels(places).round(1).T
    cores = pd.concat([match.cores, dropped]) if len(dropped) else match.cores
    return tabulate(cores, verdicts, match.positions.assign(x=x, y=y), f"orientation {candidate.orientation}")


def _judge(match: Match, candidate: Candidate, places: np.ndarray, disputed: np.ndarray) -> list[Verdict]:
    lattice, cores, pins = match.lattice, match.cores, match.cores.pin.to_numpy()
    crossings, distance = lattice.locate(match.centres)
    on_lattice = distance <= lattice.tolerance
    cells = np.where(pins != OFF_MAP, pins, np.where(on_lattice, candidate.cells(crossings), OFF_MAP))
    empty = np.setdiff1d(np.flatnonzero(match.positions.kind == "patient"), cells)
    straight = lattice.straighten(match.centres)
    to_empty = cdist(straight, places[empty])
    beside_stray = (cdist(straight, straight[match.trusted & ~on_lattice]) < NEIGHBOUR).any(axis=1)

    def judge(core: int, cell: int) -> Verdict:
        if pins[core] != OFF_MAP:
            return Verdict(cell)
        if cell == OFF_MAP and to_empty[core].min(initial=np.inf) < NEARBY:
            return Verdict(empty[to_empty[core].argmin()], "too far from its position", doubt=True)
        if cell == OFF_MAP:
            return Verdict(OFF_MAP, "outside the map" if on_lattice[core] else "off the lattice")
        if cell in pins:
            return Verdict(OFF_MAP, f"another core is pinned to {match.positions.position[cell]}")
        doubts = {
            "the map fits here in more than one way": disputed[core],
            "shares its position with another core": (cells == cell).sum() > 1,
            "out of place, and so is a neighbour": beside_stray[core] and distance[core] > CLEARLY_ON,
            "wide enough to hold a neighbour": cores.radius.iloc[core] > WIDEST * lattice.pitch,
            "doubtful core, not clearly on its position": cores.doubtful.iloc[core] and distance[core] > CLEARLY_ON,
        }
        return next((Verdict(cell, doubt, True) for doubt, holds in doubts.items() if holds), Verdict(cell))

    return [judge(core, cell) for core, cell in enumerate(cells)]


def tabulate(cores: pd.DataFrame, verdicts: list[Verdict], positions: pd.DataFrame, summary: str) -> Assignment:
    """One row for each core, and one for each patient or control position that has none, in the map's order."""
    found = cores[["core", "x", "y", "radius"]].reset_index(drop=True).join(pd.DataFrame(verdicts))
    lost = positions[positions.kind.isin(["patient", "control"]) & ~positions.index.isin(found.cell)]
    radius = cores.radius.median()
    lost = lost[["x", "y"]].assign(cell=lost.index, radius=radius, reason="no core found", doubt=False)
    rows = pd.concat([found, lost] if len(lost) else [found], ignore_index=True)
    rows = rows.join(positions[["position", "patient", "label", "kind"]], on="cell")

    not_a_patient = rows.kind.map({"blank": "tissue where the map is blank", "unknown": "the map gives no ID here"})
    not_a_patient = not_a_patient.astype(object).mask(rows.kind == "control", "control " + rows.label.astype(str))
    rows["reason"] = not_a_patient.where(not_a_patient.notna(), rows.reason).mask(rows.core.isna(), rows.reason)
    rows["status"] = np.select(
        [rows.core.isna(), rows.kind != "patient", rows.doubt], ["lost", "unmapped", "uncertain"], "assigned"
    )
    rows = rows.assign(core=rows.core.astype("Int64"), loose=rows.cell == OFF_MAP).sort_values(
        ["loose", "cell", "core"]
    )

    positions = positions.assign(radius=radius, present=False)
    sure = found[(found.cell != OFF_MAP) & ~found.doubt].set_index("cell").assign(present=True)
    positions.update(sure[["x", "y", "radius", "present"]].astype({"x": float, "y": float, "radius": float}))
    columns = ["position", "patient", "x", "y", "status", "core", "reason", "radius"]
    return Assignment(rows[columns].reset_index(drop=True), positions, summary)
