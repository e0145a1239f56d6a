"""Table 2: univariable and multivariable Cox hazard ratios among the test patients."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from tmasurv.stats.cautions import EVENTS_PER_TERM, FEW_AT_LEVEL, NOT_PROPORTIONAL
from tmasurv.stats.cox import RiskSets, fit_cox
from tmasurv.stats.estimate import LEVEL, Estimate, notes, over_repeats
from tmasurv.stats.inference import REVERSED, coefficient
from tmasurv.stats.proportional import drift_statistics
from tmasurv.stats.scored import Scored
from tmasurv.stats.study import Study
from tmasurv.stats.variables import design, table_variables, variable

RISK_GROUP = "risk group"
MADE_FROM_COVARIATES = "The model is made from the covariates, so this ratio does not test what it adds to them."
COLUMNS = [
    *("model", "encoder", "analysis", "variable", "level", "reference", "level_patients", "level_events"),
    *("hazard_ratio", "hazard_ratio_low", "hazard_ratio_high", "p", "patients", "events", "proportional_p", "note"),
]


def cox_rows(scored: Scored, variables: list[pd.Series], with_group: bool) -> list[dict[str, Any]]:
    """One Cox model of the patients whose `variables` are all known: a row for each level, the risk group first."""
    complete = np.all([np.ones(len(scored.time), bool), *(values.notna() for values in variables)], axis=0)
    scored, variables = scored.subset(complete), [values[complete] for values in variables]
    time, event = scored.time, scored.event
    terms = [design(values, event) for values in variables]
    if with_group:
        variables = [pd.Series(np.where(scored.high[0], "high", "low"), name=RISK_GROUP), *variables]
    widths = [1] * with_group + [x.shape[1] for _, _, x in terms]
    columns = np.split(np.arange(sum(widths)), np.cumsum(widths)[:-1])

    fits, drifts = [], []
    for r in scored.repeats if with_group else [0]:
        x = np.hstack([scored.high[r][:, None]] * with_group + [x for _, _, x in terms]).astype(float)
        strata = scored.strata(r) if with_group else None
        fits.append(fit_cox(x, time, event, strata))
        tested = [own[fits[-1].estimable[own] & (event.sum() > x.shape[1])] for own in columns]
        drifts.append(drift_statistics(x, RiskSets(time, event, strata), fits[-1], tested))

    rows = []
    levels_of = [(["low", "high"], "low")] * with_group + [(levels, reference) for levels, reference, _ in terms]
    for term, (values, (levels, reference)) in enumerate(zip(variables, levels_of, strict=True)):
        is_group = with_group and term == 0
        inflation = scored.inflation if is_group else 1.0
        drift_p = chdtrc(len(tested[term]), np.mean([drift[term] for drift in drifts]) / inflation)
        own = iter(columns[term])
        for level in levels:
            members = np.ones(len(time), bool) if reference is None else (values == level).to_numpy()
            ratio = Estimate(note="Hazard ratio not estimable: all patients have one level." * (len(levels) == 1))
            if level != reference:
                column = next(own)
                ratio = over_repeats([coefficient(fit, column, int(event.sum())) for fit in fits], inflation)
            estimated = np.isfinite(ratio.value)
            fewest = min(event[members].sum(), event[(values == reference).to_numpy()].sum())
            rough = reference is not None and fewest < EVENTS_PER_TERM
            rows.append(
                {
                    "variable": values.name,
                    "level": level,
                    "reference": level == reference,
                    "level_patients": members.sum(),
                    "level_events": event[members].sum(),
                    **ratio.ratio("hazard_ratio"),
                    "p": ratio.p,
                    "patients": len(time),
                    "events": event.sum(),
                    "proportional_p": drift_p if estimated else np.nan,
                    "note": notes(
                        REVERSED if is_group and ratio.value < 0 else "",
                        ratio.note,
                        FEW_AT_LEVEL if estimated and rough else "",
                        NOT_PROPORTIONAL if estimated and drift_p < LEVEL else "",
                    ),
                }
            )
    return rows


def table2(study: Study) -> pd.DataFrame:
    variables = {
        name: variable(study.characteristics, name, study.analysis).reindex(study.tested.patient)
        for name in table_variables(study.covariates, study.analysis)
    }
    for values in variables.values():  # chosen once, so that all of the table's models share it
        values.attrs["reference"] = design(values, study.tested.event)[1]
    chosen = study.analysis["multivariable"]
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
