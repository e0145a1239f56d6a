"""The result in plain sentences. A model is called useful only where its interval or test says so."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from tmasurv.figures.runs import run_keys, run_names
from tmasurv.stats.estimate import LEVEL
from tmasurv.stats.p_values import p_text

FEW_EVENTS = 30
TESTED_ON = {
    "cross-validation": "Each patient's risk came from a model that had not been trained on them.",
    "hold-out": "These patients were held out of training.",
    "external": "The model was trained on another cohort.",
}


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
        return f"Its high-risk and low-risk groups did not clearly differ ({p_text(row.logrank_p)})."
    fared = "worse" if row.direction == "expected" else "better, which is the wrong way round,"
    return f"Its high-risk group fared {fared} than its low-risk group ({p_text(row.logrank_p)})."


def _addition(row: Any, covariates: list[str]) -> str:
    if pd.isna(row.adjusted_p):
        return ""
    adds = "added prognostic information to" if str(row.adds_to_covariates) == "True" else "was not shown to add to"
    among = ""
    if row.adjusted_patients < row.patients:
        among = f", in the {row.adjusted_patients:.0f} patients with all of them"
    rough = " With so few events for so many terms, that test is rough." if row.adjusted_rough else ""
    return f"The image {adds} {', '.join(covariates)} (adjusted {p_text(row.adjusted_p)}{among}).{rough}"


def result_sentences(
    summary: pd.DataFrame, titles: Mapping[str, str], main: str | None, clinical: str, covariates: list[str]
) -> list[str]:
    """The `main` model was chosen beforehand. To lead with whichever did best would flatter the result."""
    summary = summary.assign(name=list(run_names(summary, titles).values()))
    first, lead = summary.iloc[0], summary[summary.model == main]
    sentences = [
        f"{first.patients} patients were tested, of whom {first.events} had an event. {TESTED_ON[first.validation]}"
    ]
    for row in (lead if len(lead) else summary[:1]).itertuples():
        sentences.append(" ".join([_ranking(row), _groups(row), _addition(row, covariates)]).strip())
    if len(lead):
        sentences += [f"For comparison, {_ranking(row)}" for row in summary[summary.model == clinical].itertuples()]
    return sentences


def bag_comparison(differences: pd.DataFrame, main: str | None) -> list[str]:
    """Which bags give the main model a higher C than which. Bonferroni's rule allows for the number of pairs."""
    same_model = (differences.model == main) & (differences.other_model == main)
    pairs = differences[same_model & (differences.encoder == differences.other_encoder)]
    if pairs.empty:
        return []
    bags, found = len({*pairs.bag, *pairs.other_bag}), []
    for pair in pairs[pairs.p * len(pairs) < LEVEL].itertuples():
        better, worse = (pair.bag, pair.other_bag) if pair.difference > 0 else (pair.other_bag, pair.bag)
        encoder = f" with {pair.encoder}" if pairs.encoder.nunique() > 1 else ""
        found.append(f"{better} had a higher C-index than {worse}{encoder}, by {abs(pair.difference):.2f}")
    verdict = "; ".join(found) or "No bag was shown to have a higher C-index than another"
    allowing = f", allowing for the {len(pairs)} comparisons" if len(pairs) > 1 else ""
    return [
        f"The {bags} bags were compared on the same patients and folds. {verdict}{allowing}. Each bag's own p-values "
        f"and intervals do not allow for there being {bags}, so the best of them looks better than it is."
    ]


def result_warnings(summary: pd.DataFrame, batches: pd.DataFrame, titles: Mapping[str, str]) -> list[str]:
    events, flagged = summary.events.iloc[0], batches[batches.flagged.astype(str) == "True"]
    warnings = [f"With only {events} events, all of these estimates are uncertain."] if events < FEW_EVENTS else []
    names = run_names(summary, titles)
    return warnings + [f"{names[run]}: {note}" for run, note in zip(run_keys(flagged), flagged.note, strict=True)]
