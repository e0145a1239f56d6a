"""Weighing one section's assignment against its rivals."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from tmasurv.identity.replicates import Replicates
from tmasurv.identity.rivals import Fault, Rival, Rivals
from tmasurv.identity.study import NONE, Study
from tmasurv.identity.vectors import unit_length
from tmasurv.identity.witnesses import Witnesses, expected_tissue

FALSE_ALARM = 0.005  # bound on the chance that a rival is alike by luck, shared out over a study's sections and rivals
MIN_CORES = 12  # usable ones; a smaller section is not checked
MARGIN_Z = 2.5  # by which one assignment must beat another
DOUBT_Z = 3.5  # likeness that bars a confirmation, though it is too little for an alarm
HINT_Z = 1.5  # likeness to another block that is worth a second look
MIN_VOTE_Z = 1.5  # likeness with which another section takes a side, if none shows over twice as much
SURE_VOTE_Z = 3.5  # likeness with which it always does
CANDIDATES = 5  # rivals that get the slower, exact test


@dataclass(frozen=True)
class Evidence:
    """All z are in standard deviations of what unrelated cores would give."""

    stated_z: float  # the likeness of the cores that the map gives to one donor
    rival: Rival  # the strongest
    rival_z: float  # the likeness of the cores that it brings together, and the map does not
    beaten: bool  # beyond reasonable doubt
    doubted: bool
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


class Panel:
    """Weighs sections, with all the others that are `trusted` as witnesses."""

    def __init__(self, study: Study, rivals: Rivals, trusted: np.ndarray) -> None:
        self.study, self.rivals, self.trusted = study, rivals, trusted
        self.expected = expected_tissue(study, trusted, np.arange(len(study.place_core)))

    def _tissue(self, numbers: list[int]) -> tuple[np.ndarray, np.ndarray]:
        """The cells that these sections of one map fill, and each cell's mean vector."""
        sections = [self.study.sections[number] for number in numbers]
        grid = self.study.maps[sections[0].map].grid
        totals = np.zeros((*grid.shape, self.study.vectors.shape[1]), np.float32)
        for section in sections:
            totals[tuple(section.cells.T)] += self.study.vectors[section.cores]
        filled = totals.any(axis=2)
        return np.argwhere(filled), unit_length(totals[filled])

    def _expected_without(self, numbers: list[int]) -> np.ndarray:
        study, others = self.study, self.trusted.copy()
        others[numbers] = False
        own_donors = study.donor[np.isin(study.section, numbers)]
        affected = np.flatnonzero(np.isin(study.donor[study.place_core], own_donors))
        expected = self.expected.copy()
        expected[affected] = expected_tissue(study, others, affected)
        return expected

    def weigh(self, numbers: list[int], ignoring: tuple[int, ...] = ()) -> Evidence | None:
        """One section, or several of one map as if they were one. None if there are too few cores."""
        study, map_number = self.study, self.study.sections[numbers[0]].map
        if map_number == NONE:
            return None
        cells, vectors = self._tissue(numbers)
        if len(cells) < MIN_CORES:
            return None
        stated = study.maps[map_number].grid[tuple(cells.T)]
        stated_donors = study.donors_at(stated)
        replicates = Replicates(vectors, cells, stated_donors)
        witnesses = Witnesses(study, vectors, stated, self._expected_without([*numbers, *ignoring]))

        rivals, places = self.rivals.of(map_number, cells)
        donors = study.donors_at(places)
        changed = donors != stated_donors
        joined, replicate_gain = replicates.changes(donors)
        new, old = witnesses.changes(places)
        gain = replicate_gain + (new - old)
        # Both must hold: what a rival brings together is alike, and more so than what it parts.
        contends = (gain.z >= MARGIN_Z) & ((joined + new).z >= DOUBT_Z)
        needed = self._needed_z(rivals)

        # The exact z is never above the quick one, so rivals that might still win are tried first.
        might_win = contends & ((joined + new).z >= needed)
        ranking = np.lexsort((-gain.z.round(6), ~contends, ~might_win))
        ranking = ranking[changed.any(axis=1)[ranking]]
        exact = {}
        for index in ranking[:CANDIDATES]:
            if contends[index]:
                within = replicates.beyond_chance(joined[index], donors[index], only_new=True)
                exact[index] = float((within + witnesses.beyond_chance(places[index], changed[index])).z)
        winners = [index for index, z in exact.items() if z >= needed[index]]
        best = winners[0] if winners else ranking[0]

        margins: dict[Fault, float] = {}
        for index in ranking:
            fault = rivals[index].fault
            margins[fault] = max(margins.get(fault, -np.inf), float(gain.z[index]))

        likest_map = NONE
        of_others = np.flatnonzero([rival.fault == Fault.OTHER_MAP for rival in rivals] & (new.z >= HINT_Z) & (new.total > old.total))
        if len(of_others):
            likest_map = study.place_map[places[of_others[new.z[of_others].argmax()]].max()]

        def by_core(assignment: np.ndarray) -> np.ndarray:
            likeness = replicates.by_core(study.donors_at(assignment)) + witnesses.by_core(assignment)
            return np.where(likeness.variance > 0, likeness.z, np.nan)

        return Evidence(
            stated_z=float((replicates.as_stated() + witnesses.beyond_chance(stated, stated_donors != NONE)).z),
            rival=rivals[best],
            rival_z=exact.get(best, float((joined + new).z[best])),
            beaten=bool(winners),
            doubted=any(z >= DOUBT_Z for z in exact.values()),
            likest_map=likest_map,
            margins={fault: margins[fault] for fault in Fault if fault in margins},
            cells=cells,
            corner_positions=tuple(study.position[study.place_core[stated[[0, -1]]]]),
            stated_places=stated,
            rival_places=places[best],
            stated_likeness=by_core(stated),
            rival_likeness=by_core(places[best]),
        )

    def _needed_z(self, rivals: list[Rival]) -> np.ndarray:
        """Bonferroni's bound, with an equal share for each kind of fault however many rivals it has."""
        # Diagonal shifts are many and rare, so they are a kind apart.
        kinds = [(rival.fault, rival.rows != 0 and rival.columns != 0) for rival in rivals]
        counts = Counter(kinds)
        tests = len(self.study.sections) * len(counts) * np.array([counts[kind] for kind in kinds])
        return -ndtri(FALSE_ALARM / tests)

    def sides(self, number: int, evidence: Evidence) -> tuple[list[int], list[int]]:
        """The other sections that bear out this one's assignment, and those that bear out its rival."""
        study = self.study
        _, vectors = self._tissue([number])
        concerned = study.donors_at(np.append(evidence.stated_places, evidence.rival_places))
        sharing = np.unique(study.section[np.isin(study.donor, concerned[concerned != NONE])])
        changed = study.donors_at(evidence.rival_places) != study.donors_at(evidence.stated_places)
        stated_z, rival_z = {}, {}
        for other in sharing[self.trusted[sharing] & (sharing != number)].tolist():
            alone = np.arange(len(study.sections)) == other
            expected = expected_tissue(study, alone, np.arange(len(study.place_core)))
            witness = Witnesses(study, vectors, evidence.stated_places, expected)
            stated_z[other] = float(witness.beyond_chance(evidence.stated_places, changed).z)
            rival_z[other] = float(witness.beyond_chance(evidence.rival_places, changed).z)
        strongest = max([0.0, *stated_z.values(), *rival_z.values()])
        needed = np.clip(strongest / 2, MIN_VOTE_Z, SURE_VOTE_Z)
        for_stated = [other for other, z in stated_z.items() if z >= max(needed, rival_z[other])]
        for_rival = [other for other, z in rival_z.items() if z >= needed and other not in for_stated]
        return for_stated, for_rival
