"""Deals patients into folds, or into a training and a test set."""

import numpy as np
import pandas as pd

from tmasurv.inputs.splits import fold_column, require_enough
from tmasurv.settings import Cohort, Splitting

GROUP_TRIES = 100


def _stratified(event: np.ndarray, splitting: Splitting, rng: np.random.Generator) -> np.ndarray:
    order = np.lexsort((rng.random(len(event)), -event))  # those with an event first, each kind shuffled
    turn = np.argsort(order)
    if share := splitting.holdout:
        return np.round((turn + 1) * share).astype(int) - np.round(turn * share).astype(int)
    return turn % splitting.folds


def _grouped(patients: pd.DataFrame, shares: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Whole groups, each to the fold that is furthest from its share. The most even of several random orders wins."""
    groups = patients.groupby("group")["event"]
    sizes = np.column_stack([groups.sum() / patients["event"].sum(), groups.size() / len(patients)])

    def deal() -> tuple[float, np.ndarray]:
        filled, folds = np.zeros((len(shares), 2)), np.zeros(len(sizes), int)
        for group in rng.permutation(len(sizes)):
            folds[group] = np.argmin(filled.sum(axis=1) / shares)
            filled[folds[group]] += sizes[group]
        return float(np.square(filled - shares[:, None]).sum()), folds

    _, folds = min((deal() for _ in range(GROUP_TRIES)), key=lambda dealt: dealt[0])
    return folds[groups.ngroup()]


def make_folds(patients: pd.DataFrame, endpoint: str, cohort: Cohort, splitting: Splitting) -> pd.DataFrame:
    """A column of folds for each repeat. `patients` has event; and fold or group, if the user gave them."""
    patients = patients.sort_index()
    require_enough(patients, endpoint, cohort, splitting)
    if "fold" in patients:
        return patients[["fold"]]
    share, count = splitting.holdout, splitting.folds
    names = np.array(["train", "test"] if share else [str(fold + 1) for fold in range(count)], dtype=object)
    shares = np.array([1 - share, share] if share else [1 / count] * count)
    folds = pd.DataFrame(index=patients.index)
    for repeat in range(1, splitting.repeats + 1):
        rng = np.random.default_rng([splitting.seed, repeat])
        if "group" in patients:
            folds[fold_column(repeat)] = names[_grouped(patients, shares, rng)]
        else:
            folds[fold_column(repeat)] = names[_stratified(patients["event"].to_numpy(), splitting, rng)]
        require_enough(patients.assign(fold=folds[fold_column(repeat)]), endpoint, cohort, splitting)
    return folds
