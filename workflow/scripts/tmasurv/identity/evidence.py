"""Weighing one section's assignment against its rivals."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from tmasurv.identity.arrangement import NONE, Arrangement, Tissue
from tmasurv.identity.replicates import Replicates
from tmasurv.identity.rivals import Fault, Rival
from tmasurv.identity.sums import Sum
from tmasurv.identity.witnesses import Witnesses

MIN_CORES = 12  # usable ones; a smaller section is not checked
MARGIN_Z = 2.5  # by which one assignment must beat another
DOUBT_Z = 3.5  # likeness that bars a confirmation, though it is too little for an alarm
HINT_Z = 1.5  # likeness to another block that is worth a second look
CANDIDATES = 5  # rivals that get the slower test against chance
DECIMALS = 6  # z that agree this far are tied


@dataclass(frozen=True)
class Evidence:
    """All z are in standard deviations of what unrelated cores would give."""

    stated_z: float  # the likeness of the cores that the map gives to one donor
    rival: Rival  # the strongest
    rival_z: float  # the likeness of the cores that it brings together, and the map does not
    beaten: bool  # beyond reasonable doubt
    doubted: bool  # beaten, or nearly
    split: bool  # the witnesses bear out both the map and the rival, as when two sections stand against two
    likest_map: int  # the other map whose tissue it resembles most, or NONE
    margins: dict[Fault, float]  # the z by which the best rival of each kind beats the map; negative if it loses
    cells: np.ndarray  # (cores, 2): rows and columns
    corner_positions: tuple[str, str]  # of the first core and the last
    stated_places: np.ndarray
    rival_places: np.ndarray
    stated_likeness: np.ndarray  # of each core, NaN if it has nothing to be compared with
    rival_likeness: np.ndarray

    @property
    def untested(self) -> list[Fault]:
        return [fault for fault, margin in self.margins.items() if margin > -MARGIN_Z]


class Comparison:
    """The tissue on one map, beside what its witnesses show of each place."""

    def __init__(self, study: Arrangement, map_number: int, tissue: Tissue, expected: np.ndarray) -> None:
        self.study, self.cells = study, tissue.cells
        self.stated = study.maps[map_number].grid[tuple(tissue.cells.T)]
        self.stated_donors = study.donors_at(self.stated)
        self.replicates = Replicates(tissue.vectors, tissue.cells, self.stated_donors)
        self.witnesses = Witnesses(study, tissue.vectors, self.stated, expected)

    def _by_core(self, places: np.ndarray) -> np.ndarray:
        likeness = self.replicates.by_core(self.study.donors_at(places)) + self.witnesses.by_core(places)
        return np.where(likeness.variance > 0, likeness.z, np.nan)

    def _beyond_chance(self, places: np.ndarray, joined: Sum) -> float:
        """The z of all that one rival brings together. `joined` is the part within the section."""
        donors = self.study.donors_at(places)
        within = self.replicates.beyond_chance(joined, donors, only_new=True)
        return float((within + self.witnesses.beyond_chance(places, donors != self.stated_donors)).z)

    def _likest_map(self, rivals: list[Rival], places: np.ndarray, new: Sum, old: Sum) -> int:
        of_other_map = np.array([rival.fault == Fault.OTHER_MAP for rival in rivals])
        hints = np.flatnonzero(of_other_map & (new.z >= HINT_Z) & (new.total > old.total))
        if not len(hints):
            return NONE
        likest = hints[new.z[hints].argmax()]
        return self.study.place_map[places[likest].max()]

    def weigh(self, rivals: list[Rival], places: np.ndarray, false_alarm: float) -> Evidence:
        """`places` is (rivals, cores). `false_alarm` bounds the chance that any of them wins by luck."""
        donors = self.study.donors_at(places)
        joined, replicate_gain = self.replicates.changes(donors)
        new, old = self.witnesses.changes(places)
        quick_z, gain_z = (joined + new).z, (replicate_gain + (new - old)).z
        needed_z = _needed_z(rivals, false_alarm)

        # Both must hold: what a rival brings together is alike, and more so than what it parts.
        contends = (quick_z >= DOUBT_Z) & (gain_z >= MARGIN_Z)
        # The test against chance only lowers a z, so rivals that might still win go first, by their gain.
        might_win = contends & (quick_z >= needed_z)
        ranking = np.lexsort((-gain_z.round(DECIMALS), ~contends, ~might_win))
        changes_a_donor = (donors != self.stated_donors).any(axis=1)
        ranking = ranking[changes_a_donor[ranking]]

        candidates = [index for index in ranking[:CANDIDATES] if contends[index]]
        tested_z = {index: self._beyond_chance(places[index], joined[index]) for index in candidates}
        winners = [index for index in candidates if tested_z[index] >= needed_z[index]]
        doubts = [index for index in candidates if tested_z[index] >= DOUBT_Z]

        # Where the witnesses are divided, a rival gains little, however well some of them bear it out.
        splits = []
        both_alike = np.flatnonzero((old.z >= needed_z) & (new.z >= old.z))
        if len(both_alike):
            index = both_alike[new.z[both_alike].argmax()]
            tested_z[index] = self._beyond_chance(places[index], joined[index])
            if tested_z[index] >= needed_z[index]:
                splits.append(index)
        best = [*winners, *splits, *doubts, *ranking][0]

        first, last = self.study.position[self.study.place_core[self.stated[[0, -1]]]]
        return Evidence(
            stated_z=float((self.replicates.as_stated() + self.witnesses.as_stated()).z),
            rival=rivals[best],
            rival_z=tested_z.get(best, float(quick_z[best])),
            beaten=bool(winners),
            doubted=bool(winners or doubts),
            split=bool(splits),
            likest_map=self._likest_map(rivals, places, new, old),
            margins=_best_margins(rivals, gain_z, changes_a_donor),
            cells=self.cells,
            corner_positions=(first, last),
            stated_places=self.stated,
            rival_places=places[best],
            stated_likeness=self._by_core(self.stated),
            rival_likeness=self._by_core(places[best]),
        )


def _best_margins(rivals: list[Rival], gain_z: np.ndarray, changes_a_donor: np.ndarray) -> dict[Fault, float]:
    """A rival that changes no donor does no harm, and need not be ruled out."""
    margins: dict[Fault, float] = {}
    for index in np.flatnonzero(changes_a_donor):
        fault = rivals[index].fault
        margins[fault] = max(margins.get(fault, -np.inf), float(gain_z[index]))
    return {fault: margins[fault] for fault in Fault if fault in margins}


def _needed_z(rivals: list[Rival], false_alarm: float) -> np.ndarray:
    """Bonferroni's bound, with an equal share for each kind of fault however many rivals it has."""
    # Diagonal shifts are many and rare, so they are a kind apart.
    kinds = [(rival.fault, rival.rows != 0 and rival.columns != 0) for rival in rivals]
    counts = Counter(kinds)
    tests = len(counts) * np.array([counts[kind] for kind in kinds])
    return -ndtri(false_alarm / tests)
