"""The splits into training and test patients. They are known before any job runs."""

from typing import NamedTuple

import pandas as pd

from tmasurv.errors import InputError
from tmasurv.inputs.clinical import read_kept_rows, without_missing
from tmasurv.inputs.names import file_name
from tmasurv.inputs.values import among, levels, quoted, require_values, value_key
from tmasurv.settings import Cohort, Splitting

MAX_FOLDS = 50
INNER_FOLDS = 5  # within a split's training patients
MIN_TRAINING_EVENTS = INNER_FOLDS
MIN_TEST_EVENTS = 2  # in a hold-out
TRAIN, TEST = ("train", "training"), ("test", "testing", "validation", "val", "holdout")


class Split(NamedTuple):
    name: str
    repeat: int
    fold: str


HOLDOUT = Split("holdout", 1, "test")


def fold_column(repeat: int) -> str:
    return "fold" if repeat == 1 else f"fold_{repeat}"


def own_folds(column: pd.Series, cohort: Cohort) -> pd.Series:
    """The user's folds. For a hold-out they are train and test."""
    test_values = cohort.test_values
    keys = set(column.dropna().map(value_key))
    if not test_values and keys & set(TRAIN):
        test_values = list(keys & set(TEST))
        if len(keys) != 2 or not test_values:
            raise InputError(
                f"{cohort.clinical}, column '{cohort.fold_column}' holds {quoted(sorted(keys))}. "
                "Name the test set's values in cohort.test_values."
            )
    if not test_values:
        return column
    return among(column, test_values).map({True: "test", False: "train"}).where(column.notna())


def _own_fold_names(cohort: Cohort, name: str) -> list[str]:
    table, kept = read_kept_rows(cohort, [name])
    require_values(table[name][kept], cohort.test_values, "cohort.test_values")
    folds = set(own_folds(levels(without_missing(table[name][kept], cohort)), cohort).dropna())
    if not 2 <= len(folds) <= MAX_FOLDS:
        raise InputError(
            f"{table.attrs['source']}, column '{name}' gives {len(folds)} fold(s), and 2 to {MAX_FOLDS} are needed. "
            "Correct it or cohort.fold_column."
        )
    return sorted(folds, key=lambda fold: (len(fold), fold))


def _check_settings(cohort: Cohort, splitting: Splitting) -> None:
    if cohort.fold_groups and cohort.fold_column:
        raise InputError("cohort.fold_column and cohort.fold_groups do not go together. Keep one.")
    used = {
        "cohort.fold_column": cohort.fold_column,
        "holdout": splitting.holdout,
        "repeats": splitting.repeats > 1,
    }
    if len(clash := [name for name, value in used.items() if value]) > 1:
        raise InputError(f"{' and '.join(clash)} do not go together. Keep one.")
    if cohort.test_values and not cohort.fold_column:
        raise InputError("cohort.test_values needs cohort.fold_column, the column that holds them.")


def splits(cohort: Cohort, splitting: Splitting) -> list[Split]:
    """A split's test patients are those whose `fold_column(repeat)` is `fold`."""
    if not cohort.clinical:
        return []
    _check_settings(cohort, splitting)
    if splitting.holdout:
        return [HOLDOUT]
    folds = (
        _own_fold_names(cohort, cohort.fold_column)
        if cohort.fold_column
        else [str(i + 1) for i in range(splitting.folds)]
    )
    if set(folds) == {"train", "test"}:
        return [HOLDOUT]
    return [
        Split(file_name(f"fold_{fold}" if repeat == 1 else f"repeat_{repeat}_fold_{fold}"), repeat, fold)
        for repeat in range(1, splitting.repeats + 1)
        for fold in folds
    ]


def require_enough(patients: pd.DataFrame, endpoint: str, cohort: Cohort, splitting: Splitting) -> None:
    """Stop unless these patients (event; fold and group, if known) can fill the splits."""
    events, whole = int(patients["event"].sum()), f"Endpoint {endpoint} has {len(patients)} patients"
    if "fold" in patients:
        for split in (split for split in splits(cohort, splitting) if split.repeat == 1):
            test = patients["fold"] == split.fold
            if not test.any():
                raise InputError(f"{whole}, and none is in fold '{split.fold}'. Leave it out with cohort.keep.")
            tested = patients["event"][test].sum()
            if events - tested < MIN_TRAINING_EVENTS or (split == HOLDOUT and tested < MIN_TEST_EVENTS):
                raise InputError(
                    f"{whole} and {events} events, of which {tested:.0f} are in fold "
                    f"'{split.fold}'. That leaves too few on one side. Split the patients more evenly."
                )
        return
    folds = 2 if splitting.holdout else splitting.folds
    if events * (1 - (splitting.holdout or 1 / folds)) < MIN_TRAINING_EVENTS:
        raise InputError(f"{whole} and only {events} events, too few to model. Check its event_values.")
    if events < folds:
        raise InputError(f"{whole} and {events} events, too few for {folds} folds. Set folds to {events} or fewer.")
    if "group" in patients and (groups := patients["group"].nunique()) < folds:
        remedy = f"Set folds to {groups}" if groups > 1 else "Remove cohort.fold_groups"
        raise InputError(f"{whole} in {groups} separate group(s), too few for {folds} folds. {remedy}.")
