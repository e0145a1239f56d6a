"""From each section's evidence to its verdict: which section is at fault, and which are confirmed."""

from dataclasses import dataclass, field
from enum import StrEnum, auto

import numpy as np

from tmasurv.identity.arrangement import Arrangement
from tmasurv.identity.evidence import Evidence
from tmasurv.identity.jury import CONFIRM_Z, Jury
from tmasurv.identity.rivals import Fault, Rivals


class Verdict(StrEnum):
    CONFIRMED = auto()
    CONTRADICTED = auto()
    UNCHECKED = auto()


class Code(StrEnum):
    """The reason for a verdict."""

    ALIKE = auto()
    ODD_ONE_OUT = auto()
    DISAGREE = auto()
    REPLICATES_PARTED = auto()
    WHOLE_BLOCK = auto()
    NO_POSITIONS = auto()
    TOO_FEW_CORES = auto()
    NOTHING_TO_COMPARE = auto()
    TOO_LITTLE_LIKENESS = auto()
    RIVAL_IN_DOUBT = auto()
    RIVALS_FIT_TOO = auto()


CONTRADICTIONS = (Code.ODD_ONE_OUT, Code.DISAGREE, Code.REPLICATES_PARTED, Code.WHOLE_BLOCK)


@dataclass(frozen=True)
class Finding:
    code: Code
    evidence: Evidence | None = None
    opponents: list[int] = field(default_factory=list)  # the sections that it disagrees with
    untested_in_block: list[Fault] = field(default_factory=list)  # if all the block's sections share the fault

    @property
    def verdict(self) -> Verdict:
        if self.code in CONTRADICTIONS:
            return Verdict.CONTRADICTED
        return Verdict.CONFIRMED if self.code == Code.ALIKE else Verdict.UNCHECKED

    @property
    def has_better_fit(self) -> bool:
        if self.evidence is None or self.code in (Code.ALIKE, Code.NOTHING_TO_COMPARE):
            return False
        return self.evidence.doubted or (self.evidence.split and self.code in CONTRADICTIONS)


def _blame(jury: Jury, weighed: dict[int, Evidence | None]) -> dict[int, Finding]:
    """A wrong section makes a rival fit its right neighbours too, so the sections vote. A tie blames both sides."""
    findings, outvoting = {}, set()
    for number, evidence in weighed.items():
        if evidence is None or not (evidence.beaten or evidence.split):
            continue
        allies, opponents = jury.vote(number, evidence)
        if not evidence.beaten and not allies:
            continue  # the same witness bears out both, so no two sections disagree
        own_side = 1 + len(allies)
        if not allies and not opponents:
            findings[number] = Finding(Code.REPLICATES_PARTED, evidence)
        elif own_side < len(opponents):
            findings[number] = Finding(Code.ODD_ONE_OUT, evidence, opponents)
        elif own_side == len(opponents):
            findings[number] = Finding(Code.DISAGREE, evidence, opponents)
        else:
            outvoting.add(number)

    # The other side of a tie may just have missed the threshold. That does not make it the right one.
    for number, finding in list(findings.items()):
        if finding.code == Code.DISAGREE:
            for other in finding.opponents:
                if other not in findings and other not in outvoting and weighed[other] is not None:
                    findings[other] = Finding(Code.DISAGREE, weighed[other], [number])
    return findings


def _uncontradicted(evidence: Evidence | None, block: Evidence | None) -> Finding:
    """`block` is the evidence on all the sections of this one's map together, if there are several."""
    if evidence is None:
        return Finding(Code.TOO_FEW_CORES)
    if np.isnan(evidence.stated_likeness).all():
        return Finding(Code.NOTHING_TO_COMPARE, evidence)
    if evidence.doubted:
        return Finding(Code.RIVAL_IN_DOUBT, evidence)
    if block is not None and block.doubted:
        return Finding(Code.RIVAL_IN_DOUBT, block)
    if evidence.stated_z < CONFIRM_Z:
        return Finding(Code.TOO_LITTLE_LIKENESS, evidence)
    if Fault.TURNED in evidence.untested and Fault.SHIFTED in evidence.untested:
        # Replicates that lie side by side stay together when the whole map is wrong.
        return Finding(Code.RIVALS_FIT_TOO, evidence)
    return Finding(Code.ALIKE, evidence, untested_in_block=block.untested if block else [])


def judge(study: Arrangement) -> list[Finding]:
    """One finding for each section."""
    rivals, numbers = Rivals(study), range(len(study.sections))
    findings: dict[int, Finding] = {}
    while True:
        # A contradicted section is no witness, for or against, so the rest are weighed again without it.
        jury = Jury(study, rivals, ~np.isin(numbers, list(findings)))
        weighed = {number: jury.weigh_section(number) for number in numbers if number not in findings}
        blamed = _blame(jury, weighed)
        if not blamed:
            break
        findings |= blamed

    for map_number in range(len(study.maps)):
        remaining = [number for number in weighed if study.sections[number].map == map_number]
        # Sections that share a fault agree with each other. Only replicates and other blocks can show it.
        block = jury.weigh(remaining) if len(remaining) > 1 else None
        for number in remaining:
            if block is not None and block.beaten:
                findings[number] = Finding(Code.WHOLE_BLOCK, block)
            else:
                findings[number] = _uncontradicted(weighed[number], block)
    return [findings.get(number, Finding(Code.NO_POSITIONS)) for number in numbers]
