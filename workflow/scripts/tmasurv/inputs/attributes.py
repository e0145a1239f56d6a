"""What sheets and maps say of a core besides whose it is: its stain, its kind of tissue, and the user's own columns."""

import re
from collections.abc import Mapping

import pandas as pd

from tmasurv.inputs.reader import name_key
from tmasurv.inputs.values import clean_text, value_key

# The names under which labs keep each attribute, best first.
USUAL_NAMES = {
    "stain": ("stain", "stains", "staining", "antibody"),
    "tissue_type": ("tissue type",),  # `tissue_types.py` looks for it under other names
    "block": ("block", "tma block"),
    "position": ("position", "core position"),
}
MAP_ATTRIBUTES = ["stain", "tissue_type"]  # which a map can give, as well as a sheet
ColumnNames = Mapping[str, str | None]  # `cohort.map_columns`


def with_attributes(own: pd.DataFrame, attributes: list[str], stated: ColumnNames) -> pd.DataFrame:
    """The user's own columns, and each of `attributes` that one of them holds, under our name for it."""
    by_key = {name_key(name): name for name in own}
    table = own.copy()
    for attribute in attributes:
        names = filter(None, [stated.get(attribute), *USUAL_NAMES[attribute]])
        matches = [by_key[key] for name in names if (key := name_key(name)) in by_key]
        if not matches:
            continue
        if name_key(matches[0]) == name_key(attribute):
            del table[matches[0]]
        table[attribute] = own[matches[0]]
    return table


def as_dicts(table: pd.DataFrame) -> list[dict[str, str]]:
    """Each row's filled cells."""
    names = list(table.columns)
    return [
        {name: clean_text(cell) for name, cell in zip(names, row, strict=True) if pd.notna(cell)}
        for row in table.to_numpy()
    ]


def stain_key(stain: object) -> str:
    """Equal for H&E, HE and H and E, and for Ki-67 and Ki67."""
    return re.sub(r"\band\b|[\W_]+", "", value_key(stain)) or value_key(stain)
