"""Clinical columns as the analyses use them: banded, merged, ordered. Needs only pandas, so `check` can call it."""

import re
from collections.abc import Iterable
from itertools import pairwise

import numpy as np
import pandas as pd

from tmasurv.errors import InputError, Problems
from tmasurv.inputs.values import stated_keys, value_key
from tmasurv.settings import Analysis, Readers

# A reference level with fewer events makes every ratio against it unstable.
REFERENCE_EVENTS = 5


def natural_key(level: str) -> tuple[str, str]:
    """Sorts pT2 before pT10."""
    return re.sub(r"(?<![\d.])\d+", lambda number: number[0].zfill(20), level.casefold()), level


def is_number(values: pd.Series) -> bool:
    return pd.api.types.is_float_dtype(values) or pd.api.types.is_integer_dtype(values)


def as_levels(values: pd.Series) -> pd.Series:
    if isinstance(values.dtype, pd.CategoricalDtype):
        return values
    text = values.map((lambda value: f"{value:.12g}") if is_number(values) else str, na_action="ignore")
    return text.astype(pd.CategoricalDtype(sorted(text.dropna().unique(), key=natural_key)))


def in_bands(values: pd.Series, bands: Iterable[float]) -> pd.Series:
    cuts = sorted(bands)
    names = [f"< {cuts[0]:.12g}", *(f"{a:.12g} to < {b:.12g}" for a, b in pairwise(cuts)), f">= {cuts[-1]:.12g}"]
    return pd.cut(values, [-np.inf, *cuts, np.inf], right=False, labels=names)


def _find_level(values: pd.Series, wanted: object, setting: str) -> str:
    for level in values.cat.categories:
        if value_key(level) in stated_keys(wanted):
            return level
    levels = ", ".join(map(repr, values.cat.categories))
    raise InputError(f"config, {setting}: no patient has the level {wanted!r}. Use one of: {levels}.")


def variable(characteristics: pd.DataFrame, name: str, analysis: Analysis) -> pd.Series:
    """Numbers, or a categorical whose `attrs` may name a reference level."""
    spec, setting = analysis.variable(name), f"analysis.variables.{name}"
    values = characteristics[spec.column or name].rename(name)
    if spec.bands:
        if not is_number(values):
            raise InputError(f"config, {setting}.bands: the column holds categories, not numbers. Use merge instead.")
        values = in_bands(values, spec.bands)
    elif is_number(values) and spec.merge is None and spec.reference is None:
        return values.astype(float)
    values = as_levels(values)

    merged: dict[str, str] = {}
    for new, members in (spec.merge or {}).items():
        for member in members:
            if merged.setdefault(_find_level(values, member, f"{setting}.merge"), str(new)) != str(new):
                raise InputError(f"config, {setting}.merge: {member!r} is in two new levels. Leave it in one.")
    renamed = {level: merged.get(level, level) for level in values.cat.categories}
    values = values.astype(object).map(renamed).astype(pd.CategoricalDtype(list(dict.fromkeys(renamed.values()))))
    if spec.reference is not None:
        values.attrs["reference"] = _find_level(values, spec.reference, f"{setting}.reference")
    return values


def table_variables(covariates: list[str], analysis: Analysis) -> list[str]:
    return list(dict.fromkeys([*covariates, *analysis.variables, *(analysis.multivariable or [])]))


def design(values: pd.Series, event: np.ndarray) -> tuple[list[str], str | None, np.ndarray]:
    """The levels that occur, the reference among them, and a column for each other level. A number is one column."""
    if is_number(values):
        return ["per unit"], None, values.to_numpy(float)[:, None]
    members = {level: (values == level).to_numpy() for level in values.cat.remove_unused_categories().cat.categories}
    reference = values.attrs.get("reference")
    if reference not in members:
        reference = max(members, key=lambda level: min(event[members[level]].sum(), REFERENCE_EVENTS), default=None)
    columns = [member for level, member in members.items() if level != reference]
    return list(members), reference, np.array(columns, float).reshape(len(columns), len(values)).T


def reader_scores(characteristics: pd.DataFrame, readers: Readers) -> pd.DataFrame:
    """Each reader's score: high, low, or missing where the patient was not evaluable."""
    meaning: dict[str, str | None] = {}
    for score, values in {"high": readers.high, "low": readers.low, None: readers.not_evaluable}.items():
        for value in values:
            if {meaning.setdefault(key, score) for key in stated_keys(value)} != {score}:
                raise InputError(f"config, analysis.readers: {value!r} has two meanings. List it once.")
    keys = characteristics[readers.columns].map(value_key, na_action="ignore")
    for column in keys:
        strays = keys[column][keys[column].notna() & ~keys[column].isin(meaning)]
        if len(strays):
            raise InputError(
                f"clinical table, column {column!r}, patient {strays.index[0]}: the score {strays.iloc[0]!r} has no "
                "meaning. Add it to analysis.readers.high, low or not_evaluable."
            )
    return keys.map(meaning.get)


def check_analysis(characteristics: pd.DataFrame, analysis: Analysis, models: Iterable[str]) -> None:
    """Raise every mistake in the `analysis` settings. `characteristics` is indexed by patient."""
    problems, models = Problems(), list(dict.fromkeys(models))
    for model in analysis.models:
        if model not in models:
            problems.add(f"config, analysis.models: {model!r} is not run. Use one of: {', '.join(models)}.")
    for name in analysis.variables:
        with problems.noting():
            variable(characteristics, name, analysis)
    with problems.noting():
        reader_scores(characteristics, analysis.readers)
    problems.raise_any()
