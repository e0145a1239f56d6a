"""Evidence from other sections: does each core resemble its donor's tissue there?"""

from itertools import product

import numpy as np
from scipy.sparse import csr_array

from tmasurv.identity.study import NONE, Study
from tmasurv.identity.sums import Sum
from tmasurv.identity.vectors import ROUNDING, unit_length

MAX_LIKENESS = 3.5  # standard deviations; so that no one core can outweigh the rest
NULL_SHIFT = 3  # rows, and columns, by which a map is shifted to see what likeness comes by chance
MIN_NULL_SHIFTS = 8  # fewer say too little about chance
MIN_NULL_SHARE = 0.5  # of the cores, which a shift must give to unrelated donors to count


def _sums(groups: np.ndarray, vectors: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """The sum of the vectors in each of the wanted groups."""
    size = max(groups.max(initial=0), wanted.max(initial=0)) + 1
    membership = csr_array((np.ones(len(groups), np.float32), (groups, np.arange(len(groups)))), (size, len(groups)))
    return membership[wanted] @ vectors


def expected_tissue(study: Study, witnesses: np.ndarray, places: np.ndarray) -> np.ndarray:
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
    def __init__(self, study: Study, vectors: np.ndarray, stated: np.ndarray, expected: np.ndarray) -> None:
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

    def by_core(self, places: np.ndarray) -> Sum:
        return Sum(self.likeness[np.arange(len(places)), places], self.known[places].astype(int))

    def beyond_chance(self, places: np.ndarray, counted: np.ndarray) -> Sum:
        """The counted cores' likeness under one assignment, allowing for cores that are not independent.

        Replicates match or miss together, and so do the cores of a patch or a stripe. The first is calculated.
        The second shows as likeness that stays, or swings widely, when the map is shifted (a torus translation test).
        """
        counted = counted & self.known[places]
        plain = self._sum(places, counted)
        if not counted.any():
            return plain
        grid = self.study.maps[self.study.place_map[places[counted][0]]].grid
        null_z = self._shifted_z(grid, places, counted)
        if len(null_z) < MIN_NULL_SHIFTS:
            return Sum(np.array(0.0), plain.variance)
        inflation = max(1.0, self._replicate_inflation(grid, places, counted), null_z.var())
        total = plain.total - max(0.0, null_z.mean()) * np.sqrt(plain.variance)
        return Sum(total, plain.variance * inflation)

    def _replicate_inflation(self, grid: np.ndarray, places: np.ndarray, counted: np.ndarray) -> float:
        """How much more the sum varies when each donor's cores go to a random place together than one by one."""
        likeness = self.likeness[counted][:, grid[self.known[grid]]]
        donors = self.study.donors_at(places[counted])
        together = _sums(donors, likeness, np.unique(donors))
        return np.square(together).sum() / max(np.square(likeness).sum(), ROUNDING)

    def _shifted_z(self, grid: np.ndarray, places: np.ndarray, counted: np.ndarray) -> np.ndarray:
        cell_of_place = np.zeros((len(self.known), 2), int)
        cell_of_place[grid[grid != NONE]] = np.argwhere(grid != NONE)
        shifts = np.array(list(product(range(-NULL_SHIFT, NULL_SHIFT + 1), repeat=2)))
        shifts = np.unique(shifts % grid.shape, axis=0)
        cells = (cell_of_place[places] + shifts[:, None]) % grid.shape
        shifted = grid[cells[..., 0], cells[..., 1]]
        donors = self.study.donors_at(shifted)
        unrelated = (donors != self.study.donors_at(places)) & (donors != self.stated_donors)
        null = self._sum(shifted, counted & unrelated)
        return null.z[null.variance >= MIN_NULL_SHARE * counted.sum()]
