"""The search for what has happened to a section: which pieces have moved, and how.

A reading is one such account. It is judged by putting its pieces back, and fitting the lattice and the map afresh.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product

import numpy as np

from tmasurv.dearray.candidates import CLEAR, Rates
from tmasurv.dearray.fit import Fit
from tmasurv.dearray.lattice import SECTOR_GAP
from tmasurv.dearray.moves import Move, Weighing, length_cost, offsets_of, weigh_moves, within_reach

MOST_MOVES = 4
LONGEST_MOVE = 1.0  # pitches
CLEAR_OF_OTHER_PIECES = 2 * CLEAR  # readings with different pieces have different lattices, and compare less exactly
# A piece that is put back the wrong way can close a gap that the map omits, and is then rewarded for the even spacing.
CLEAR_OF_OTHER_GAPS = 3 * CLEAR
ORIENTATION_LEAD_IF_TORN = 1.6 * CLEAR  # a piece that is put back wrongly may cover a blank or two


@dataclass(frozen=True)
class Reading:
    scanned: Fit  # of the cores as they lie
    moves: list[Move]

    @property
    def is_torn(self) -> bool:
        return any(move.length > self.scanned.lattice.tolerance for move in self.moves)

    @cached_property
    def fit(self) -> Fit:
        """With the moves undone."""
        if not self.moves:
            return self.scanned
        x, y = (self.scanned.centres - sum(self.in_pixels(move) for move in self.moves)).T
        lead = ORIENTATION_LEAD_IF_TORN if self.is_torn else CLEAR
        return replace(self.scanned, cores=self.scanned.cores.assign(x=x, y=y), orientation_lead=lead)

    @cached_property
    def further(self) -> Weighing:
        """Of one more move."""
        return weigh_moves(self.fit, self.fit.centres)

    def in_pixels(self, move: Move) -> np.ndarray:
        return move.shifts @ np.linalg.inv(self.scanned.lattice.upright)

    def score(self, rates: Rates, scatter: float) -> float:
        """The log posterior: how the cores fill the map, how straight they lie, and how likely the moves are."""
        _, axes = offsets_of(self.fit, self.fit.centres, scatter)
        straightness = sum(axis.log_likelihood for axis in axes)
        log_prior = sum(move.log_prior - length_cost(move.length) for move in self.moves)
        return float(self.fit.score_at(rates) + straightness + log_prior)


def plausible_readings(scanned: Fit) -> list[Reading]:
    """The best reading that the search finds, and then those that it does not clearly beat."""
    intact = Reading(scanned, [])
    if not intact.further.moves:
        return [intact]

    likeliest, *other_starts = intact.further.moves
    readings = _follow(intact, likeliest)
    rates = readings[-1].fit.rates
    # The likeliest single move can be a compromise between two real ones. Then it leaves something unexplained.
    if len(readings) > 1 or not _explains_all(readings[0]):
        for start in other_starts:
            readings += _follow(intact, start)
    readings.append(intact)

    scatter = min(reading.fit.scatter for reading in readings)
    scores = [reading.score(rates, scatter) for reading in readings]
    for _ in range(MOST_MOVES):
        leader = readings[np.argmax(scores)]
        new = [other for other in _other_ways(leader) if not any(_same(other, known) for known in readings)]
        readings += new
        scores += [reading.score(rates, scatter) for reading in new]

    best = readings[np.argmax(scores)]
    plausible = [best]
    for reading, score in zip(readings, scores, strict=True):
        if reading is not best and score > max(scores) - _clear_lead(best, reading):
            plausible.append(reading)
    return plausible


def _clear_lead(best: Reading, rival: Reading) -> float:
    """The lead that rules the rival out."""
    if _pieces(rival) != _pieces(best):
        return CLEAR_OF_OTHER_PIECES
    return CLEAR_OF_OTHER_GAPS if _gap_count(rival.fit) > _gap_count(best.fit) else CLEAR


def _gap_count(fit: Fit) -> int:
    lines, _ = fit.drawn_lines
    return sum(int((np.diff(places) > SECTOR_GAP).sum()) for places in lines)


def _follow(intact: Reading, first: Move) -> list[Reading]:
    """Undoes a move, and then the likeliest further one for as long as there is any."""
    readings = [replace(intact, moves=[first])]
    while len(readings) < MOST_MOVES and (further := readings[-1].further.moves):
        readings.append(replace(intact, moves=[*readings[-1].moves, further[0]]))
    return readings


def _explains_all(reading: Reading) -> bool:
    fit = reading.fit
    unplaced = fit.trusted & ~fit.placed & within_reach(fit, fit.centres)
    return not unplaced.any() and not reading.further.may_have_moved().any()


def _other_ways(reading: Reading) -> Iterator[Reading]:
    """A piece a third of a pitch to the left may as well be two thirds to the right, which may favour another fit."""
    for number, move in enumerate(reading.moves):
        for step in product((-1, 0, 1), repeat=2):
            other = replace(move, shifts=np.where(move.cores[:, None], move.shifts + step, 0))
            if any(step) and other.length <= LONGEST_MOVE:
                yield replace(reading, moves=[*reading.moves[:number], other, *reading.moves[number + 1 :]])


def _same(one: Reading, other: Reading) -> bool:
    if len(one.moves) != len(other.moves):
        return False
    return all(np.allclose(a.shifts, b.shifts) for a, b in zip(one.moves, other.moves, strict=True))


def _pieces(reading: Reading) -> set[bytes]:
    return {move.cores.tobytes() for move in reading.moves}
