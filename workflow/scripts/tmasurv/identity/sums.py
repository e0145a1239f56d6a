"""Sums of likeness. Between unrelated cores, each term has a mean of 0 and a variance of 1."""

from dataclasses import dataclass

import numpy as np

MIN_VARIANCE = 1.0  # less than one comparison's worth is no evidence


@dataclass(frozen=True)
class Sum:
    """One value for each assignment that is being weighed."""

    total: np.ndarray
    variance: np.ndarray  # if the cores are unrelated

    def __add__(self, other: "Sum") -> "Sum":
        return Sum(self.total + other.total, self.variance + other.variance)

    def __sub__(self, other: "Sum") -> "Sum":
        return Sum(self.total - other.total, self.variance + other.variance)

    def __getitem__(self, index: int) -> "Sum":
        return Sum(self.total[index], self.variance[index])

    @property
    def z(self) -> np.ndarray:
        return self.total / np.sqrt(np.maximum(self.variance, MIN_VARIANCE))
