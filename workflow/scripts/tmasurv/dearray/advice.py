"""What to tell the user when a slide stops: the ways in which the map may fit, and the lines that choose each."""

import csv
import io
from dataclasses import replace

import numpy as np

from tmasurv.dearray.candidates import Candidate
from tmasurv.dearray.decide import FEW, Match, objection
from tmasurv.dearray.lines import OFF_MAP

MOST_CHOICES = 8
CORNERS = np.array([(-1, -1), (1, -1), (-1, 1), (1, 1)])  # as directions


def choices(match: Match) -> list[Candidate]:
    """The plausible candidates that differ in more than a few cores, and a far better one that the sheet rules out."""
    first_of_each = {candidate.orientation: candidate for candidate in reversed(match.fit.plausible)}
    found: list[tuple[Candidate, np.ndarray]] = []
    better = [match.fit.candidates[0]] if match.contradicts_orientation else []
    for candidate in [match.best, *better, *reversed(first_of_each.values()), *match.fit.plausible]:
        cells = candidate.cells(match.fit.crossings)
        if all((cells != other).mean() > FEW for _, other in found):
            found.append((candidate, cells))
    return [candidate for candidate, _ in found]


def _pin_lines(match: Match, candidate: Candidate) -> list[str]:
    """The four corners, which fix the orientation and the sectors' offsets, and a core against each rival left."""
    cells = candidate.cells(match.fit.crossings)
    differing = np.array([other.cells(match.fit.crossings) != cells for other in match.fit.plausible])
    is_rival = differing.mean(axis=1) > FEW
    # The user is not shown the fits that differ in a few cores, so cannot vouch for those.
    usable = (cells != OFF_MAP) & (match.fit.kinds.ravel()[cells] != "blank") & ~differing[~is_rival].any(axis=0)
    if not usable.any():
        return []
    pinned = match.fit.pins != OFF_MAP
    outward = match.fit.crossings @ CORNERS.T
    pinned[np.flatnonzero(usable)[outward[usable].argmax(axis=0)]] = True
    for rival in differing[is_rival] & usable:
        if not (rival & pinned).any():
            pinned[np.flatnonzero(rival)[:1]] = True
    new = pinned & (match.fit.pins == OFF_MAP)
    names, centres = match.positions.position[cells[new]], match.centres[match.fit.evidence][new]
    return [_csv_line("pin", name, round(x), round(y)) for name, (x, y) in zip(names, centres, strict=True)]


def advice(match: Match, options: list[Candidate], corrections: str | None) -> str:
    lines, hidden = [], {candidate.orientation for candidate in options[MOST_CHOICES:]}
    for number, candidate in enumerate(options[:MOST_CHOICES], start=1):
        orientation = candidate.orientation
        state_it = f"  in the slide sheet's `orientation` column, write: {orientation}"
        if match.orientation == "auto" and orientation in hidden:
            lines += [f"If candidate {number} has the right orientation, whatever its offset:", state_it]
            lines.append("  The next run then offers that orientation's offsets.")
            continue
        lines.append(f"If candidate {number} ({orientation}) is right:")
        first_of_its_kind = all(other.orientation != orientation for other in options[: number - 1])
        by_orientation = first_of_its_kind and objection(replace(match, orientation=orientation)) is None
        if by_orientation or match.orientation not in ("auto", orientation):
            lines.append(state_it)
        if by_orientation:
            continue
        if corrections:
            lines.append(f"  add to {corrections} (columns action,position,x,y):")
        else:
            lines.append("  save these lines as a CSV file, and name it in the slide sheet's `corrections` column:")
            lines.append("    action,position,x,y")
        lines += [f"    {line}" for line in _pin_lines(match, candidate)]
    if hidden and match.orientation != "auto":
        lines.append(
            f"{len(options) - MOST_CHOICES} more fits are not shown. If none is right, pin cores that you know."
        )
    return "\n".join(lines)


def _csv_line(*cells: object) -> str:
    line = io.StringIO()
    csv.writer(line).writerow(cells)
    return line.getvalue().strip()
