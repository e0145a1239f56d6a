"""An endpoint's time and event, from the columns that hold them."""

import pandas as pd

from tmasurv.errors import InputError, Problems
from tmasurv.inputs.dates import days_between
from tmasurv.inputs.values import DASHES, among, numbers, place, quoted, require_values, value_key
from tmasurv.settings import Cohort, Endpoint

DAYS = {"days": 1, "weeks": 7, "months": 365.25 / 12, "years": 365.25}


def endpoint_columns(endpoint: Endpoint) -> list[str]:
    return [name for name in (endpoint.time, endpoint.start, endpoint.end, endpoint.event) if name]


def read_times(table: pd.DataFrame, name: str, cohort: Cohort) -> pd.Series:
    """In the endpoint's time_unit."""
    endpoint = cohort.endpoints[name]
    if endpoint.time and not endpoint.start and not endpoint.end:
        column = table[endpoint.time]
        remedy = "Correct it, or add it to cohort.missing_values. For dates, give start and end instead of time"
        times, fault = numbers(column, cohort.decimal, remedy), "is a negative time"
    elif endpoint.start and endpoint.end and not endpoint.time:
        column = table[endpoint.end]
        days = days_between(table[endpoint.start], column, cohort.date_order)
        times, fault = days / DAYS[endpoint.time_unit], f"is before '{endpoint.start}'"
    else:
        raise InputError(f"Give cohort.endpoints.{name} either time, or both start and end.")
    if not (negative := column[times < 0]).empty:
        raise InputError(f"{place(negative)}: {quoted(negative)} {fault}. Correct it, or empty the cell.")
    return times


def read_events(raw: pd.Series, column: pd.Series, name: str, endpoint: Endpoint) -> pd.Series:
    """1, 0 or NaN. `column` is `raw` without its missing values; a stated value wins over those."""
    events, stated, problems = pd.Series(float("nan"), raw.index), pd.Series(0, raw.index), Problems()
    meanings = {
        "event_values": (endpoint.event_values, 1.0),
        "censored_values": (endpoint.censored_values, 0.0),
        "unknown_values": (endpoint.unknown_values, float("nan")),
    }
    for key, (values, state) in meanings.items():
        with problems.noting():
            require_values(raw, values, f"cohort.endpoints.{name}.{key}")
        found = among(raw, values)
        events[found] = state
        stated += found
    problems.raise_any()
    if not (twice := raw[stated > 1]).empty:
        raise InputError(f"cohort.endpoints.{name} gives {quoted(twice)} two meanings. Keep it in one list.")
    present = (column.notna() & ~raw.isin(DASHES)) | (stated > 0)
    rest = raw[present & (stated == 0)]
    if not rest.empty and (raw[present].map(value_key).nunique() > 2 or endpoint.censored_values):
        raise InputError(
            f"{place(rest)}: {quoted(rest)} has no stated meaning. "
            f"Put each value in event_values, censored_values or unknown_values of cohort.endpoints.{name}."
        )
    events[rest.index] = 0.0
    if not (events == 0).any() and (unstated := raw[~present]).size:
        raise InputError(
            f"{place(unstated)}: nobody is censored, and {quoted(unstated)} counts as missing. "
            f"Put it in censored_values or unknown_values of cohort.endpoints.{name}."
        )
    return events
