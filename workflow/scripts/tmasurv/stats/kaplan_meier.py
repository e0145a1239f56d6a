"""The two risk groups: their curves, numbers at risk, comparison, and survival at the horizon."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.special import ndtr
from sksurv.nonparametric import kaplan_meier_estimator

from tmasurv.stats.estimate import Z, notes
from tmasurv.stats.inference import direction, group_logrank, hazard_ratio
from tmasurv.stats.scored import Scored
from tmasurv.stats.study import MIN_FOLLOWED, Study

# Long follow-up in these units is labelled in years.
PER_YEAR = {"days": 365.25, "weeks": 365.25 / 7}
MAX_INTERVALS = 6


def kaplan_meier(time: np.ndarray, event: np.ndarray, inflation: float = 1.0) -> dict[str, np.ndarray]:
    """The curve from time zero, with a pointwise log-log band whose variance is multiplied by `inflation`."""
    level = float(2 * ndtr(Z * np.sqrt(inflation)) - 1)
    times, survival, band = kaplan_meier_estimator(event, time, conf_level=level, conf_type="log-log")
    censored = np.bincount(np.searchsorted(times, time[~event]), minlength=len(times))
    return {
        "time": np.append(0, times),
        "survival": np.append(1, survival),
        "survival_low": np.append(1, band[0]),
        "survival_high": np.append(1, band[1]),
        "censored": np.append(0, censored),
    }


def survival_by(time: np.ndarray, event: np.ndarray, when: float, inflation: float = 1.0) -> dict[str, Any]:
    """Kaplan-Meier survival at one time, with its interval and a note."""
    none = {"survival": np.nan, "survival_low": np.nan, "survival_high": np.nan}
    if not len(time):
        return {**none, "note": "No patient is in this group."}
    curve = kaplan_meier(time, event, inflation)
    at = np.searchsorted(curve["time"], when, side="right") - 1
    survival = curve["survival"][at]
    if when > time.max() and survival > 0:
        return {**none, "note": "No patient of this group was followed that long."}
    if survival in (0, 1):
        return {**none, "survival": survival, "note": "No interval: the curve is at 0 or 1."}
    return {**{name: curve[name][at] for name in none}, "note": ""}


def time_ticks(last: float, time_unit: str) -> pd.DataFrame:
    """Round times for the axis: `time` in the endpoint's unit, and `tick` as it is labelled, in `tick_unit`."""
    per_tick, unit = (PER_YEAR[time_unit], "years") if last > 2 * PER_YEAR.get(time_unit, np.inf) else (1, time_unit)
    steps = [step * 10.0**power for power in range(-2, 9) for step in (1, 2, 3, 5)]
    if unit == "months" and last > 12:
        steps = [3, 6, *(12 * years for years in steps if years >= 1)]
    step = next(step for step in steps if last / per_tick / step < MAX_INTERVALS + 1)
    ticks = np.round(step * np.arange(last / per_tick // step + 1), 2)
    return pd.DataFrame({"time": ticks * per_tick, "tick": ticks, "tick_unit": unit})


def compare_groups(scored: Scored) -> dict[str, Any]:
    test, ratio = group_logrank(scored), hazard_ratio(scored, scored.high)
    return {
        "patients": len(scored.time),
        "events": int(scored.event.sum()),
        "logrank_p": test.p,
        "direction": direction(test),
        **ratio.ratio("hazard_ratio"),
        "note": notes(test.note, ratio.note if np.isfinite(test.value) else ""),
    }


class Panels:
    """Gathers the curves and the numbers at risk of every Kaplan-Meier panel. Of repeats, the first is drawn."""

    def __init__(self, study: Study) -> None:
        self.ticks = time_ticks(study.tested.time.max(), study.time_unit)
        self.curves: list[pd.DataFrame] = []
        self.at_risk: list[pd.DataFrame] = []

    def add(self, scored: Scored, figure: str, labels: dict[str, str], variable: str = "", level: str = "") -> None:
        for group, members in (("low", ~scored.high[0]), ("high", scored.high[0])):
            keys = {"figure": figure, **labels, "variable": variable, "level": level, "risk_group": group}
            time = scored.time[members]
            at_risk = (time >= self.ticks["time"].to_numpy()[:, None]).sum(axis=1)
            self.at_risk.append(pd.DataFrame({**keys, **self.ticks, "at_risk": at_risk}))
            if members.any():
                curve = kaplan_meier(time, scored.event[members], scored.inflation)
                self.curves.append(pd.DataFrame({**keys, **curve}))


def horizon_table(study: Study) -> pd.DataFrame:
    rows = []
    for result in study.results:
        scored = result.scored
        for group, members in (("low", ~scored.high[0]), ("high", scored.high[0])):
            keys = {**result.labels, "risk_group": group, "horizon": study.horizon, "time_unit": study.time_unit}
            time, event = scored.time[members], scored.event[members]
            counts = {"patients": len(time), "events": event.sum(), "at_risk": (time >= study.horizon).sum()}
            row = {**keys, **counts, **survival_by(time, event, study.horizon, scored.inflation)}
            trained = [train[train["risk_group"] == group] for train, _ in result.splits]
            # The model has seen these outcomes, so no interval would hold.
            seen = [survival_by(t["time"].to_numpy(), t["event"].to_numpy(), study.horizon) for t in trained]
            row["survival_training"] = pd.Series([each["survival"] for each in seen]).mean()
            # Follow-up that is cut at the horizon still gives a survival there, though no AUC.
            if (study.tested.time >= study.horizon).sum() < MIN_FOLLOWED:
                row |= {name: np.nan for name in row if name.startswith("survival")} | {"note": study.horizon_problem}
            rows.append(row)
    return pd.DataFrame(rows)
