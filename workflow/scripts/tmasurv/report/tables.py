"""The result tables as a reader wants them: rounded, with each interval beside its estimate."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from tmasurv.inputs.encoders import CLINICAL, DESCRIPTORS
from tmasurv.stats.p_values import p_value
from tmasurv.tables import read_result

TEXT = ("variable", "level", "all", "low", "high", "batch", "first", "second")
DETAILS = [
    *("c_index_sd", "c_index_median", "logrank_p_naive", "validation"),
    *("adjusted_patients", "adjusted_direction", "adjusted_rough", "adds_to_covariates"),
]
# A file's title, and the columns that only its CSV has.
TABLES = {
    "summary": ("Each model's performance", DETAILS),
    "table1": ("Table 1: characteristics by risk group", []),
    "table1_splits": ("Table 1: characteristics by split", []),
    "table2": ("Table 2: hazard ratios", ["few_events"]),
    "horizon": ("Survival at the horizon", []),
    "accuracy": ("Other measures of accuracy", ["time_unit"]),
    "subgroups": ("High against low risk, within subgroups", []),
    "batches": ("Batch effects", []),
    "differences": ("Differences in C-index between models", []),
    "readers_agreement": ("Agreement between readers", []),
    "readers_survival": ("The readers' vote and the models", []),
    "readers_morphology": ("Morphology by risk group", []),
}
# The two ratios of the summary are not in one unit.
SUMMARY_NAMES = {
    "Hazard ratio": "Hazard ratio, high against low",
    "Adjusted hazard ratio": "Adjusted ratio per SD of risk",
}
WORDS = {"c_index": "C-index", "uno_c": "Uno's C", "auc": "AUC", "c_within": "C within", "c_above": "C above", "_": " "}


@dataclass(frozen=True)
class Table:
    title: str
    header: list[str]
    rows: list[list[str]]
    file: str = ""
    notes: tuple[str, ...] = ()


def _cell(column: str, value: Any) -> str:
    if pd.isna(value):
        return ""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if not isinstance(value, float):
        return str(value)
    if column == "p" or column.endswith("_p"):
        return p_value(value)
    counted = column.endswith(("patients", "events", "at_risk", "horizon", "tau"))
    return f"{value:.0f}" if counted and value.is_integer() else f"{value:.2f}"


def _heading(column: str) -> str:
    for word, shown in WORDS.items():
        column = column.replace(word, shown)
    return column if column == "p" else column[0].upper() + column[1:]


def as_text(table: pd.DataFrame, title: str, file: str = "") -> Table:
    table = table.dropna(axis="columns", how="all")
    cells = pd.DataFrame({name: [_cell(name, value) for value in table[name].tolist()] for name in table})
    headings = {name: _heading(name) for name in cells}
    if "adjusted_hazard_ratio" in cells:
        headings = {name: SUMMARY_NAMES.get(heading, heading) for name, heading in headings.items()}
    for name in [name for name in cells if f"{name}_low" in cells and f"{name}_high" in cells]:
        low, high = cells.pop(f"{name}_low"), cells.pop(f"{name}_high")
        cells[name] += (" (" + low + " to " + high + ")").where(low != "", "")
        headings[name] += " (95% CI)"
    notes = tuple(dict.fromkeys(filter(None, cells.get("note", []))))
    if notes:  # as footnotes, or they would push the table off the page
        cells["note"] = [str(notes.index(note) + 1) if note else "" for note in cells["note"]]
    return Table(title, [headings[name] for name in cells], cells.to_numpy().tolist(), file, notes)


def result_tables(folder: Path, names: list[str], titles: Mapping[str, str]) -> list[Table]:
    tables = []
    for name, (title, hidden) in TABLES.items():
        if name in names and len(table := read_result(folder / f"{name}.csv", TEXT)):
            if "encoder" in table and len(set(table.encoder.dropna()) - {CLINICAL, DESCRIPTORS}) <= 1:
                hidden = [*hidden, "encoder", "other_encoder"]
            if "bag" in table and table["bag"].nunique() <= 1:
                hidden = [*hidden, "bag", "other_bag"]
            for column in table.columns.intersection(["model", "other_model"]):
                table[column] = table[column].map(lambda model: titles.get(model, model))
            tables.append(as_text(table.drop(columns=hidden, errors="ignore"), title, f"{folder}/{name}.csv"))
    return tables
