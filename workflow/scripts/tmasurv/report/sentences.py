"""The result in plain sentences. A model is called useful only where its interval or test says so."""

from typing import Any

import pandas as pd

from tmasurv.figures.style import run_names
from tmasurv.report.tables import p_value
from tmasurv.stats.cautions import FEW_FOR_TERMS

FEW_EVENTS = 30
TESTED_ON = {
    "cross-validation": "Each patient's risk came from a model that had not been trained on them.",
    "hold-out": "These patients were held out of training.",
    "external": "The model was trained on another cohort.",
}


def _p(value: float) -> str:
    return f"p {p_value(value)}" if value < 0.001 else f"p = {p_value(value)}"


def _ranking(row: Any) -> str:
    if pd.isna(row.c_index_low):
        return f"{row.name} could not be judged: {row.note}"
    verdict = "no better than chance can explain"
    if row.c_index_low > 0.5 or row.c_index_high < 0.5:
        verdict = "better than chance" if row.c_index > 0.5 else "worse than chance"
    interval = f"95% interval {row.c_index_low:.2f} to {row.c_index_high:.2f}"
    return f"{row.name} ranked patients {verdict}: C-index {row.c_index:.2f} ({interval})."


def _groups(row: Any) -> str:
    if pd.isna(row.logrank_p):
        return ""
    if row.logrank_p >= 0.05:
        return f"Its high-risk and low-risk groups did not clearly differ ({_p(row.logrank_p)})."
    fared = "worse" if row.direction == "expected" else "better, which is the wrong way round,"
    return f"Its high-risk group fared {fared} than its low-risk group ({_p(row.logrank_p)})."


def _addition(row: Any, covariates: list[str]) -> str:
    if pd.isna(row.adjusted_p):
        return ""
    adds = "added prognostic information to" if str(row.adds_to_covariates) == "True" else "was not shown to add to"
    among = f", in the {row.adjusted_patients:.0f} patients with all of them" * (row.adjusted_patients < row.patients)
    rough = " With so few events for so many terms, that test is rough." * (FEW_FOR_TERMS in str(row.note))
    return f"The image {adds} {', '.join(covariates)} (adjusted {_p(row.adjusted_p)}{among}).{rough}"


def result_sentences(summary: pd.DataFrame, main: list[str], covariates: list[str]) -> list[str]:
    """The models in `main` were chosen beforehand. To lead with whichever did best would flatter the result."""
    summary = summary.assign(name=list(run_names(summary).values()))
    first, lead = summary.iloc[0], summary[summary.model.isin(main)]
    sentences = [
        f"{first.patients} patients were tested, of whom {first.events} had an event. {TESTED_ON[first.validation]}"
    ]
    for row in (lead if len(lead) else summary[:1]).itertuples():
        sentences.append(" ".join([_ranking(row), _groups(row), _addition(row, covariates)]).strip())
    if len(lead):
        sentences += [f"For comparison, {_ranking(row)}" for row in summary[summary.model == "cph"].itertuples()]
    return sentences


def result_warnings(summary: pd.DataFrame, batches: pd.DataFrame) -> list[str]:
    events, flagged = summary.events.iloc[0], batches[batches.flagged.astype(str) == "True"]
    warnings = [f"With only {events} events, all of these estimates are uncertain."] if events < FEW_EVENTS else []
    names = run_names(summary)
    return warnings + [f"{names[row.model, row.encoder]}: {row.note}" for row in flagged.itertuples()]
