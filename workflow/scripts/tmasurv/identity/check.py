"""The identity check's entry point, and its tables."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from tmasurv.identity.arrangement import SECTION_COLUMNS, arrange
from tmasurv.identity.unlike import unlike_scores
from tmasurv.identity.verdicts import Code, Finding, Verdict, judge
from tmasurv.identity.wording import SEPARATOR, rival_in_words, section_name

FINDING_COLUMNS = {
    "verdict": object,
    "better_fit": object,
    "code": object,
    "cores": int,
    "likeness_z": float,
    "untested": object,
    "untested_in_block": object,
    "disagrees_with": object,
    "fit_code": object,
    "fit_z": float,
    "fit_orientation": object,
    "fit_rows": "Int64",
    "fit_columns": "Int64",
    "fit_line": object,
    "fit_block": object,
}


@dataclass(frozen=True)
class Identity:
    sections: pd.DataFrame  # in the order of their first cores
    unlike_cores: pd.DataFrame  # the most unlike first
    section_of_core: np.ndarray  # for each row of the table of cores, its row in `sections`
    checked: np.ndarray  # for each row of the table of cores, whether its section's verdict rests on it
    findings: list[Finding]  # for each section, what its picture shows


def _row(finding: Finding, names: list[str]) -> dict[str, Any]:
    row: dict[str, Any] = {"verdict": finding.verdict.value, "code": finding.code.value}
    if finding.opponents:
        row["disagrees_with"] = SEPARATOR.join(names[other] for other in finding.opponents)
    evidence = finding.evidence
    if evidence is None:
        return row
    if finding.code != Code.NOTHING_TO_COMPARE:
        row["likeness_z"] = round(evidence.stated_z, 1)
    if finding.verdict != Verdict.CONTRADICTED:
        row["untested"] = SEPARATOR.join(evidence.untested) or None
        row["untested_in_block"] = SEPARATOR.join(finding.untested_in_block) or None
    if finding.has_better_fit:
        rival = evidence.rival
        row.update(
            better_fit=rival_in_words(rival),
            fit_code=rival.fault.value,
            fit_z=round(evidence.rival_z, 1),
            fit_orientation=rival.orientation,
            fit_rows=rival.rows,
            fit_columns=rival.columns,
            fit_line=rival.line,
            fit_block=rival.block,
        )
    return row


def check_identity(cores: pd.DataFrame, vectors: np.ndarray) -> Identity:
    """Checks each section's assignment of cores to patients against the tissue.

    `cores` has core_id, patient, block, position, map_row, map_column, stain, tissue_type and slide, with a row for
    each position of each section's map. `vectors` has each row's mean features, or NaN where there is no usable core.
    """
    if vectors.ndim != 2 or len(vectors) != len(cores):
        raise ValueError(f"Expected one vector for each of {len(cores)} cores, and got the shape {vectors.shape}.")
    study = arrange(cores, vectors)
    findings = judge(study)

    first_rows = [section.members[0] for section in study.sections]
    labels = cores.iloc[first_rows][SECTION_COLUMNS].reset_index(drop=True)
    names = [section_name(label) for label in labels.to_dict("records")]
    rows = [
        dict.fromkeys(FINDING_COLUMNS) | _row(finding, names) | {"cores": len(section.cores)}
        for finding, section in zip(findings, study.sections, strict=True)
    ]
    sections = labels.join(pd.DataFrame(rows, columns=list(FINDING_COLUMNS)).astype(FINDING_COLUMNS))

    trusted = np.array([finding.verdict != Verdict.CONTRADICTED for finding in findings], bool)
    unlike = cores[["core_id", "patient", *SECTION_COLUMNS, "position"]].assign(score=unlike_scores(study, trusted))
    unlike = unlike.dropna(subset="score").sort_values("score", ascending=False, ignore_index=True)
    checked = np.isin(np.arange(len(cores)), [core for section in study.sections for core in section.cores])
    return Identity(sections, unlike.round({"score": 1}), study.section, checked, findings)
