"""What an evaluation starts from: one endpoint's outcomes, and each model's risks."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from tmasurv.settings import Analysis
from tmasurv.stats.scored import Scored

# With fewer patients followed beyond the horizon, nothing is said about it.
MIN_FOLLOWED = 5


@dataclass(frozen=True)
class Run:
    """`risks` stacks the splits: repeat, fold, patient, test, risk, inner_risk, risk_group.

    `curves`, from `curves.fit_curves`, stand in for training patients when a saved model meets a new cohort.
    """

    model: str
    encoder: str
    risks: pd.DataFrame
    uses_covariates: bool = False
    curves: dict[str, np.ndarray] | None = None
    bag: str = ""  # empty for a model that sees no image


@dataclass(frozen=True)
class Result:
    """A run joined to the outcomes."""

    run: Run
    risks: pd.DataFrame  # with time and event
    scored: Scored

    @property
    def labels(self) -> dict[str, str]:
        return {"model": self.run.model, "encoder": self.run.encoder, "bag": self.run.bag}

    def own_rows(self, table: pd.DataFrame) -> pd.DataFrame:
        return table[(table[list(self.labels)] == list(self.labels.values())).all(axis="columns")]

    @cached_property
    def splits(self) -> list[tuple[pd.DataFrame, pd.DataFrame]]:
        """The training and the test patients of each split."""
        groups = self.risks.groupby(["repeat", "fold"], sort=False)
        return [(split[~split["test"]], split[split["test"]]) for _, split in groups]


@dataclass(frozen=True)
class Study:
    cohort: pd.DataFrame  # by patient: time, event, and perhaps block and group
    characteristics: pd.DataFrame  # by patient: floats for numbers, text for categories
    runs: list[Run]
    horizon: float
    time_unit: str
    analysis: Analysis
    covariates: list[str] = field(default_factory=list)
    random_folds: bool = False  # drawn patient by patient, as opposed to the user's own or by block

    @cached_property
    def results(self) -> list[Result]:
        return [self._join(run) for run in self.runs]

    @property
    def analysed(self) -> list[Result]:
        """Those that get the clinical tables."""
        named = [result for result in self.results if result.run.model in self.analysis.models]
        return named or [result for result in self.results if not result.run.uses_covariates] or self.results

    @property
    def compares_bags(self) -> bool:
        return len({run.bag for run in self.runs if run.bag}) > 1

    @property
    def tested(self) -> Scored:
        """For what all runs share: the test patients, their outcomes and their folds."""
        return self.results[0].scored

    @property
    def validation(self) -> str:
        if self.tested.fold.any():
            return "cross-validation"
        return "external" if self.results[0].risks["test"].all() else "hold-out"

    @property
    def horizon_problem(self) -> str:
        """Why nothing can be said at the horizon, or nothing."""
        followed = int((self.tested.time > self.horizon).sum())
        if followed >= MIN_FOLLOWED:
            return ""
        return (
            f"Little can be said at the horizon of {self.horizon:g} {self.time_unit}: {followed} test patients were "
            f"followed longer. Set the endpoint's horizon to {self.tau:g} or less."
        )

    @cached_property
    def tau(self) -> float:
        """Where measures over time end: at the horizon, or earlier so that a tenth of patients are followed longer."""
        time = np.sort(self.tested.time)
        earlier = time[time < time[-min(max(len(time) // 10, MIN_FOLLOWED), len(time))]]
        return (
            self.horizon if (time > self.horizon).sum() >= len(time) - len(earlier) else float(earlier.max(initial=0))
        )

    def _join(self, run: Run) -> Result:
        # An endpoint that borrows another's models may lack some of its patients.
        risks = run.risks.join(self.cohort[["time", "event"]], on="patient", how="inner").astype({"event": bool})
        risks = risks.sort_values(["repeat", "patient"], kind="stable", ignore_index=True)
        test = risks[risks["test"]]
        if test.empty or not np.isfinite(test["risk"]).all():
            raise ValueError(f"{run.model} ({run.encoder}) has no finite risk for some test patients")

        def grid(values: pd.Series | np.ndarray) -> np.ndarray:
            return np.asarray(values).reshape(test["repeat"].nunique(), -1)

        scored = Scored.of(
            grid(test["patient"])[0],
            grid(test["time"].astype(float))[0],
            grid(test["event"])[0],
            grid(pd.factorize(test["fold"], sort=True)[0]),
            grid(test["risk"]),
            grid(test["risk_group"] == "high"),
            self.random_folds,
            pd.factorize(self.cohort["group"][grid(test["patient"])[0]], use_na_sentinel=False)[0]
            if "group" in self.cohort
            else None,
        )
        return Result(run, risks, scored)
