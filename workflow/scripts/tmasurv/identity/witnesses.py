"""Evidence from other sections: does each core resemble its donor's tissue there?"""

import numpy as np
from scipy.sparse import csr_array

from tmasurv.identity import chance
from tmasurv.identity.arrangement import NONE, Arrangement
from tmasurv.identity.sums import Sum
from tmasurv.identity.vectors import ROUNDING, unit_length

MAX_LIKENESS = 3.5  # standard deviations, so that no one core can outweigh the rest


def _sums(groups: np.ndarray, vectors: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """The sum of the vectors in each of the wanted groups."""
    size = max(groups.max(initial=0), wanted.max(initial=0)) + 1
    membership = csr_array((np.ones(len(groups), np.float32), (groups, np.arange(len(groups)))), (size, len(groups)))
    return membership[wanted] @ vectors


def expected_tissue(study: Arrangement, witnesses: np.ndarray, places: np.ndarray) -> np.ndarray:
    """For each place, a unit vector of what the witnesses show of its donor, or zeros if they show nothing.

    `witnesses` marks sections. The same punch is the best witness, and weighs as much as all the donor's cores.
    """
    cores = study.place_core[places]
    rows = np.flatnonzero(witnesses[study.section] & (study.donor != NONE))
    rows = rows[np.isin(study.donor[rows], study.donor[cores])]
    vectors = study.vectors[rows]
    of_donor = _sums(study.donor[rows], vectors, np.maximum(study.donor[cores], 0))
    of_punch = _sums(study.punch[rows], vectors, study.punch[cores])
    expected = unit_length(unit_length(of_donor) + unit_length(of_punch))
    expected[study.donor[cores] == NONE] = 0
    return expected


class Witnesses:
    def __init__(self, study: Arrangement, vectors: np.ndarray, stated: np.ndarray, expected: np.ndarray) -> None:
        """`stated` is each core's place, as the map was laid, and `expected` the tissue of every place."""
        self.study, self.stated = study, stated
        self.stated_donors = study.donors_at(stated)
        known = expected.any(axis=1)
        cosines = vectors @ expected.T
        # Each map has its own scale, since some stains are more alike than others.
        squares = np.bincount(study.place_map, np.square(cosines).mean(axis=0))
        spread = np.sqrt(squares / np.maximum(np.bincount(study.place_map, known), 1))
        cosines /= np.maximum(spread, ROUNDING).astype(np.float32)[study.place_map]
        # One more column, of zeros, is what the place NONE picks.
        self.likeness = np.pad(cosines.clip(-MAX_LIKENESS, MAX_LIKENESS), ((0, 0), (0, 1)))
        self.known = np.append(known, False)

    def _sum(self, places: np.ndarray, counted: np.ndarray) -> Sum:
        likeness = self.likeness[np.arange(len(self.stated)), places]
        counted = counted & self.known[places]
        return Sum(np.where(counted, likeness, 0).sum(axis=-1), counted.sum(axis=-1))

    def changes(self, places: np.ndarray) -> tuple[Sum, Sum]:
        """For each rival: the likeness of the cores that change donor, to their new donors and to their stated ones."""
        changed = self.study.donors_at(places) != self.stated_donors
        return self._sum(places, changed), self._sum(self.stated, changed)

    def as_stated(self) -> Sum:
        return self.beyond_chance(self.stated, self.stated_donors != NONE)

    def by_core(self, places: np.ndarray) -> Sum:
        return Sum(self.likeness[np.arange(len(places)), places], self.known[places].astype(int))

    def beyond_chance(self, places: np.ndarray, counted: np.ndarray) -> Sum:
        """The counted cores' likeness under one assignment, allowing for cores that are not independent."""
        counted = counted & self.known[places]
        observed = self._sum(places, counted)
        if not counted.any():
            return observed
        grid = self.study.maps[self.study.place_map[places[counted][0]]].grid
        cell_of_place = np.zeros((len(self.known), 2), int)
        cell_of_place[grid[grid != NONE]] = np.argwhere(grid != NONE)
        shifted = chance.shifted_cells(grid, cell_of_place[places])
        donors = self.study.donors_at(shifted)
        unrelated = (donors != self.study.donors_at(places)) & (donors != self.stated_donors)
        inflation = self._replicate_inflation(grid, places, counted)
        return chance.beyond_chance(observed, counted.sum(), self._sum(shifted, counted & unrelated), inflation)

    def _replicate_inflation(self, grid: np.ndarray, places: np.ndarray, counted: np.ndarray) -> float:
        """Replicates match or miss together. This is how much more the sum varies for it."""
        likeness = self.likeness[counted][:, grid[self.known[grid]]]
        donors = self.study.donors_at(places[counted])
        together = _sums(donors, likeness, np.unique(donors))
        return np.square(together).sum() / max(np.square(likeness).sum(), ROUNDING)
