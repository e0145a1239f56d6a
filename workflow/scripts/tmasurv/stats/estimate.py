"""An estimate with its standard error, or the reason why there is none."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit, ndtr, ndtri

LEVEL = 0.05
Z = float(ndtri(1 - LEVEL / 2))


def notes(*parts: str) -> str:
    """One cell from several sentences, each once."""
    return " ".join(dict.fromkeys(part for part in parts if part))


@dataclass(frozen=True)
class Estimate:
    value: float = np.nan
    standard_error: float = np.nan
    note: str = ""
    rough: bool = False  # from a model with too few events for its terms

    @property
    def p(self) -> float:
        """Two-sided, against zero."""
        return float(2 * ndtr(-abs(self.value) / self.standard_error))

    def plain(self, name: str) -> dict[str, float]:
        return _columns(name, self.value, self.value - Z * self.standard_error, self.value + Z * self.standard_error)

    def ratio(self, name: str) -> dict[str, float]:
        """For an estimate of a logarithm."""
        return {key: float(np.exp(np.clip(value, -700, 700))) for key, value in self.plain(name).items()}

    def logit_interval(self, name: str) -> dict[str, float]:
        """For an estimate between 0 and 1, whose interval is made on the logit scale."""
        if not 0 < self.value < 1:
            return _columns(name, self.value, np.nan, np.nan)
        reach = Z * self.standard_error / (self.value * (1 - self.value))
        return _columns(name, self.value, expit(logit(self.value) - reach), expit(logit(self.value) + reach))


def _columns(name: str, value: float, low: float, high: float) -> dict[str, float]:
    return {name: float(value), f"{name}_low": float(low), f"{name}_high": float(high)}


def over_repeats(estimates: Sequence[Estimate], inflation: float) -> Estimate:
    """The mean of the repeats, with its variance multiplied by `inflation`.

    Repeats reuse the same patients, so the error is not divided by their number. However they are correlated,
    the error of their mean is at most the mean of their errors.
    """
    value = float(np.mean([each.value for each in estimates]))
    error = float(np.mean([each.standard_error for each in estimates]) * np.sqrt(inflation))
    note, rough = notes(*(each.note for each in estimates)), any(each.rough for each in estimates)
    return Estimate(value, error if error > 1e-12 else np.nan, note, rough)
