"""Which sections bear witness on which, how much evidence an alarm takes, and how the witnesses vote."""

import numpy as np

from tmasurv.identity.arrangement import NONE, Arrangement
from tmasurv.identity.evidence import MIN_CORES, Comparison, Evidence
from tmasurv.identity.rivals import Rivals
from tmasurv.identity.witnesses import Witnesses, expected_tissue

# Bounds on the chance that some rival in a study is alike by luck. To raise an alarm it must also beat the map, which
# luck hardly does where a patient's sections are alike. Where most are not, the bound is the only guard.
FALSE_ALARM_WITH_LIKENESS = 0.01
FALSE_ALARM_WITHOUT = 0.0005
MIN_SHARE_ALIKE = 0.5  # of the sections, which must resemble their witnesses for the first bound to apply
CONFIRM_Z = 4.0  # the likeness that confirms a section; chance gives it once in 30,000

MIN_VOTE_Z = 1.5  # likeness below which a witness abstains
SURE_VOTE_Z = 3.5  # likeness from which it always votes
VOTE_SHARE = 1 / 3  # of the strongest witness's likeness, which one between those two needs
FEW_SECTIONS = 3  # of a block; among more, one wrong section does not hide what the others show


class Jury:
    """Weighs each section with all the other `trusted` ones as its witnesses."""

    def __init__(self, study: Arrangement, rivals: Rivals, trusted: np.ndarray) -> None:
        self.study, self.rivals, self.trusted = study, rivals, trusted
        self.places = np.arange(len(study.place_core))
        self.expected = expected_tissue(study, trusted, self.places)

        numbers = np.flatnonzero(trusted).tolist()
        checked = [number for number in numbers if len(study.sections[number].cores) >= MIN_CORES]
        alike = sum(self._resembles_witnesses(number) for number in checked)
        has_likeness = alike > 0 and alike >= MIN_SHARE_ALIKE * len(checked)
        bound = FALSE_ALARM_WITH_LIKENESS if has_likeness else FALSE_ALARM_WITHOUT
        self.false_alarm = bound / max(len(study.sections), 1)

    def _expected_without(self, numbers: list[int]) -> np.ndarray:
        study, others = self.study, self.trusted.copy()
        others[numbers] = False
        their_donors = study.donor[np.isin(study.section, numbers)]
        affected = np.flatnonzero(np.isin(study.donor[study.place_core], their_donors))
        expected = self.expected.copy()
        expected[affected] = expected_tissue(study, others, affected)
        return expected

    def _witnesses(self, number: int, expected: np.ndarray) -> Witnesses:
        tissue = self.study.tissue([number])
        stated = self.study.maps[self.study.sections[number].map].grid[tuple(tissue.cells.T)]
        return Witnesses(self.study, tissue.vectors, stated, expected)

    def _resembles_witnesses(self, number: int) -> bool:
        return bool(self._witnesses(number, self._expected_without([number])).as_stated().z >= CONFIRM_Z)

    def weigh(self, numbers: list[int], ignoring: tuple[int, ...] = ()) -> Evidence | None:
        """One section, or several of one map as if they were one. None if there are too few cores."""
        map_number = self.study.sections[numbers[0]].map
        if map_number == NONE:
            return None
        tissue = self.study.tissue(numbers)
        if len(tissue.cells) < MIN_CORES:
            return None
        comparison = Comparison(self.study, map_number, tissue, self._expected_without([*numbers, *ignoring]))
        rivals, places = self.rivals.of(map_number, tissue.cells)
        return comparison.weigh(rivals, places, self.false_alarm)

    def weigh_section(self, number: int) -> Evidence | None:
        """Of two swapped slides, each is a false witness in the other's true block. So each is left out in turn."""
        evidence = self.weigh([number])
        if evidence is None or evidence.beaten or evidence.likest_map == NONE:
            return evidence
        suspects = [other for other, section in enumerate(self.study.sections) if section.map == evidence.likest_map]
        if not 1 < len(suspects) <= FEW_SECTIONS:
            return evidence
        for suspect in suspects:
            without = self.weigh([number], ignoring=(suspect,))
            if without is not None and without.beaten:
                return without
        return evidence

    def vote(self, number: int, evidence: Evidence) -> tuple[list[int], list[int]]:
        """The other sections that bear out this one's assignment, and those that bear out its rival."""
        study = self.study
        stated_donors, rival_donors = study.donors_at(evidence.stated_places), study.donors_at(evidence.rival_places)
        concerned = np.isin(study.donor, [stated_donors, rival_donors]) & (study.donor != NONE)
        sharing = np.unique(study.section[concerned])
        changed = rival_donors != stated_donors

        stated_z, rival_z = {}, {}
        for other in sharing[self.trusted[sharing] & (sharing != number)].tolist():
            alone = np.arange(len(study.sections)) == other
            witness = self._witnesses(number, expected_tissue(study, alone, self.places))
            stated_z[other] = float(witness.beyond_chance(evidence.stated_places, changed).z)
            rival_z[other] = float(witness.beyond_chance(evidence.rival_places, changed).z)
        strongest = max([0.0, *stated_z.values(), *rival_z.values()])
        needed = np.clip(VOTE_SHARE * strongest, MIN_VOTE_Z, SURE_VOTE_Z)
        for_stated = [other for other, z in stated_z.items() if z >= max(needed, rival_z[other])]
        for_rival = [other for other, z in rival_z.items() if z >= needed and other not in for_stated]
        return for_stated, for_rival
