"""What to tell the user when a slide stops: the ways in which the map may fit, and the lines that choose each."""

import csv
import io
from dataclasses import dataclass, replace

import numpy as np

from tmasurv.dearray.candidates import Candidate
from tmasurv.dearray.decide import FEW, Match, objection
from tmasurv.dearray.lines import OFF_MAP

MOST_CHOICES = 8


@dataclass(frozen=True)
class Choice:
    candidate: Candidate
    cells: np.ndarray  # of the cores that are evidence
    pins: list[int]  # which of those cores to pin


def choices(match: Match) -> list[Choice]:
    """The plausible candidates that differ in more than a few cores, and any better one that the sheet rules out."""
    first_of_each = {candidate.orientation: candidate for candidate in reversed(match.plausible)}
    found: list[Choice] = []
    for candidate in [match.best, match.candidates[0], *reversed(first_of_each.values()), *match.plausible]:
        cells = candidate.cells(match.crossings)
        if all((cells != choice.cells).mean() > FEW for choice in found):
            found.append(Choice(candidate, cells, _corner_cores(match, cells)))
    return found[:MOST_CHOICES]


def _corner_cores(match: Match, cells: np.ndarray) -> list[int]:
    """Cores in the four corners fix the orientation, and the offset of the sectors on either side of a gap."""
    usable = np.flatnonzero((cells != OFF_MAP) & (match.kinds.ravel()[cells] != "blank"))
    if not len(usable):
        return []
    corners = usable[(match.crossings[usable] @ [[-1, 1, -1, 1], [-1, -1, 1, 1]]).argmax(axis=0)]
    return [core for core in dict.fromkeys(corners.tolist()) if match.pins[core] == OFF_MAP]


def advice(match: Match, options: list[Choice], corrections: str | None) -> str:
    lines = []
    for number, choice in enumerate(options, start=1):
        orientation = choice.candidate.orientation
        lines.append(f"If candidate {number} ({orientation}) is right:")
        first_of_its_kind = all(other.candidate.orientation != orientation for other in options[: number - 1])
        by_orientation = first_of_its_kind and objection(replace(match, orientation=orientation)) is None
        if by_orientation or match.orientation not in ("auto", orientation):
            lines.append(f"  in the slide sheet's `orientation` column, write: {orientation}")
        if by_orientation:
            continue
        if corrections:
            lines.append(f"  add to {corrections} (columns action,position,x,y):")
        else:
            lines.append("  save these lines as a CSV file, and name it in the slide sheet's `corrections` column:")
            lines.append("    action,position,x,y")
        for core in choice.pins:
            x, y = match.centres[match.evidence][core]
            lines.append("    " + _csv_line("pin", match.positions.position[choice.cells[core]], round(x), round(y)))
    return "\n".join(lines)


def _csv_line(*cells: object) -> str:
    line = io.StringIO()
    csv.writer(line).writerow(cells)
    return line.getvalue().strip()
