"""Stops the models while the tissue contradicts a section that they would see."""

import json

import pandas as pd

from tmasurv.errors import InputError
from tmasurv.identity.rivals import Fault, corrected_orientation
from tmasurv.identity.verdicts import Verdict
from tmasurv.identity.wording import section_label, sentence
from tmasurv.inputs.values import quoted, value_key

FOLDER = "results/identity"


def _is_accepted(sections: pd.DataFrame, accepted: list[str]) -> pd.Series:
    """Which sections the user has stated to be right."""
    labels = pd.Series([value_key(section_label(section)) for _, section in sections.iterrows()], sections.index)
    if unknown := [name for name in accepted if value_key(name) not in set(labels)]:
        known = quoted(section_label(section) for _, section in sections.iterrows())
        raise InputError(f"Config: `identity.accepted` names {quoted(unknown)}. The sections are {known}.")
    return labels.isin(map(value_key, accepted))


def _advice(section: pd.Series, orientations: dict[str, str]) -> str:
    advice = f" See {FOLDER}/{section['picture']}."
    if section["fit_code"] == Fault.TURNED and section["slide"] in orientations:
        better = corrected_orientation(orientations[section["slide"]], section["fit_orientation"])
        advice += f" If this is the wrong one, its `orientation` should be {better}."
    return advice


def require_identity(sections: pd.DataFrame, accepted: list[str], stated_orientations: dict[str, str]) -> str:
    """`sections` is identity.csv. Returns a line on how much the tissue confirms."""
    contradicted = sections["verdict"] == Verdict.CONTRADICTED
    stopping = sections[contradicted & (sections["used_cores"] > 0) & ~_is_accepted(sections, accepted)]
    if len(stopping):
        example = json.dumps([*accepted, section_label(stopping.iloc[0])], ensure_ascii=False)
        raise InputError(
            "The tissue contradicts the assignment of cores to patients, so no model is trained or applied.",
            *(f"- {sentence(section)}{_advice(section, stated_orientations)}" for _, section in stopping.iterrows()),
            "Correct the map or the orientation, or take what is wrong off the sheet. If you know that one is right, "
            f"name it in config.yaml, for example:\nidentity:\n  accepted: {example}",
        )
    return confirmed_share(sections)


def confirmed_share(sections: pd.DataFrame) -> str:
    if sections["block"].isna().all():
        return "The cores come with no block and position, so the tissue cannot confirm whose they are."
    confirmed = sections[sections["verdict"] == Verdict.CONFIRMED]
    unit = "slides" if sections["slide"].notna().all() else "sections"
    share = confirmed["used_cores"].sum() / sections["used_cores"].sum()
    unchecked = (sections["verdict"] == Verdict.UNCHECKED).sum()
    line = (
        f"The tissue confirms {len(confirmed)} of {len(sections)} {unit}, which hold {share:.0%} of the cores in use."
    )
    return f"{line} For {unchecked} it cannot tell." if unchecked else line
