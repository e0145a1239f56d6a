"""Risk scores given by eye: the readers' vote, their agreement, and how they compare with the models."""

from dataclasses import replace
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from statsmodels.stats.inter_rater import cohens_kappa

from tmasurv.stats.cox import fit_cox
from tmasurv.stats.estimate import Estimate, notes
from tmasurv.stats.inference import c_difference, concordances, hazard_ratio, mean_c
from tmasurv.stats.kaplan_meier import Panels, compare_groups
from tmasurv.stats.scored import Scored
from tmasurv.stats.study import Study
from tmasurv.stats.table1 import characteristics_by
from tmasurv.stats.variables import reader_scores

NOT_EVALUABLE = "not evaluable"
FITTED_HERE = "The two are weighted on these same patients, so their joint C is somewhat optimistic."
VOTE = {"model": "vote", "encoder": "readers", "bag": ""}


def majority_vote(scores: pd.DataFrame) -> pd.DataFrame:
    """A patient whom any reader could not score, or on whom the readers are evenly split, has no vote."""
    high, low = (scores == "high").sum(axis=1), (scores == "low").sum(axis=1)
    note = np.select([scores.isna().any(axis=1), high == low], ["Not scored by every reader.", "The vote is tied."], "")
    vote = np.where(note != "", NOT_EVALUABLE, np.where(high > low, "high", "low"))
    return pd.DataFrame({"vote": vote, "note": note}, scores.index)


def agreement(first: np.ndarray, second: np.ndarray, inflation: float = 1.0) -> dict[str, Any]:
    """Of two raters' high (True) and low scores: percent agreement, and Cohen's kappa with its p against zero."""
    counts = np.bincount(2 * first + second, minlength=4).reshape(2, 2)
    kappa = Estimate(note="No kappa: a rater did not use both scores.")
    if counts.sum(axis=0).all() and counts.sum(axis=1).all():
        # Its variance away from zero, unused here, can round to below zero.
        with np.errstate(invalid="ignore"):
            found = cohens_kappa(counts)
        kappa = Estimate(found.kappa, found.std_kappa0 * np.sqrt(inflation))
    percent = 100 * pd.Series(first == second).mean()
    return {"patients": len(first), "agreement": percent, "kappa": kappa.value, "p": kappa.p, "note": kappa.note}


def reader_agreement(scores: pd.DataFrame) -> list[dict[str, Any]]:
    high = scores.dropna() == "high"
    unanimous = 100 * (high.all(axis=1) | ~high.any(axis=1)).mean()
    note = f"{len(scores) - len(high)} of {len(scores)} test patients were not scored by every reader."
    rows = [{"first": "all readers", "second": None, "patients": len(high), "agreement": unanimous, "note": note}]
    for a, b in combinations(high, 2):
        rows.append({"first": a, "second": b, **agreement(high[a].to_numpy(), high[b].to_numpy())})
    return rows


def compare_with_vote(model: Scored, voters: Scored) -> list[dict[str, Any]]:
    """Each alone, and both in one Cox model. Every C compares the same pairs: those within the model's folds."""
    by_model, by_vote = concordances(model, model.high), concordances(voters, voters.high)
    joint = np.empty(model.risk.shape)
    for r in model.repeats:
        x = np.column_stack([model.high[r], voters.high[r]])
        joint[r] = x @ fit_cox(x, model.time, model.event, model.strata(r)).coef.clip(min=0)
    by_both = replace(mean_c(concordances(model, joint), model.inflation), note=FITTED_HERE)
    # The vote's ratio beside the model's groups, whose repeats differ: those of the first are used.
    vote_adjusted = hazard_ratio(replace(voters, stratified=model.stratified), voters.high, model.high[0])
    model_adjusted = hazard_ratio(model, model.high, voters.high[0])

    def row(analysis: str, term: str, scored: Scored, ratio: Estimate, c: Estimate) -> dict[str, Any]:
        counts = {"patients": len(scored.time), "events": scored.event.sum()}
        numbers = {**ratio.ratio("hazard_ratio"), "p": ratio.p, **c.logit_interval("c_index")}
        return {"analysis": analysis, "term": term, **counts, **numbers, "note": notes(ratio.note, c.note)}

    gain = c_difference(by_model, by_vote, model.inflation)
    return [
        row("alone", "vote", voters, hazard_ratio(voters, voters.high), mean_c(by_vote, 1.0)) | _logrank(voters),
        row("alone", "model", model, hazard_ratio(model, model.high), mean_c(by_model, model.inflation))
        | _logrank(model)
        | {**gain.plain("c_above_vote"), "c_above_vote_p": gain.p},
        row("together", "vote", voters, vote_adjusted, by_both),
        row("together", "model", model, model_adjusted, by_both),
    ]


def _logrank(scored: Scored) -> dict[str, Any]:
    groups = compare_groups(scored)
    return {name: groups[name] for name in ("logrank_p", "direction")}


def reader_tables(study: Study, panels: Panels) -> dict[str, pd.DataFrame]:
    settings, patients = study.analysis.readers, study.tested.patient
    scores = reader_scores(study.characteristics, settings).reindex(patients)
    votes = majority_vote(scores)
    evaluable = (votes["vote"] != NOT_EVALUABLE).to_numpy()
    high = np.tile((votes["vote"] == "high").to_numpy(), (len(study.tested.fold), 1))
    # Readers are not trained on the folds, so their tests are the ordinary ones.
    voters = replace(study.tested, high=high, inflation=1.0, stratified=False).subset(evaluable)

    def morphology(scored: Scored, labels: dict[str, str]) -> pd.DataFrame:
        groups = np.where(scored.high[0], "high", "low")
        table = characteristics_by(study, settings.morphology, scored.patient, groups, ["low", "high"])
        return pd.DataFrame({**labels, **table})

    agreements, survival, morphologies = reader_agreement(scores), [], [morphology(voters, VOTE)]
    for result in study.analysed:
        model = result.scored.subset(evaluable)
        inputs = (
            f"{result.run.encoder}, {result.run.bag}" if study.compares_bags and result.run.bag else result.run.encoder
        )
        name = f"{result.run.model} ({inputs})"
        agreements.append(
            {"first": "vote", "second": name, **agreement(voters.high[0], model.high[0], model.inflation)}
        )
        survival += [{**result.labels, **row} for row in compare_with_vote(model, voters)]
        morphologies.append(morphology(model, result.labels))
        if evaluable.any():
            panels.add(voters, "readers", result.labels, level="vote")
            panels.add(model, "readers", result.labels, level="model")
    listed = pd.concat([scores.add_prefix("reader "), votes], axis=1)
    return {
        "readers_votes": listed.rename_axis("patient").reset_index(),
        "readers_agreement": pd.DataFrame(agreements),
        "readers_survival": pd.DataFrame(survival),
        "readers_morphology": pd.concat(morphologies),
    }
