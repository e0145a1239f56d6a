"""The main results: each model's C, logrank and adjusted test; differences between models; batch effects."""

from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from tmasurv.stats import inference
from tmasurv.stats.concordance import c_index, fold_weights
from tmasurv.stats.estimate import LEVEL, Estimate, notes
from tmasurv.stats.kaplan_meier import compare_groups
from tmasurv.stats.study import Result, Study
from tmasurv.stats.variables import as_levels, design, is_number, natural_key

BATCH_COLUMNS = [
    *("model", "encoder", "bag", "batch", "batches", "patients", "c_index"),
    *("c_within", "c_within_low", "c_within_high", "gap", "gap_p", "flagged", "note"),
]


def predictions_table(study: Study) -> pd.DataFrame:
    columns = ["model", "encoder", "bag", "patient", "fold", "risk", "risk_group", "repeat", "risk_standardised"]
    return pd.concat(
        result.risks[result.risks["test"]].assign(**result.labels, risk_standardised=result.scored.score.ravel())
        for result in study.results
    )[columns]


def folds_table(study: Study) -> pd.DataFrame:
    rows = []
    for result in study.results:
        splits = result.risks[result.risks["test"]].groupby(["repeat", "fold"])
        for repeat, fold in sorted(splits.groups, key=lambda split: (split[0], natural_key(str(split[1])))):
            test = splits.get_group((repeat, fold))
            c = c_index(test["time"], test["event"], test["risk"])
            keys = {**result.labels, "repeat": repeat, "fold": fold}
            note = ""
            if np.isnan(c):
                note = inference.NO_PAIRS
            elif test["risk"].nunique() == 1:
                note = "The risk is constant."
            rows.append({**keys, "patients": len(test), "events": test["event"].sum(), "c_index": c, "note": note})
    return pd.DataFrame(rows)


def adjusted_test(study: Study, result: Result) -> dict[str, Any]:
    """Does the risk add to the covariates? They enter as they are, since bands would leave some of their effect."""
    test, patients = Estimate(), None
    if not study.covariates:
        test = Estimate(note="No adjusted test: there are no covariates.")
    elif result.run.uses_covariates:
        test = Estimate(note="No adjusted test: this model is made from the covariates.")
    else:
        table = study.characteristics.reindex(result.scored.patient)[study.covariates]
        # Were a missing stage imputed, an image that only mirrors stage would seem to add to it.
        complete = table.notna().all(axis=1).to_numpy()
        scored, patients = result.scored.subset(complete), int(complete.sum())
        columns = [values if is_number(values) else as_levels(values) for _, values in table[complete].items()]
        covariates = np.hstack([design(values, scored.event)[2] for values in columns])
        test = inference.hazard_ratio(scored, scored.score, covariates)
    return {
        "adjusted_patients": patients,
        **test.ratio("adjusted_hazard_ratio"),
        "adjusted_p": test.p,
        "adjusted_direction": inference.direction(test),
        "adjusted_rough": test.rough,
        "adds_to_covariates": None if np.isnan(test.p) else bool(test.p < LEVEL and test.value > 0),
        "note": f"Adjusted test: {test.note}" if test.note and patients is not None else test.note,
    }


def _notes_on_folds(folds: pd.DataFrame) -> list[str]:
    found, lacking = [], folds["c_index"].isna().sum()
    if 0 < lacking < len(folds):
        found.append(f"{lacking} of {len(folds)} folds have too few events for a C-index: use fewer folds.")
    if fold_weights(folds["patients"].to_numpy()).min() < 1:
        found.append("Very small folds count less in the mean C.")
    return found


def summary_table(study: Study, folds: pd.DataFrame, batches: pd.DataFrame) -> pd.DataFrame:
    rows = []
    for result in study.results:
        scored = result.scored
        by_fold, by_batch = result.own_rows(folds), result.own_rows(batches)
        c = inference.mean_c(inference.concordances(scored, scored.risk), scored.inflation)
        per_fold = by_fold["c_index"].dropna()
        groups, adjusted = compare_groups(scored), adjusted_test(study, result)
        note = notes(
            c.note,
            *_notes_on_folds(by_fold),
            groups.pop("note"),
            adjusted.pop("note"),
            *by_batch["note"][by_batch["flagged"].eq(True)],
        )
        rows.append(
            {
                **result.labels,
                "patients": groups.pop("patients"),
                "events": groups.pop("events"),
                **c.logit_interval("c_index"),
                "c_index_sd": per_fold.std(),
                "c_index_median": per_fold.median(),
                **groups,
                "logrank_p_naive": inference.logrank(scored.time, scored.event, scored.high[0]).p,
                **adjusted,
                "validation": study.validation,
                "note": note,
            }
        )
    return pd.DataFrame(rows).astype({"adjusted_patients": "Int64"})


def differences_table(study: Study) -> pd.DataFrame:
    each = [(result, inference.concordances(result.scored, result.scored.risk)) for result in study.results]
    rows = []
    for (first, a), (second, b) in combinations(each, 2):
        gain = inference.c_difference(a, b, first.scored.inflation)
        names = [*first.labels.values(), *second.labels.values()]
        rows.append([*names, *gain.plain("difference").values(), gain.p, gain.note])
    columns = [
        "model",
        "encoder",
        "bag",
        "other_model",
        "other_encoder",
        "other_bag",
        *Estimate().plain("difference"),
        "p",
        "note",
    ]
    return pd.DataFrame(rows, columns=columns)


def batches_table(study: Study) -> pd.DataFrame:
    columns = {name: study.characteristics[name] for name in study.analysis.batches}
    if "block" in study.cohort and study.cohort["block"].nunique() > 1:
        columns = {"TMA block": study.cohort["block"], **columns}
    if "group" in study.cohort:
        codes = study.cohort["group"].factorize()[0]
        if not any(
            np.array_equal(codes, values.reindex(study.cohort.index).factorize()[0]) for values in columns.values()
        ):
            columns["fold group"] = study.cohort["group"]
    rows = []
    for result in study.results:
        for name, values in columns.items():
            batch = pd.factorize(values.reindex(result.scored.patient), sort=True)[0]
            scored, batch = result.scored.subset(batch >= 0), batch[batch >= 0]
            overall = inference.mean_c(inference.concordances(scored, scored.risk), scored.inflation)
            within, gap, p = inference.batch_gap(scored, batch)
            warning = (
                f"C falls from {overall.value:.2f} to {within.value:.2f} among patients with the same {name}, by more "
                "than chance: part of what the model predicts is the batch."
            )
            rows.append(
                {
                    **result.labels,
                    "batch": name,
                    "batches": len(np.unique(batch)),
                    "patients": len(batch),
                    "c_index": overall.value,
                    **within.logit_interval("c_within"),
                    "gap": gap.value,
                    "gap_p": p,
                    "flagged": None if np.isnan(p) else p < LEVEL,
                    "note": warning if p < LEVEL else notes(within.note, gap.note),
                }
            )
    return pd.DataFrame(rows, columns=BATCH_COLUMNS)
