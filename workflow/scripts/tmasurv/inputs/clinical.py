"""The clinical table, as one row of typed values for each patient."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

import pandas as pd

from tmasurv.errors import InputError, Problems
from tmasurv.inputs.endpoints import DAYS, endpoint_columns, read_events, read_times
from tmasurv.inputs.ids import read_ids
from tmasurv.inputs.reader import name_key, read_table
from tmasurv.inputs.values import (
    DASHES,
    among,
    is_missing,
    levels,
    numbers,
    place,
    quoted,
    readings,
    require_values,
    some,
)
from tmasurv.settings import Cohort, Endpoint

HORIZON_YEARS = 10
MANY_LEVELS = 20
WITH_UNIT = re.compile(r"-?\d[\d.,]* ([^\W\d]\S*)")


@dataclass(frozen=True)
class Clinical:
    """Tables are indexed by patient, sorted."""

    source: str
    rows: pd.Series  # each patient's first row in the file
    outcomes: dict[str, pd.DataFrame]  # time and event by endpoint, with missing values
    variables: pd.DataFrame  # the covariates and further columns: floats, or text for categories
    design: pd.DataFrame  # fold and group, where the table gives them
    not_kept: list[str]  # patients whom `keep` leaves out
    nameless: list[int]  # rows with no ID


def horizon(endpoint: Endpoint) -> float:
    """In the endpoint's time_unit."""
    return float(endpoint.horizon or HORIZON_YEARS * DAYS["years"] / DAYS[endpoint.time_unit])


def design_columns(cohort: Cohort) -> dict[str, str]:
    """The clinical columns that decide folds. Where the tissue has blocks, `block` means those."""
    group = None if cohort.has_blocks and cohort.fold_groups == "block" else cohort.fold_groups
    return {role: name for role, name in {"fold": cohort.fold_column, "group": group}.items() if name}


def read_kept_rows(cohort: Cohort, columns: Iterable[str]) -> tuple[pd.DataFrame, pd.Series]:
    """The raw text of these columns, and which rows `keep` keeps."""
    assert cohort.clinical is not None
    keep = cohort.keep
    names = [*columns, *keep]
    table = read_table(cohort.clinical, names, (), cohort.sheet, names, "Name one as cohort.sheet")
    kept, problems = pd.Series(True, table.index), Problems()
    for name, values in keep.items():
        with problems.noting():
            require_values(table[name], values, "cohort.keep")
        kept &= among(table[name], values)
    problems.raise_any()
    if not kept.any():
        which = " that cohort.keep keeps" if keep else ""
        raise InputError(f"{table.attrs['source']} has no patients{which}.")
    return table, kept


def without_missing(raw: pd.Series, cohort: Cohort) -> pd.Series:
    return raw.mask(raw.map(is_missing).astype(bool) | among(raw, cohort.missing_values))


def _variable(column: pd.Series, cohort: Cohort) -> pd.Series:
    if name_key(str(column.name)) in map(name_key, cohort.categorical):
        return levels(column)
    cells = levels(column).dropna()
    units = {found[1] if (found := WITH_UNIT.fullmatch(text)) else None for text in cells}
    if len(units) == 1 and (unit := units.pop()):
        bare = column.map(lambda text: text[: -len(unit)].strip() if text not in DASHES else text, na_action="ignore")
        return numbers(bare, cohort.decimal)
    # 65 y and <5 are measurements too, unless they are few enough to be a grade's or a stage's levels.
    measured = cells.nunique() > MANY_LEVELS / 2 and cells.map(lambda text: bool(re.match(r"\W*\d", text))).mean() > 0.5
    if measured or cells.map(lambda text: bool(readings(text))).sum() >= len(cells) / 2:
        remedy = "Correct it, add it to cohort.missing_values, or list the column in cohort.categorical"
        return numbers(column, cohort.decimal, remedy)
    return levels(column)


def _check_covariate(column: pd.Series, source: str) -> None:
    if column.isna().all():
        raise InputError(f"{source}, column '{column.name}' has no values. Take it out of cohort.covariates.")
    if column.dtype == object and column.nunique() > max(MANY_LEVELS, column.count() / 2):
        raise InputError(
            f"{source}, column '{column.name}' has {column.nunique()} categories ({quoted(column.dropna())}), "
            "too many for a covariate. Group them, or take it out of cohort.covariates."
        )


def _check_names(cohort: Cohort) -> None:
    outcomes = {name_key(name) for one in cohort.endpoints.values() for name in (one.time, one.end, one.event) if name}
    if leaks := [name for name in cohort.covariates if name_key(name) in outcomes]:
        raise InputError(f"{quoted(leaks)} is an outcome, so it cannot predict one. Take it out of cohort.covariates.")
    if not cohort.patient and cohort.has_tissue:
        raise InputError(f"Set cohort.patient to the column of {cohort.clinical} that holds the patients' IDs.")


def _parse(raw: pd.DataFrame, cohort: Cohort, variables: list[str]) -> pd.DataFrame:
    """Typed columns, each keyed by (what it is for, its role or name, its name in the file)."""
    table, problems = raw.apply(without_missing, cohort=cohort), Problems()
    table.attrs = raw.attrs
    parsed = {}
    for name in variables:
        with problems.noting():
            parsed["variable", name, name] = _variable(table[name], cohort)
            if name in cohort.covariates:
                _check_covariate(parsed["variable", name, name], raw.attrs["source"])
    for role, name in design_columns(cohort).items():
        parsed["design", role, name] = levels(table[name])
    for name, endpoint in sorted(cohort.endpoints.items()):
        event = endpoint.event
        with problems.noting():
            parsed[f"outcome {name}", "time", endpoint_columns(endpoint)[0]] = read_times(table, name, cohort)
        with problems.noting():
            parsed[f"outcome {name}", "event", event] = read_events(raw[event], table[event], name, endpoint)
    problems.raise_any()
    return pd.DataFrame(parsed, raw.index)


def _numbered(parsed: pd.DataFrame, cohort: Cohort) -> pd.Series:
    """IDs for a table with none. They follow the values, so that the order of rows changes no result."""
    late = [key for key in parsed if key[0] == "variable" and key[1] not in cohort.covariates]
    order = parsed.sort_values([*(key for key in parsed if key not in late), *late]).index
    return pd.Series([f"{number:0{len(str(len(order)))}}" for number in range(1, len(order) + 1)], order)[parsed.index]


def _require_agreement(parsed: pd.DataFrame, ids: pd.Series) -> None:
    problems = Problems()
    for key in parsed:
        differing = parsed[key].groupby(ids).nunique(dropna=False).loc[lambda count: count > 1].index
        if not differing.empty:
            rows = ids[ids == differing[0]].rename(key[2])
            others = f" So do those of {some(differing[1:], 3)}." if len(differing) > 1 else ""
            problems.add(
                f"{place(rows)}: the rows of patient {differing[0]} differ.{others} "
                "Keep one row for each patient, or pick rows with cohort.keep."
            )
    problems.raise_any()


def read_clinical(cohort: Cohort, further: Iterable[str] = ()) -> Clinical:
    """Read the columns that `cohort` names, and `further` ones as variables."""
    _check_names(cohort)
    patient = cohort.patient
    variables = list(dict.fromkeys([*cohort.covariates, *further]))
    outcomes = [name for endpoint in cohort.endpoints.values() for name in endpoint_columns(endpoint)]
    table, kept = read_kept_rows(
        cohort, [*filter(None, [patient]), *outcomes, *variables, *design_columns(cohort).values()]
    )
    not_kept, nameless = [], []
    if patient:
        ids = read_ids(table[patient])
        not_kept = sorted(set(ids[~kept].dropna()) - set(ids[kept].dropna()))
        nameless = list(table.index[kept & ids.isna()])
        kept &= ids.notna()
        if not kept.any():
            raise InputError(f"{table.attrs['source']}, column '{patient}' holds no IDs. Correct cohort.patient.")
    parsed = _parse(table[kept], cohort, variables)
    ids = ids[kept] if patient else _numbered(parsed, cohort)
    _require_agreement(parsed, ids)
    patients = ids.rename("patient")

    def part(purpose: str) -> pd.DataFrame:
        columns = {key[1]: parsed[key] for key in parsed if key[0] == purpose}
        return pd.DataFrame(columns, parsed.index).groupby(patients).first()

    return Clinical(
        source=table.attrs["source"],
        rows=parsed.index.to_series().groupby(patients).first(),
        outcomes={name: part(f"outcome {name}") for name in cohort.endpoints},
        variables=part("variable"),
        design=part("design"),
        not_kept=not_kept,
        nameless=nameless,
    )
