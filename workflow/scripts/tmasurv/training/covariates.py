"""Covariates as numbers, coded and imputed by what the training patients show."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

MIN_LEVEL = 3  # patients; a rarer level says nothing, and a column of names would give one column per patient


@dataclass(frozen=True)
class Coding:
    """Centred columns on one scale: a unit is two standard deviations, or the presence of a level."""

    numbers: dict[str, tuple[float, float, float]]  # median, mean, unit
    levels: dict[str, pd.Series]  # each level's share of the patients

    def apply(self, covariates: pd.DataFrame) -> np.ndarray:
        """A missing number is the median. A missing, rare or unseen level is the average of the known ones."""
        columns = [np.empty((len(covariates), 0))]
        for name, (median, mean, unit) in self.numbers.items():
            columns.append((covariates[name].astype(float).fillna(median).to_numpy() - mean) / unit)
        for name, shares in self.levels.items():
            level = shares.index.get_indexer(covariates[name])[:, None]
            columns.append(((level == np.arange(len(shares))) - shares.to_numpy()) * (level >= 0))
        return np.column_stack(columns)


def learn_coding(covariates: pd.DataFrame) -> Coding:
    """Columns that do not vary among these patients are left out."""
    numbers, levels = {}, {}
    for name, values in covariates.items():
        if not pd.api.types.is_numeric_dtype(values):
            counts = values.value_counts().sort_index()
            counts = counts[counts >= MIN_LEVEL]
            if len(counts) > 1:
                levels[str(name)] = counts / counts.sum()
        elif values.nunique() > 1:
            filled = values.fillna(values.median())
            numbers[str(name)] = (values.median(), filled.mean(), 2 * values.std())
    return Coding(numbers, levels)
