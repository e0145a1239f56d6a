"""Measures that are weighted for censoring: Uno's C, AUC over time, the Brier score; and calibration.

The censoring curve comes from the whole cohort. It says nothing about any patient's risk, and a fold's is too rough.
"""

from typing import Any

import numpy as np
import pandas as pd
from sksurv.metrics import cumulative_dynamic_auc, integrated_brier_score
from sksurv.nonparametric import CensoringDistributionEstimator

from tmasurv.stats.curves import fit_curves, survival_at
from tmasurv.stats.estimate import Estimate, notes
from tmasurv.stats.inference import concordances, mean_c
from tmasurv.stats.kaplan_meier import kaplan_meier, survival_by
from tmasurv.stats.study import Result, Study

AUC_TIMES = 10
BRIER_TIMES = 50
CALIBRATION_GROUPS = 5
CALIBRATION_GROUP_SIZE = 20
CALIBRATION_COLUMNS = [
    *("model", "encoder", "bag", "time", "time_unit", "patients", "predicted"),
    *("survival", "survival_low", "survival_high", "note"),
]


def outcomes(time: Any, event: Any, last: float) -> np.ndarray:
    """For scikit-survival, with events after `last` censored: it refuses them where the censoring curve is zero."""
    time = np.asarray(time, float)
    return np.asarray(np.rec.fromarrays([np.asarray(event, bool) & (time <= last), time], names="event,time"))


def mean_auc(cohort: pd.DataFrame, sets: list[pd.DataFrame], times: np.ndarray) -> pd.DataFrame:
    """At each time, the mean AUC of the sets of patients that have an event by then and a patient followed longer."""
    everyone = outcomes(cohort["time"], cohort["event"], times.max())
    auc = np.full((len(sets), len(times)), np.nan)
    for row, patients in zip(auc, sets, strict=True):
        time, event = patients["time"].to_numpy(), patients["event"].to_numpy()
        usable = (times >= time[event].min(initial=np.inf)) & (times < time.max(initial=0))
        if usable.any():
            own = outcomes(time, event, times[usable].max())
            row[usable] = cumulative_dynamic_auc(everyone, own, patients["risk"].to_numpy(), times[usable], 0)[0]
    table = pd.DataFrame(auc, columns=times)
    return pd.DataFrame({"auc": table.mean(), "folds": table.count()})


def uno_c(study: Study, result: Result) -> Estimate:
    scored = result.scored
    if not (scored.event & (scored.time < study.tau)).any():
        return Estimate(note="No Uno's C: no event occurs while enough patients are followed.")
    censoring = CensoringDistributionEstimator().fit(outcomes(study.cohort["time"], study.cohort["event"], study.tau))
    weight = censoring.predict_ipcw(outcomes(scored.time, scored.event, study.tau)) ** 2 * (scored.time < study.tau)
    return mean_c(concordances(scored, scored.risk, weight), scored.inflation)


def predicted_survival(result: Result, times: np.ndarray) -> np.ndarray:
    """(repeats, patients, times), each from curves that the patient had no part in. NaN where there are none."""
    survival = np.full((result.scored.risk.size, len(times)), np.nan)
    row = np.cumsum(result.risks["test"].to_numpy()) - 1
    for train, test in result.splits:
        curves = result.run.curves
        if curves is None and train["event"].any():
            curves = fit_curves(train["time"], train["event"], train["inner_risk"])
        if curves is not None:
            survival[row[test.index]] = survival_at(curves, test["risk"], times)
    return survival.reshape(*result.scored.risk.shape, len(times))


def brier_scores(study: Study, survival: np.ndarray, times: np.ndarray) -> dict[str, float]:
    """The model's integrated Brier score, and that of one Kaplan-Meier curve for everyone."""
    tested = study.tested
    everyone = outcomes(study.cohort["time"], study.cohort["event"], study.tau)
    test = outcomes(tested.time, tested.event, study.tau)
    curve = kaplan_meier(tested.time, tested.event)
    alike = np.tile(curve["survival"][np.searchsorted(curve["time"], times, side="right") - 1], (len(test), 1))
    *repeats, null = (integrated_brier_score(everyone, test, each, times) for each in (*survival, alike))
    return {"integrated_brier": float(np.mean(repeats)), "integrated_brier_null": null}


def calibration_rows(study: Study, result: Result, predicted: np.ndarray) -> list[dict[str, Any]]:
    """Predicted against Kaplan-Meier survival, in equal groups by prediction. Equal predictions stay together."""
    scored = result.scored
    count = int(np.clip(len(predicted) // CALIBRATION_GROUP_SIZE, 1, CALIBRATION_GROUPS))
    group = np.searchsorted(np.quantile(predicted, np.arange(1, count) / count), predicted)
    keys = {**result.labels, "time": study.tau, "time_unit": study.time_unit}
    return [
        {
            **keys,
            "patients": members.sum(),
            "predicted": predicted[members].mean(),
            **survival_by(scored.time[members], scored.event[members], study.tau, scored.inflation),
        }
        for members in group == np.unique(group)[:, None]
    ]


def accuracy_tables(study: Study) -> dict[str, pd.DataFrame]:
    tau, horizon, tested = study.tau, np.array([study.horizon]), study.tested
    auc_times = np.union1d(np.linspace(0, tau, AUC_TIMES + 1)[1:], [] if study.horizon_problem else horizon)
    brier_times = np.linspace(tested.time.min(), tau, BRIER_TIMES)
    rows, over_time, calibration = [], [], []
    for result in study.results:
        scored = result.scored
        trains, tests = map(list, zip(*result.splits, strict=True))
        groups, uno = mean_c(concordances(scored, scored.high), scored.inflation), uno_c(study, result)
        row = {**result.labels, **groups.logit_interval("group_c_index"), **uno.logit_interval("uno_c")}
        row |= dict.fromkeys(("auc", "auc_training", "integrated_brier", "integrated_brier_null"), np.nan)
        said = [groups.note, uno.note, study.horizon_problem]

        auc = mean_auc(study.cohort, tests, auc_times)
        note = np.where(auc["folds"] == 0, "No fold has both an event by then and a patient followed longer.", "")
        over_time.append(pd.DataFrame({**result.labels, "time": auc_times, **auc, "note": note}))
        if not study.horizon_problem:
            row["auc"], used = auc.loc[study.horizon]
            row["auc_training"] = mean_auc(study.cohort, trains, horizon)["auc"].iloc[0]
            if used < len(tests):
                said.append(f"{used:.0f} of {len(tests)} folds have the events and the follow-up for an AUC.")

        survival = predicted_survival(result, brier_times)
        if not (tested.event & (tested.time < tau)).any():
            said.append("No Brier score or calibration: no event occurs while enough patients are followed.")
        elif np.isnan(survival).any():
            said.append(f"No Brier score or calibration: the training patients give no curve up to time {tau:g}.")
        else:
            row |= brier_scores(study, survival, brier_times)
            calibration += calibration_rows(study, result, survival[0, :, -1])
        rows.append({**row, "horizon": study.horizon, "tau": tau, "time_unit": study.time_unit, "note": notes(*said)})
    return {
        "accuracy": pd.DataFrame(rows),
        "auc": pd.concat(over_time),
        "calibration": pd.DataFrame(calibration, columns=CALIBRATION_COLUMNS),
    }
