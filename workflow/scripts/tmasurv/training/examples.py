"""Bags of feature rows, read a few at a time: a cohort's features need not fit in memory."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tmasurv.bags.stored import copy_rows
from tmasurv.training.interface import Patients


@dataclass(frozen=True)
class Examples:
    """What a model learns from: one bag for each patient, or one for each of their cores."""

    features: np.ndarray  # (rows, width)
    spans: np.ndarray  # (bags, 2): first row, and the row after the last
    owner: np.ndarray  # each bag's patient, counted from 0

    def read(self, rows: slice | np.ndarray) -> np.ndarray:
        return copy_rows(self.features, rows)

    def sample(self, bags: np.ndarray, most: int | None, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        """Up to `most` rows of each bag, one bag after the other, and how many each gave."""
        starts, stops = self.spans[bags].T
        sizes = np.minimum(stops - starts, most or len(self.features))
        # One row from each of equal stretches of the bag, so that every core has its part.
        place = np.arange(sizes.sum()) - np.repeat(np.cumsum(sizes) - sizes, sizes)
        length, size = np.repeat(stops - starts, sizes), np.repeat(sizes, sizes)
        rows = np.repeat(starts, sizes) + rng.integers(place * length // size, (place + 1) * length // size)
        return self.read(rows), sizes

    @cached_property
    def means(self) -> np.ndarray:
        """(bags, width)"""
        return np.stack([self.read(slice(*span)).mean(axis=0, dtype=np.float64) for span in self.spans])

    def per_patient(self, values: np.ndarray, bags: np.ndarray) -> np.ndarray:
        """The mean value of each patient among `bags`, in the patients' order."""
        patient = np.unique(self.owner[bags], return_inverse=True)[1]
        return np.bincount(patient, values) / np.bincount(patient)


def patient_bags(patients: Patients) -> Examples:
    assert patients.bags is not None
    return Examples(patients.bags.features, patients.spans(), np.arange(len(patients)))


def core_bags(patients: Patients) -> Examples:
    assert patients.bags is not None
    cores = patients.bags.cores
    owner = cores["patient"].map({patient: i for i, patient in enumerate(patients.ids)})
    cores = cores.assign(owner=owner)[owner.notna() & (cores["stop"] > cores["start"])]
    return Examples(patients.bags.features, cores[["start", "stop"]].to_numpy(np.int64), cores["owner"].to_numpy(int))


def standardisation(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each column's mean and scale. A nearly dead feature is not blown up to the size of the others."""
    mean, variance = rows.mean(axis=0, dtype=np.float64), rows.var(axis=0, dtype=np.float64)
    varies = np.ptp(rows, axis=0) > 0
    return mean, np.sqrt(variance + (0.01 * np.median(variance[varies]) if varies.any() else 1.0))
