"""Table 2: univariable and multivariable Cox hazard ratios among the test patients."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from tmasurv.stats.cox import CoxFit, RiskSets, fit_cox
from tmasurv.stats.estimate import LEVEL, Estimate, notes, over_repeats
from tmasurv.stats.inference import EVENTS_PER_TERM, REVERSED, coefficient
from tmasurv.stats.proportional import proportional_hazards_test
from tmasurv.stats.scored import Scored
from tmasurv.stats.study import Study
from tmasurv.stats.variables import design, table_variables, variable

RISK_GROUP = "risk group"
MADE_FROM_COVARIATES = "The model is made from the covariates, so this ratio does not test what it adds to them."
NOT_PROPORTIONAL = "The hazards do not seem proportional, so the ratio is an average over time."
FEW_AT_LEVEL = f"This level or its reference has under {EVENTS_PER_TERM} events: do not rely on the ratio."
ONE_LEVEL = "Hazard ratio not estimable: all patients have one level."
COLUMNS = [
    *("model", "encoder", "bag", "analysis", "variable", "level", "reference", "level_patients", "level_events"),
    *("hazard_ratio", "hazard_ratio_low", "hazard_ratio_high", "p", "patients", "events", "proportional_p"),
    *("few_events", "note"),
]


@dataclass(frozen=True)
class Term:
    """One variable of a Cox model."""

    values: pd.Series
    levels: list[str]
    reference: str | None  # None for a number
    columns: np.ndarray  # of the design matrix: one for each level but the reference
    is_risk_group: bool = False


def _term_rows(
    term: Term, fits: list[CoxFit], proportional_p: float, event: np.ndarray, inflation: float
) -> list[dict]:
    rows, columns = [], iter(term.columns)
    reference_events = event[(term.values == term.reference).to_numpy()].sum()
    for level in term.levels:
        members = np.ones(len(event), bool) if term.reference is None else (term.values == level).to_numpy()
        if level == term.reference:
            ratio = Estimate(note=ONE_LEVEL if len(term.levels) == 1 else "")
        else:
            column = next(columns)
            ratio = over_repeats([coefficient(fit, column, int(event.sum())) for fit in fits], inflation)
        estimated = bool(np.isfinite(ratio.value))
        few_events = estimated and term.reference is not None
        few_events = few_events and bool(min(event[members].sum(), reference_events) < EVENTS_PER_TERM)
        rows.append(
            {
                "variable": term.values.name,
                "level": level,
                "reference": level == term.reference,
                "level_patients": members.sum(),
                "level_events": event[members].sum(),
                **ratio.ratio("hazard_ratio"),
                "p": ratio.p,
                "patients": len(event),
                "events": event.sum(),
                "proportional_p": proportional_p if estimated else np.nan,
                "few_events": few_events,
                "note": notes(
                    REVERSED if term.is_risk_group and ratio.value < 0 else "",
                    ratio.note,
                    FEW_AT_LEVEL if few_events else "",
                    NOT_PROPORTIONAL if estimated and proportional_p < LEVEL else "",
                ),
            }
        )
    return rows


def cox_rows(scored: Scored, variables: list[pd.Series], with_group: bool) -> list[dict[str, Any]]:
    """One Cox model of the patients whose `variables` are all known: a row for each level, the risk group first."""
    complete = np.all([np.ones(len(scored.time), bool), *(values.notna() for values in variables)], axis=0)
    scored = scored.subset(complete)
    time, event = scored.time, scored.event
    terms, x = [], np.empty((len(time), 0))
    if with_group:
        groups = pd.Series(np.where(scored.high[0], "high", "low"), name=RISK_GROUP)
        terms.append(Term(groups, ["low", "high"], "low", np.array([0]), is_risk_group=True))
        x = np.zeros((len(time), 1))  # filled in for each repeat
    for values in variables:
        levels, reference, columns = design(values[complete], event)
        terms.append(Term(values[complete], levels, reference, x.shape[1] + np.arange(columns.shape[1])))
        x = np.hstack([x, columns])

    fits, statistics = [], []
    for repeat in scored.repeats if with_group else [0]:
        strata = None
        if with_group:
            x[:, 0], strata = scored.high[repeat], scored.strata(repeat)
        fits.append(fit_cox(x, time, event, strata))
        testable = fits[-1].estimable & (event.sum() > x.shape[1])
        tested = [term.columns[testable[term.columns]] for term in terms]
        statistics.append(proportional_hazards_test(x, RiskSets(time, event, strata), fits[-1], tested))

    rows = []
    for term, columns, chi_square in zip(terms, tested, np.mean(statistics, axis=0), strict=True):
        inflation = scored.inflation if term.is_risk_group else 1.0
        rows += _term_rows(term, fits, chdtrc(len(columns), chi_square / inflation), event, inflation)
    return rows


def table2(study: Study) -> pd.DataFrame:
    variables = {
        name: variable(study.characteristics, name, study.analysis).reindex(study.tested.patient)
        for name in table_variables(study.covariates, study.analysis)
    }
    for values in variables.values():  # chosen once, so that all of the table's models share it
        values.attrs["reference"] = design(values, study.tested.event)[1]
    chosen = study.analysis.multivariable
    together = [values for name, values in variables.items() if chosen is None or name in chosen]
    alone = [row for values in variables.values() for row in cox_rows(study.tested, [values], with_group=False)]
    rows = []
    for result in study.analysed:
        univariable = cox_rows(result.scored, [], with_group=True) + alone
        multivariable = cox_rows(result.scored, together, with_group=True) if together else []
        if multivariable and result.run.uses_covariates:
            multivariable[1]["note"] = notes(MADE_FROM_COVARIATES, multivariable[1]["note"])
        rows += [{**result.labels, "analysis": "univariable", **row} for row in univariable]
        rows += [{**result.labels, "analysis": "multivariable", **row} for row in multivariable]
    return pd.DataFrame(rows, columns=COLUMNS)
