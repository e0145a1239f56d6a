"""Puts back the pieces of a section that have moved, and finds the cores whose place that leaves in doubt."""

from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from tmasurv.dearray.candidates import CLEAR
from tmasurv.dearray.fit import Fit
from tmasurv.dearray.moves import SHORTEST_MOVE, Move, Weighing, weigh_moves

MOST_MOVES = 4
FEWEST_CORES = 6  # on a slide, for any of them to be out of line with the rest
SMALLEST_PIECE = 3  # cores; fewer may be markers or debris, so they are not assigned on the strength of a move
LONGEST_MOVE = 1.1  # pitches
MOVE_COST = 5.0  # log odds against a piece having moved, where it may as well be in place
DOUBT = 0.005  # the chance of another position at which a core is uncertain


@dataclass(frozen=True)
class Repair:
    """The masks have a value for each core."""

    fit: Fit  # with the pieces put back
    moved: np.ndarray
    in_doubt: np.ndarray  # may belong elsewhere, while the map lies as it does
    contested: np.ndarray  # belongs elsewhere in a plausible fit that puts a piece back another way


@dataclass(frozen=True)
class _Reading:
    """A list of moves, and the fit once they are undone."""

    moves: list[Move]
    fit: Fit

    @property
    def base_score(self) -> float:
        real_moves = sum(move.length >= SHORTEST_MOVE for move in self.moves)
        return self.fit.lattice_score - MOVE_COST * real_moves

    @property
    def score(self) -> float:
        return self.base_score + self.fit.best.score


def repair_section(scanned: Fit) -> Repair:
    moved, in_doubt, contested = (np.zeros(len(scanned.cores), bool) for _ in range(3))
    if scanned.evidence.sum() < FEWEST_CORES:
        return Repair(scanned, moved, in_doubt, contested)

    found = _Reading([], scanned)
    weighing = weigh_moves(scanned, scanned.centres)
    while weighing.best is not None and len(found.moves) < MOST_MOVES:
        found = _undo(scanned, [*found.moves, weighing.best])
        weighing = weigh_moves(found.fit, found.fit.centres)

    readings = [found, *_other_ways(scanned, found)]
    best = max(readings, key=lambda reading: reading.score)
    fit = best.fit
    if best is not found:
        weighing = weigh_moves(fit, fit.centres)

    in_doubt = _chance_of_further_move(weighing) > DOUBT
    for move in best.moves:
        # With all else in place, the move is weighed again, against other ends of its piece and other directions.
        as_scanned = fit.centres + _in_pixels(scanned, move)
        in_doubt |= _chance_of_other_cell(weigh_moves(fit, as_scanned), weighing.cells[:, 0]) > DOUBT
        if move.length >= SHORTEST_MOVE:
            moved |= move.cores
        if move.cores.sum() < SMALLEST_PIECE and move.length > fit.lattice.tolerance:
            in_doubt |= move.cores
    for reading in readings:
        for candidate in reading.fit.plausible:
            if reading is not best and reading.base_score + candidate.score > best.score - CLEAR:
                contested |= candidate.cells(reading.fit.nearest_crossings) != fit.cells
    return Repair(fit, moved, in_doubt, contested)


def _in_pixels(scanned: Fit, move: Move) -> np.ndarray:
    return move.shifts @ np.linalg.inv(scanned.lattice.upright)


def _undo(scanned: Fit, moves: list[Move]) -> _Reading:
    x, y = (scanned.centres - sum(_in_pixels(scanned, move) for move in moves)).T
    return _Reading(moves, replace(scanned, cores=scanned.cores.assign(x=x, y=y)))


def _other_ways(scanned: Fit, found: _Reading) -> list[_Reading]:
    """A piece a third of a pitch to the left may as well be two thirds to the right, which may favour another fit."""
    scanned = replace(scanned, given_rates=found.fit.rates) if found.moves else scanned
    readings = []
    for number, move in enumerate(found.moves):
        for step in product((-1, 0, 1), repeat=2):
            other = Move(move.cores, np.where(move.cores[:, None], move.shifts + step, 0))
            if any(step) and other.length <= LONGEST_MOVE:
                readings.append(_undo(scanned, [*found.moves[:number], other, *found.moves[number + 1 :]]))
    return readings


def _chance_of_further_move(weighing: Weighing) -> np.ndarray:
    """Each core is weighed by the pieces that hold it, so that a move elsewhere on the slide hides nothing."""
    elsewhere = weighing.weights.sum(axis=1, where=weighing.cells != weighing.cells[:, :1])
    return elsewhere / np.maximum(weighing.unmoved + weighing.weights.sum(axis=1), np.finfo(float).tiny)


def _chance_of_other_cell(weighing: Weighing, cells: np.ndarray) -> np.ndarray:
    agreeing = weighing.cells == cells[:, None]
    outside_piece = weighing.total - weighing.weights.sum(axis=1)
    here = weighing.weights.sum(axis=1, where=agreeing) + np.where(agreeing[:, 0], outside_piece, 0)
    return 1 - here / weighing.total
