"""Table 1: the patients' characteristics, by split and by risk group. Unknowns are shown, but not tested."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import chi2_contingency, kruskal

from tmasurv.stats.study import Study
from tmasurv.stats.variables import as_levels, is_number, natural_key, table_variables, variable

SMALL_EXPECTED = 5
NO_TEST = "No test: the known values or the groups do not vary."


def association(values: pd.Series, groups: np.ndarray) -> dict[str, Any]:
    """Kruskal-Wallis for a number; chi-square for levels, with Yates' correction on 2 x 2 tables."""
    known = values.notna().to_numpy()
    values, (names, groups) = values[known], np.unique(groups[known], return_inverse=True)
    if values.nunique() < 2 or len(names) < 2:
        return {"test": None, "p": np.nan, "note": NO_TEST}
    if is_number(values):
        p = kruskal(*(values.to_numpy()[groups == group] for group in range(len(names)))).pvalue
        return {"test": "Kruskal-Wallis", "p": p, "note": ""}
    counts = np.zeros((values.nunique(), len(names)))
    np.add.at(counts, (pd.factorize(values)[0], groups), 1)
    test = chi2_contingency(counts)
    note = (
        "Some expected counts are under 5, so the test is rough." if test.expected_freq.min() < SMALL_EXPECTED else ""
    )
    return {"test": "chi-square", "p": test.pvalue, "note": note}


def _count(chosen: np.ndarray) -> str:
    return f"{chosen.sum()} ({chosen.mean():.0%})" if len(chosen) else "0"


def _spread(numbers: np.ndarray) -> tuple[str, str]:
    numbers = numbers[~np.isnan(numbers)]
    if not len(numbers):
        return "", ""
    low, median, high, mean, sd = (
        np.format_float_positional(value, 4, fractional=False, trim="-")
        for value in (*np.quantile(numbers, [0.25, 0.5, 0.75]), numbers.mean(), numbers.std(ddof=len(numbers) > 1))
    )
    return f"{mean} ({sd})", f"{median} ({low} to {high})"


def describe(values: pd.Series, groups: np.ndarray, names: list[str]) -> list[dict[str, Any]]:
    """One variable's rows, with a column for all patients and one for each group. The test is on the first row."""
    members = {"all": np.ones(len(values), bool), **{name: groups == name for name in names}}
    if is_number(values):
        cells = {name: _spread(values.to_numpy(float)[chosen]) for name, chosen in members.items()}
        rows = [
            {"level": level, **{name: both[index] for name, both in cells.items()}}
            for index, level in enumerate(("mean (SD)", "median (quartiles)"))
        ]
        levels = []
    else:
        rows, levels = [], [(level, values == level) for level in as_levels(values).cat.categories]
    if values.isna().any():
        levels.append(("unknown (not tested)", values.isna()))
    rows += [
        {"level": level, **{name: _count(has.to_numpy()[chosen]) for name, chosen in members.items()}}
        for level, has in levels
    ]
    rows[0] |= association(values, groups)
    return [{"variable": values.name, **row} for row in rows]


def characteristics_by(
    study: Study, shown: list[str], patients: np.ndarray, groups: np.ndarray, names: list[str]
) -> pd.DataFrame:
    rows = [{"variable": "patients", "all": str(len(groups)), **{name: str((groups == name).sum()) for name in names}}]
    for name in shown:
        spec = study.analysis.variable(name)
        if spec.bands:
            number = study.characteristics[spec.column or name].rename(name).reindex(patients)
            rows += describe(number, groups, names)[:2]
        values = variable(study.characteristics, name, study.analysis).reindex(patients)
        rows += describe(values, groups, names)
    return pd.DataFrame(rows, columns=["variable", "level", "all", *names, "test", "p", "note"])


def table1_by_split(study: Study) -> pd.DataFrame:
    """Training against test patients, or the folds of the first repeat against each other."""
    risks = study.results[0].risks
    if study.validation == "cross-validation":
        risks = risks[risks["test"] & (risks["repeat"] == risks["repeat"].min())]
        groups = ("fold " + risks["fold"].astype(str)).to_numpy()
        names = sorted(set(groups), key=natural_key)
    else:
        groups = np.where(risks["test"], "test set", "training set")
        names = sorted(set(groups.tolist()), reverse=True)
    shown = table_variables(study.covariates, study.analysis)
    return characteristics_by(study, shown, risks["patient"].to_numpy(), groups, names)


def table1_by_risk(study: Study) -> pd.DataFrame:
    """Test patients only. The tests are the ordinary ones: a wider variance would hide a risk that mirrors stage."""
    shown, tables = table_variables(study.covariates, study.analysis), []
    for result in study.analysed:
        scored = result.scored
        groups = np.where(scored.high[0], "high", "low")
        table = characteristics_by(study, shown, scored.patient, groups, ["low", "high"])
        tables.append(pd.DataFrame({**result.labels, **table}))
    return pd.concat(tables)
