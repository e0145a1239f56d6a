"""The identity check's findings in words. They are made from the codes and fields of a section's row."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from tmasurv.identity.rivals import AS_DRAWN, Fault, Rival
from tmasurv.identity.verdicts import Code, Verdict

SEPARATOR = ";"  # between the entries of a list in one cell
MAX_LISTED = 3  # kinds of fault that a whole block may share, before they are summed up
WRONG_MAPS = {Fault.TURNED, Fault.SHIFTED, Fault.OTHER_MAP}

FAULTS = {
    Fault.TURNED: "a turned or mirrored map",
    Fault.SHIFTED: "a shifted map",
    Fault.TURNED_AND_SHIFTED: "a turned and shifted map",
    Fault.SLID_ROW: "a slid row",
    Fault.SLID_COLUMN: "a slid column",
    Fault.REVERSED_ROW: "a reversed row",
    Fault.OTHER_MAP: "another block's map",
}
FINDINGS = {
    Code.ALIKE: "each patient's cores resemble each other",
    Code.ODD_ONE_OUT: "it disagrees with {others}{fit}",
    Code.DISAGREE: "it disagrees with {others}{fit}, and the check cannot tell which is wrong",
    Code.REPLICATES_PARTED: "the map gives cores that resemble each other to different patients{fit}",
    Code.WHOLE_BLOCK: "the block's sections agree with each other, but not with the map{fit}",
    Code.NO_POSITIONS: "its cores have no block, or no position in a form such as A1, R1C1 or 1-1",
    Code.TOO_FEW_CORES: "it has too few usable, distinct cores",
    Code.NOTHING_TO_COMPARE: "no patient has another core to compare with",
    Code.TOO_LITTLE_LIKENESS: "the likeness of each patient's cores is too weak to tell",
    Code.RIVAL_IN_DOUBT: "another assignment may be the right one{fit}, but the evidence is too weak to tell",
    Code.RIVALS_FIT_TOO: "each patient's cores resemble each other, but a turned or shifted map would fit as well",
}


def _listed(words: list[str], conjunction: str) -> str:
    if len(words) == 1:
        return words[0]
    return f"{', '.join(words[:-1])} {conjunction} {words[-1]}"


def _steps(count: int, unit: str, forwards: str, backwards: str) -> str:
    plural = "" if abs(count) == 1 else "s"
    return f"{abs(count)} {unit}{plural} {forwards if count > 0 else backwards}"


def rival_in_words(rival: Rival) -> str:
    steps = []
    if rival.rows:
        steps.append(_steps(rival.rows, "row", "down", "up"))
    if rival.columns:
        steps.append(_steps(rival.columns, "column", "right", "left"))
    shift = " and ".join(steps)
    turn = "" if rival.orientation == AS_DRAWN else f", {rival.orientation}"
    return {
        Fault.TURNED: rival.orientation,
        Fault.SHIFTED: f"shifted by {shift}",
        Fault.TURNED_AND_SHIFTED: f"{rival.orientation}, shifted by {shift}",
        Fault.SLID_ROW: f"the row {rival.line} slid by {shift}",
        Fault.SLID_COLUMN: f"the column {rival.line} slid by {shift}",
        Fault.REVERSED_ROW: f"the row {rival.line} reversed",
        Fault.OTHER_MAP: f"the map of block {rival.block}{turn}",
    }[rival.fault]


def section_name(row: Mapping[str, Any]) -> str:
    if pd.notna(row["slide"]):
        return f"slide {row['slide']}"
    name = f"block {row['block']}" if pd.notna(row["block"]) else "the tissue with no block"
    return f"{name} ({row['stain']})" if pd.notna(row["stain"]) else name


def _entries(cell: Any) -> list[str]:
    return cell.split(SEPARATOR) if pd.notna(cell) and cell else []


def _faults(codes: list[str]) -> str:
    return _listed([FAULTS[Fault(code)] for code in codes], "or")


def _limits(alone: list[str], in_block: list[str]) -> str:
    limits = []
    if alone:
        limits.append(_faults(alone))
    shared = [code for code in in_block if code not in alone]
    if len(shared) > MAX_LISTED:
        limits.append("a fault that all the block's sections share")
    elif shared:
        limits.append(f"{_faults(shared)} in all the block's sections alike")
    return f"; the check cannot rule out {', nor '.join(limits)}" if limits else ""


def sentence(row: Mapping[str, Any]) -> str:
    """One sentence for a row of `Identity.sections`, which may have been read back from a CSV file."""
    others = _entries(row["disagrees_with"])
    finding = FINDINGS[Code(row["code"])].format(
        others=_listed(others, "and") if others else "",
        fit=f" (better fit: {row['better_fit']})" if pd.notna(row["better_fit"]) else "",
    )
    if row["code"] == Code.ALIKE:
        finding += _limits(_entries(row["untested"]), _entries(row["untested_in_block"]))
    name = section_name(row)
    return f"{name[0].upper()}{name[1:]} is {row['verdict']}: {finding}."


def only_agrees(row: Mapping[str, Any]) -> bool:
    """Confirmed against the block's other sections, but not against a map that is wrong for all of them."""
    return row["verdict"] == Verdict.CONFIRMED and not WRONG_MAPS.isdisjoint(_entries(row["untested_in_block"]))


def summary(sections: pd.DataFrame) -> str:
    """How much of the study the tissue confirms, from identity.csv."""
    if sections["block"].isna().all():
        return "The cores come with no block and position, so the tissue cannot confirm whose they are."
    unit = "slides" if sections["slide"].notna().all() else "sections"
    counts = sections["verdict"].value_counts()
    agreeing = pd.Series([only_agrees(row) for row in sections.to_dict("records")], sections.index)
    confirmed = (sections["verdict"] == Verdict.CONFIRMED) & ~agreeing
    shares = sections["checked_cores"] / sections["used_cores"].sum()
    parts = [
        f"The tissue confirms the map of {confirmed.sum()} of {len(sections)} {unit}, "
        f"with {shares[confirmed].sum():.0%} of the cores in use."
    ]
    if agreeing.any():
        parts.append(
            f"For {agreeing.sum()}, with {shares[agreeing].sum():.0%}, it confirms only that a block's sections agree "
            "with each other: a map that is wrong for all of them could look the same."
        )
    if Verdict.CONTRADICTED in counts:
        parts.append(f"It contradicts {counts[Verdict.CONTRADICTED]}.")
    if Verdict.UNCHECKED in counts:
        parts.append(f"For {counts[Verdict.UNCHECKED]} it cannot tell.")
    return " ".join(parts)
