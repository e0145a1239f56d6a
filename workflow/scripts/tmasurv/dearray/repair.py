"""Puts back the pieces of a section that have moved, and finds the cores whose position that leaves in doubt."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import cdist

from tmasurv.dearray.fit import Fit
from tmasurv.dearray.lines import OFF_MAP
from tmasurv.dearray.moves import Move, weigh_moves
from tmasurv.dearray.readings import Reading, plausible_readings

FEWEST_CORES = 6  # on a slide, for any of them to be out of line with the rest
SMALLEST_PIECE = 3  # cores; fewer may be markers or debris, so they are not assigned on the strength of a move
DRIFT = 3.5  # times the slide's scatter; a core further than this from its place has drifted
LEAST_DRIFT = 0.2  # pitches
BESIDE_TEAR = 2.1  # pitches from a core on the tear's other side
RAGGED_DEPTH = 2  # cores
LEAST_TEAR_TOLERANCE = 0.25  # pitches; the lattice bends towards a core that is on the wrong side of a tear
# The chance of a move that was not put back, at which a core is uncertain. A line that has slid most of a pitch into
# an empty place shows only a small offset, so these are low. A section that has torn once is likelier to have again.
DOUBT_IF_INTACT, DOUBT_IF_TORN = 5e-4, 2e-4


@dataclass(frozen=True)
class Repair:
    """The masks have a value for each core."""

    fit: Fit  # with the pieces put back
    put_back: np.ndarray  # was too far from its position to be assigned where it lay
    in_doubt: np.ndarray  # may belong to a neighbouring position, while the map lies as it does
    contested: np.ndarray  # belongs elsewhere in another plausible reading of the slide


def repair_section(scanned: Fit) -> Repair:
    none = np.zeros(len(scanned.cores), bool)
    if scanned.evidence.sum() < FEWEST_CORES:
        return Repair(scanned, none, none, none)

    best, *rivals = plausible_readings(scanned)
    fit = best.fit
    doubt = DOUBT_IF_TORN if best.is_torn else DOUBT_IF_INTACT
    in_doubt = best.further.may_have_moved(doubt) | _drifted_alone(fit) | _beyond_a_lost_line(fit)
    for move in best.moves:
        in_doubt |= _undecided(best, move)
    for reading in (best, *rivals):
        for move in reading.moves:
            in_doubt |= _either_side_of_tear(reading.fit, move)

    contested = none.copy()
    for rival in rivals:
        for candidate in rival.fit.plausible:
            contested |= rival.fit.on_lattice & (candidate.cells(rival.fit.nearest_crossings) != fit.cells)
    shifts = (scanned.centres - fit.centres) @ fit.lattice.upright
    travelled = np.linalg.norm(shifts - np.median(shifts, axis=0), axis=1)  # most of the section counts as still
    return Repair(fit, travelled > fit.lattice.tolerance, in_doubt, contested)


def _undecided(reading: Reading, move: Move) -> np.ndarray:
    """With all else in place, the move is weighed again, against other ends of its piece and other directions."""
    fit = reading.fit
    weighing = weigh_moves(fit, fit.centres + reading.in_pixels(move))
    undecided = weighing.may_differ_from(reading.further.cells[:, 0])
    if move.cores.sum() < SMALLEST_PIECE and move.length > fit.lattice.tolerance:
        undecided |= move.cores
    return undecided


def _beyond_a_lost_line(fit: Fit) -> np.ndarray:
    """A core or two at the edge, beyond a line that is wholly lost. That line may be theirs, after an undrawn gap."""
    is_filled = fit.kinds.ravel()[fit.best.grid] != "blank"
    in_doubt = np.zeros(len(fit.cores), bool)
    for axis, map_lines in enumerate(fit.best.lines):
        paired = np.flatnonzero(map_lines != OFF_MAP)
        if len(paired) < 2:
            continue
        for outer, inner in (paired[[0, 1]], paired[[-1, -2]]):
            first, last = sorted(map_lines[[outer, inner]])
            cores = fit.on_lattice & (fit.nearest_crossings[:, axis] == outer)
            if cores.sum() < SMALLEST_PIECE and is_filled.any(axis=axis)[first + 1 : last].any():
                in_doubt |= cores
    return in_doubt


def _drifted_alone(fit: Fit) -> np.ndarray:
    """Cores that lie well towards an empty position, which may be their own."""
    drift = max(LEAST_DRIFT, DRIFT * fit.scatter)
    straight = fit.lattice.straighten(fit.centres)
    return (fit.distances > drift) & (_distance_to_empty(fit, straight, fit.on_lattice) < 1 - drift)


def _either_side_of_tear(fit: Fit, move: Move) -> np.ndarray:
    """Tears are ragged. These cores, beside one, would also have a position if it passed on their other side."""
    straight = fit.lattice.straighten(fit.centres)
    apart = cdist(straight, straight)
    beside_tear = ((apart < BESIDE_TEAR) & (move.cores[:, None] != move.cores)).any(axis=1)
    nearest_shift = move.shifts[move.cores][apart[:, move.cores].argmin(axis=1)]
    on_other_side = straight + np.where(move.cores[:, None], nearest_shift, -nearest_shift)
    tolerance = np.maximum(LEAST_TEAR_TOLERANCE, np.hypot(fit.distances, DRIFT * fit.scatter))
    in_doubt = np.zeros(len(straight), bool)
    for _ in range(RAGGED_DEPTH):  # a core in doubt leaves its position to the next
        in_doubt |= beside_tear & (_distance_to_empty(fit, on_other_side, fit.on_lattice & ~in_doubt) < tolerance)
    return in_doubt


def _distance_to_empty(fit: Fit, points: np.ndarray, holders: np.ndarray) -> np.ndarray:
    """From each point, in straight coordinates, to the nearest filled position that none of the `holders` has."""
    empty = np.setdiff1d(np.flatnonzero(fit.kinds != "blank"), fit.cells[holders])
    return cdist(points, fit.best.places(fit.lattice)[empty]).min(axis=1, initial=np.inf)
