"""One model's risks for the patients that it did not train on, in the form that every test takes."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

# Any two patients train each other's models, so each pair enters a cross-validated statistic twice. That can
# double its variance. benchmarks/calibration.py measures how the tests then keep their level.
CROSS_VALIDATION_INFLATION = 2.0
GROUP_SIZE = 4  # patients, on average; smaller groups would leave a stratified test few comparisons


@dataclass(frozen=True)
class Scored:
    patient: np.ndarray
    time: np.ndarray
    event: np.ndarray  # bool
    # These four are (repeats, patients).
    fold: np.ndarray  # codes from 0
    risk: np.ndarray  # comparable only within a fold
    score: np.ndarray  # the risk, standardised within its fold
    high: np.ndarray  # bool
    inflation: float  # of variances
    stratified: bool
    group: np.ndarray | None = None  # codes of the blocks or sites that the folds keep whole

    @classmethod
    def of(
        cls,
        patient: np.ndarray,
        time: np.ndarray,
        event: np.ndarray,
        fold: np.ndarray,
        risk: np.ndarray,
        high: np.ndarray,
        random_folds: bool,
        group: np.ndarray | None = None,
    ) -> Self:
        """Folds that were not drawn patient by patient may be blocks or sites, so tests are stratified by them."""
        score = np.zeros(risk.shape)
        for repeat, folds in enumerate(fold):
            for code in np.unique(folds):
                values = risk[repeat, folds == code]
                if np.ptp(values) > 0:
                    score[repeat, folds == code] = (values - values.mean()) / values.std()
        crossed = bool(fold.any())
        inflation = CROSS_VALIDATION_INFLATION if crossed else 1.0
        stratified = crossed and not random_folds
        return cls(
            patient,
            time,
            event.astype(bool),
            fold,
            risk,
            score,
            high,
            inflation,
            stratified,
            group if crossed else None,
        )

    @property
    def repeats(self) -> range:
        return range(len(self.fold))

    def strata(self, repeat: int) -> np.ndarray | None:
        """A group shares a look and perhaps a hazard, which a test across groups would take for an effect."""
        if not self.stratified:
            return None
        large_groups = self.group is not None and len(self.group) >= GROUP_SIZE * len(np.unique(self.group))
        return self.group if large_groups else self.fold[repeat]

    def subset(self, keep: np.ndarray) -> Self:
        names = ["patient", "time", "event", "fold", "risk", "score", "high"]
        if self.group is not None:
            names.append("group")
        return replace(self, **{name: getattr(self, name)[..., keep] for name in names})
