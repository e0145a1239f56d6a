"""Evidence from within one section: do the cores that an assignment gives to one donor resemble each other?

Neighbours are alike for other reasons too. So a pair is compared only with pairs that lie at the same offset.
"""

import numpy as np
from scipy.special import ndtri
from scipy.stats import rankdata

from tmasurv.identity import chance
from tmasurv.identity.arrangement import NONE
from tmasurv.identity.sums import Sum

DECIMALS = 5  # cosines that agree this far are tied: the rest is rounding


def _same_donor(donors: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """From donors (assignments, cores): the assignment and the two cores of every pair that has one donor."""
    order = np.argsort(donors, axis=1, kind="stable")
    ordered = np.take_along_axis(donors, order, axis=1)
    found = []
    for gap in range(1, donors.shape[1] + 1):
        assignment, rank = np.nonzero((ordered[:, gap:] == ordered[:, :-gap]) & (ordered[:, gap:] != NONE))
        found.append((assignment, order[assignment, rank], order[assignment, rank + gap]))
        if not len(assignment):
            break
    assignment, first, second = np.concatenate(found, axis=1)
    return assignment, first, second


class Replicates:
    def __init__(self, vectors: np.ndarray, cells: np.ndarray, stated: np.ndarray) -> None:
        """`stated` is each core's donor, as the map was laid."""
        self.stated, self.cells = stated, cells
        first, second = np.triu_indices(len(vectors), 1)
        # Normal scores of the ranks, so that no one pair can outweigh the rest.
        cosines = (vectors @ vectors.T)[first, second].round(DECIMALS)
        scores = ndtri(rankdata(cosines) / (len(cosines) + 1))
        self.likeness = np.zeros((len(vectors), len(vectors)))
        self.likeness[first, second] = self.likeness[second, first] = scores

        # Numbered so that a step has one number wherever it starts, and the same as its opposite.
        cell_number = cells[:, 0] * (2 * cells[:, 1].max() + 1) + cells[:, 1]
        self.offset = np.abs(cell_number[:, None] - cell_number)
        self.offsets = self.offset.max() + 1
        self.all_counts, self.all_totals = self._by_offset(1, np.zeros_like(first), first, second)

    def _by_offset(
        self, assignments: int, assignment: np.ndarray, first: np.ndarray, second: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """The number of these pairs and their total likeness, each as (assignments, offsets)."""
        bins, size = assignment * self.offsets + self.offset[first, second], assignments * self.offsets
        counts = np.bincount(bins, minlength=size)
        totals = np.bincount(bins, self.likeness[first, second], size)
        return counts.reshape(assignments, -1), totals.reshape(assignments, -1)

    def as_stated(self) -> Sum:
        counts, totals = self._by_offset(1, *_same_donor(self.stated[None]))
        observed = _against_the_rest(counts, totals, self.all_counts, self.all_totals)[0]
        return self.beyond_chance(observed, self.stated, only_new=False)

    def beyond_chance(self, observed: Sum, donors: np.ndarray, only_new: bool) -> Sum:
        """`observed` is the likeness of the pairs that these donors make: of all, or of those that the map lacks."""
        _, first, second = _same_donor(donors[None])
        if only_new:
            new = self.stated[first] != self.stated[second]
            first, second = first[new], second[new]
        grid = np.full(self.cells.max(axis=0) + 1, NONE)
        grid[tuple(self.cells.T)] = np.arange(len(self.cells))
        partners = chance.shifted_cells(grid, self.cells[second])
        unrelated = (partners != NONE) & (donors[partners] != donors[first])
        unrelated &= self.stated[partners] != self.stated[first]
        # Less the mean at its offset, as the observed pairs' likeness is.
        means = self.all_totals[0] / np.maximum(self.all_counts[0], 1)
        likeness = self.likeness[first, partners] - means[self.offset[first, partners]]
        shifted = Sum(likeness.sum(axis=1, where=unrelated), unrelated.sum(axis=1))
        return chance.beyond_chance(observed, len(first), shifted)

    def changes(self, donors: np.ndarray) -> tuple[Sum, Sum]:
        """For each rival's donors: the likeness of the pairs that it joins, and by how much it beats those it parts."""
        rivals = len(donors)
        rival, first, second = _same_donor(donors)
        new = self.stated[first] != self.stated[second]
        joined_counts, joined_totals = self._by_offset(rivals, rival[new], first[new], second[new])

        _, first, second = _same_donor(self.stated[None])
        stated_counts, stated_totals = self._by_offset(1, np.zeros_like(first), first, second)
        # A pair that a rival pushes off the map together is not parted: it may still be one patient's.
        rival, pair = np.nonzero(donors[:, first] != donors[:, second])
        parted_counts, parted_totals = self._by_offset(rivals, rival, first[pair], second[pair])

        # Pairs that both assignments keep together say nothing on which is right, and would raise the baseline.
        counts = self.all_counts - stated_counts + parted_counts
        totals = self.all_totals - stated_totals + parted_totals
        joined = _against_the_rest(joined_counts, joined_totals, counts, totals)
        parted = _against_the_rest(parted_counts, parted_totals, counts, totals)
        return joined, Sum(joined.total - parted.total, (joined_counts + parted_counts).sum(axis=1))

    def by_core(self, donors: np.ndarray) -> Sum:
        """Each core's likeness to the others of its donor, under one assignment."""
        together = (donors[:, None] == donors) & (donors != NONE)
        np.fill_diagonal(together, False)
        return Sum(self.likeness.sum(axis=1, where=together), together.sum(axis=1))


def _against_the_rest(counts: np.ndarray, totals: np.ndarray, all_counts: np.ndarray, all_totals: np.ndarray) -> Sum:
    """A two-sample test, stratified by offset. Where the chosen pairs are all there are, they count for nothing."""
    share = counts / np.maximum(all_counts, 1)
    return Sum((totals - share * all_totals).sum(axis=1), (counts * (1 - share)).sum(axis=1))
