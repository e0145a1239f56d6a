"""What each of the cohort's jobs reads of the settings. The rest is blanked, so that no edit there reruns it."""

from dataclasses import replace

from tmasurv.settings import Cohort, Splitting


def _with_outcomes(cohort: Cohort, names: list[str | None]) -> Cohort:
    endpoints = {name: replace(endpoint, horizon=None) for name, endpoint in cohort.endpoints.items() if name in names}
    return replace(cohort, endpoints=endpoints)


def for_exclusions(cohort: Cohort) -> Cohort:
    cohort = _with_outcomes(cohort, list(cohort.endpoints))
    # With no IDs, patients are numbered by their values, which every job must then see alike.
    return replace(cohort, covariates=[], categorical=[]) if cohort.patient else cohort


def for_cohort(cohort: Cohort, endpoint: str) -> Cohort:
    cohort = for_exclusions(cohort)
    return _with_outcomes(cohort, [endpoint, cohort.endpoints[endpoint].trained_on]) if cohort.patient else cohort


def for_variables(cohort: Cohort) -> Cohort:
    if not cohort.patient:
        return for_exclusions(cohort)
    return replace(cohort, endpoints={}, min_match=0, fold_column=None, test_values=[], fold_groups=None)


def for_folds(cohort: Cohort, splitting: Splitting) -> Splitting:
    if cohort.fold_column:
        return replace(splitting, folds=0, seed=0)
    return replace(splitting, folds=0) if splitting.holdout else splitting
