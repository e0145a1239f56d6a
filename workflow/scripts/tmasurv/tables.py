"""The CSV and JSON files that the pipeline writes. Users' tables are read by `inputs.reader`."""

import json
import re
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import pandas as pd

# Identifiers and labels, in whichever table they stand: 007 must not come back as 7.
TEXT_COLUMNS = (
    "patient",
    "core_id",
    "bag",
    "other_bag",
    "stain",
    "reason_code",
    "reason_detail",
    "slide",
    "source",
    "position",
    "fold",
    "block",
    "model",
    "encoder",
    "endpoint",
    "reason",
    "fingerprint",
)
# A spreadsheet runs text that starts like this. A leading quote is escaped too, so that reading undoes writing.
FORMULA = re.compile(r"['=+@\t\r]|-(?![\d.]+(e[+-]?\d+)?$)")


def _escape(value: object) -> object:
    return f"'{value}" if isinstance(value, str) and FORMULA.match(value) else value


def _unescape(value: object) -> object:
    return value.removeprefix("'") if isinstance(value, str) else value


def _map_text(table: pd.DataFrame, change: Callable[[object], object]) -> pd.DataFrame:
    text = table.select_dtypes(exclude=["number", "bool"]).columns
    changed = table.copy()
    for name in text:
        changed[name] = pd.Series([change(value) for value in table[name]], table.index, object)
    return changed.rename(columns=change)


def write_table(table: pd.DataFrame, path: str | Path) -> None:
    """Write without the index. A missing value is an empty cell."""
    _map_text(table, _escape).to_csv(path, index=False)


def read_result(path: str | Path, text: Iterable[str] = (), rows: int | None = None) -> pd.DataFrame:
    """Read what `write_table` wrote. `text` names further columns that must not become numbers."""
    types = {_escape(name): str for name in (*TEXT_COLUMNS, *text)}
    table = pd.read_csv(
        path, nrows=rows, dtype=types, keep_default_na=False, na_values=[""], float_precision="round_trip"
    )
    return _map_text(table, _unescape)


def write_json(value: Any, path: str | Path) -> None:
    Path(path).write_text(json.dumps(value, indent=1))


def read_json(path: str | Path) -> Any:
    return json.loads(Path(path).read_text())


def by_stem(paths: Iterable[str]) -> dict[str, str]:
    """Result files, by the slide or source that each is named after."""
    return {Path(path).stem: path for path in paths}
