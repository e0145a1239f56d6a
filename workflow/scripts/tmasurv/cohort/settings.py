"""The part of the config that each of the cohort's jobs reads, so that no other setting makes it run again."""

from typing import Any

from tmasurv.inputs.sheets import WAYS_IN

READING = ("clinical", "sheet", "keep", "patient", "near_ids", "missing_values", "decimal", "date_order")
JOINING = ("min_match", "fold_column", "test_values", "fold_groups")
VARIABLES = ("covariates", "categorical")


def _narrow(cohort: dict[str, Any], keys: tuple[str, ...], endpoints: list[str]) -> dict[str, Any]:
    if not cohort["patient"]:  # patients are then numbered by their values, which every job must see alike
        keys, endpoints = (*JOINING, *VARIABLES), list(cohort["endpoints"])
    outcomes = {
        name: {key: value for key, value in endpoint.items() if key != "horizon"}
        for name, endpoint in cohort["endpoints"].items()
        if name in endpoints
    }
    ways = {way: bool(cohort[way]) for way in WAYS_IN}
    return {key: cohort[key] for key in (*READING, *keys)} | ways | {"endpoints": outcomes}


def for_cohort(config: dict[str, Any], endpoint: str) -> dict[str, Any]:
    cohort = config["cohort"]
    narrow = _narrow(cohort, JOINING, [endpoint, cohort["endpoints"][endpoint]["trained_on"]])
    splitting = {key: config[key] for key in ("folds", "holdout", "repeats", "seed")}
    unused = {"folds": None} if config["holdout"] else {"folds": None, "seed": None} if cohort["fold_column"] else {}
    return {"cohort": narrow, **splitting, **unused}


def for_variables(cohort: dict[str, Any]) -> dict[str, Any]:
    return _narrow(cohort, VARIABLES, [])


def for_exclusions(cohort: dict[str, Any]) -> dict[str, Any]:
    return _narrow(cohort, JOINING, list(cohort["endpoints"]))
