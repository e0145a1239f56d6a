"""Every way in which one piece of the section may have moved, weighed against none having moved.

The evidence is the piece's offset from its neighbours, and whether its cores fill the map better once they are put
back: a core beyond the edge, on a blank or on another core is explained, and an empty place is filled.
"""

from dataclasses import dataclass
from itertools import product

import numpy as np
from scipy.spatial.distance import cdist

from tmasurv.dearray.candidates import CLEAR
from tmasurv.dearray.fit import UNLISTED_COST, Fit
from tmasurv.dearray.lines import OFF_MAP
from tmasurv.dearray.occupancy import worth_gained
from tmasurv.dearray.offsets import TRIAL_SHIFTS, Offsets, Steps, fit_steps, measure_offsets, nearest_lines
from tmasurv.dearray.pieces import Batch, list_pieces

# Lengths are in pitches, and scores are log likelihood ratios.
SHORTEST_MOVE = 0.2  # a piece that is nearer than this to its lines is not put back
TYPICAL_MOVE = 0.5
LENGTH_COST = 2.0  # for each pitch more: short moves are the commoner
USUAL_LONGEST_MOVE = 0.97
LONGER_MOVE_COST = 20.0  # for each pitch beyond that
MOST_LONGER_MOVE_COST = 3.0
REACH = 1.2  # a core further than this from every position, across or down, is a marker
POSITION_FILLED = 12.0  # for a core that had no position of its own, and gets an empty one
ROUGH_PIECE = 0.5  # the share of the offsets' evidence that counts against a move which fills a position
PIN_AGREES = CLEAR
DOUBT = 0.005  # the chance of another position at which a core is uncertain
MOST_SHEAR = 0.1  # radians between the turn of a piece's rows and that of its columns
MOST_STARTS = 4  # moves, each of a different piece, that are handed to the search
SAME_PIECE = 0.6  # share of their cores that two pieces have in common

# A trial is a pair of trial shifts, one across and one down. The first is no shift at all.
ACROSS, DOWN = np.array(list(product(range(len(TRIAL_SHIFTS)), repeat=2))).T


@dataclass(frozen=True)
class Move:
    cores: np.ndarray  # whether each core is in the piece
    shifts: np.ndarray  # (cores, 2): how far each has moved, in pitches
    log_prior: float  # of the piece, and of a move that is within its error of this one

    @property
    def length(self) -> float:
        return float(np.linalg.norm(self.shifts[self.cores].mean(axis=0)))


@dataclass(frozen=True)
class Weighing:
    """Weights are posterior probabilities, on a common scale."""

    cells: np.ndarray  # (cores, trials): where each core belongs, if its piece has moved by that trial
    weights: np.ndarray  # (cores, trials): of all the pieces that hold the core
    unmoved: float  # the weight of no move
    total: float
    moves: list[Move]  # the likeliest that are worth undoing, best first

    def may_have_moved(self, doubt: float = DOUBT) -> np.ndarray:
        """Each core is judged by the pieces that hold it, so that a move elsewhere on the slide hides nothing."""
        elsewhere = self.weights.sum(axis=1, where=self.cells != self.cells[:, :1])
        return elsewhere > doubt * (self.unmoved + self.weights.sum(axis=1))

    def may_differ_from(self, cells: np.ndarray) -> np.ndarray:
        """Whether each core may belong to another cell than this one."""
        differs = self.cells != cells[:, None]
        in_no_piece = self.total - self.weights.sum(axis=1)
        elsewhere = self.weights.sum(axis=1, where=differs) + np.where(differs[:, 0], in_no_piece, 0)
        return elsewhere > DOUBT * self.total


@dataclass(frozen=True)
class _Scored:
    """A batch's moves, as (sweeps, steps, trials)."""

    batch: Batch
    steps: list[Steps]
    scores: np.ndarray
    worth_undoing: np.ndarray


def length_cost(length: np.ndarray | float) -> np.ndarray:
    beyond_usual = np.clip(LONGER_MOVE_COST * (length - USUAL_LONGEST_MOVE), 0, MOST_LONGER_MOVE_COST)
    return LENGTH_COST * (length - TYPICAL_MOVE) + beyond_usual


def within_reach(fit: Fit, centres: np.ndarray) -> np.ndarray:
    """Whether each core is near enough to a filled position to have come from it."""
    places = fit.best.places(fit.lattice)[fit.kinds.ravel() != "blank"]
    return cdist(fit.lattice.straighten(centres), places, "chebyshev").min(axis=1) < REACH


def offsets_of(fit: Fit, centres: np.ndarray, scatter: float) -> tuple[np.ndarray, list[Offsets]]:
    """The cores that are within reach of the map, and their offsets."""
    near = np.flatnonzero(within_reach(fit, centres))
    upright, straight = centres[near] @ fit.lattice.upright, fit.lattice.straighten(centres[near])
    return near, measure_offsets(upright, straight, fit.drawn_lines[0], ~fit.trusted[near], scatter)


def weigh_moves(fit: Fit, centres: np.ndarray) -> Weighing:
    """The cores lie at `centres`, on the lattice and the map of `fit`."""
    lines, grid = fit.drawn_lines
    straight = fit.lattice.straighten(centres)
    columns, rows = (nearest_lines(straight[:, [axis]] - TRIAL_SHIFTS, lines[axis])[0] for axis in (0, 1))
    columns, rows = columns[:, ACROSS], rows[:, DOWN]
    cells = np.where((columns == OFF_MAP) | (rows == OFF_MAP), OFF_MAP, grid[rows, columns])

    near, axes = offsets_of(fit, centres, fit.scatter)
    counted = np.where((fit.trusted | fit.placed)[:, None], cells, OFF_MAP)[near]
    worth = np.where(fit.expected, POSITION_FILLED, 0)
    worth[fit.kinds.ravel() == "unknown"] = POSITION_FILLED - UNLISTED_COST
    pins = fit.cores.pin.to_numpy()[near]
    scored = [_score(batch, axes, counted, worth, pins) for batch in list_pieces(straight[near], lines)]

    top = max(0, *(part.scores.max() for part in scored))
    unmoved = total = float(np.exp(-top))
    weights = np.zeros(cells.shape)
    for part in scored:
        of_pieces = np.exp(part.scores - top)
        total += of_pieces.sum()
        # A core is in the piece that ends with it, and in all the later ones of its sweep.
        np.add.at(weights, near[part.batch.cores], np.cumsum(of_pieces[:, ::-1], axis=1)[:, ::-1])
    return Weighing(cells, weights, unmoved, total, _likeliest_moves(scored, axes, near, len(centres)))


def _score(batch: Batch, axes: list[Offsets], cells: np.ndarray, worth: np.ndarray, pins: np.ndarray) -> _Scored:
    across, down = (fit_steps(axis, batch.cores) for axis in axes)
    length = np.sqrt(across.shift[..., ACROSS] ** 2 + down.shift[..., DOWN] ** 2)
    filled = worth_gained(batch.cores, cells, worth)
    straighter = across.log_ratio[..., ACROSS] + down.log_ratio[..., DOWN]
    # Cores stray further than a normal distribution allows. That must not clear a piece which the map points to.
    straighter[(filled >= POSITION_FILLED - UNLISTED_COST) & (straighter < 0)] *= ROUGH_PIECE
    scores = batch.log_prior[..., None] - length_cost(length) + straighter + filled
    if (pins != OFF_MAP).any():
        agrees = ((cells == pins[:, None]) & (cells != OFF_MAP)).astype(int)
        scores += PIN_AGREES * np.cumsum((agrees - agrees[:, :1])[batch.cores], axis=1)
    empties_a_position = filled <= -POSITION_FILLED / 2
    # A piece turns as a whole. If its rows turn and its columns do not, it is lines that each slid their own way.
    is_sheared = abs(across.turn[..., ACROSS] + down.turn[..., DOWN]) > MOST_SHEAR
    worth_undoing = (length >= SHORTEST_MOVE) & ~empties_a_position & ~is_sheared
    worth_undoing[:, 0] = False  # a single core is no piece
    return _Scored(batch, [across, down], scores, worth_undoing)


def _likeliest_moves(scored: list[_Scored], axes: list[Offsets], near: np.ndarray, core_count: int) -> list[Move]:
    """The best move of each sweep, if it is likelier than none and its piece is unlike those of better moves."""
    bests = []
    for part in scored:
        scores = np.where(part.worth_undoing, part.scores, -np.inf)
        for sweep in np.flatnonzero(scores.max(axis=(1, 2)) > 0):
            step, trial = np.unravel_index(scores[sweep].argmax(), scores[sweep].shape)
            bests.append((scores[sweep, step, trial], part, (sweep, step, trial)))

    moves: list[Move] = []
    for _, part, (sweep, step, trial) in sorted(bests, key=lambda best: -best[0]):
        piece = part.batch.cores[sweep, : step + 1]
        cores = np.isin(np.arange(core_count), near[piece])
        if any((cores & move.cores).sum() > SAME_PIECE * (cores | move.cores).sum() for move in moves):
            continue
        shifts, log_prior = np.zeros((core_count, 2)), part.batch.log_prior[sweep, step]
        for axis, trial_shift in enumerate((ACROSS[trial], DOWN[trial])):
            steps, at = part.steps[axis], (sweep, step, trial_shift)
            shifts[near[piece], axis] = steps.shift[at] + steps.turn[at] * (axes[axis].lever[piece] - steps.pivot[at])
            log_prior += steps.log_prior[at]
        moves.append(Move(cores, shifts, log_prior))
        if len(moves) == MOST_STARTS:
            break
    return moves
