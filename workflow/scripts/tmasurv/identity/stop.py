"""Stops the models while the tissue contradicts a section that they would see."""

import json
from pathlib import Path

import numpy as np
import pandas as pd

from tmasurv.cores.sections import accepted_sections, section_label
from tmasurv.errors import InputError
from tmasurv.folders import supersede
from tmasurv.identity.rivals import Fault, corrected_orientation
from tmasurv.identity.verdicts import Verdict
from tmasurv.identity.wording import sentence

FOLDER = "results/identity"
# Those of an earlier run must not stand beside a verdict that overturns them.
CONCLUSIONS = (Path("results/report.html"), Path("results/predict/predictions.csv"))


def _advice(section: pd.Series, orientations: dict[str, str]) -> str:
    advice = f" See {FOLDER}/{section['picture']}."
    if section["fit_code"] == Fault.TURNED and section["slide"] in orientations:
        better = corrected_orientation(orientations[section["slide"]], section["fit_orientation"])
        advice += f" If this is the wrong one, its `orientation` should be {better}."
    return advice


def require_identity(sections: pd.DataFrame, accepted: list[str], stated_orientations: dict[str, str]) -> None:
    """`sections` is identity.csv."""
    contradicted = sections["verdict"] == Verdict.CONTRADICTED
    stopping = sections[contradicted & (sections["used_cores"] > 0) & ~np.array(accepted_sections(sections, accepted))]
    if len(stopping):
        supersede(CONCLUSIONS)
        example = json.dumps([*accepted, section_label(stopping.iloc[0])], ensure_ascii=False)
        raise InputError(
            "The tissue contradicts the assignment of cores to patients, so no model is trained or applied.",
            *(f"- {sentence(section)}{_advice(section, stated_orientations)}" for _, section in stopping.iterrows()),
            "Decide by what you know of the block: sections that are made to agree may all be wrong. "
            "Correct the map or the orientation, or take what is wrong off the sheet. If you know that one is right, "
            f"name it in config.yaml, for example:\nidentity:\n  accepted: {example}",
        )
