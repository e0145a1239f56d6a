"""A section is a slide; or, for core images and feature files, the cores of one block and stain."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from tmasurv.errors import InputError
from tmasurv.inputs.attributes import stain_key
from tmasurv.inputs.values import quoted, value_key


def section_label(row: Mapping[str, Any]) -> str:
    """What the config and the name of its picture call it."""
    if pd.notna(row["slide"]):
        return row["slide"]
    return " ".join(row[key] for key in ("block", "stain") if pd.notna(row[key]))


def _is_named(row: Mapping[str, Any], name: str) -> bool:
    key = value_key if pd.notna(row["slide"]) else stain_key
    return key(section_label(row)) == key(name)


def accepted_sections(sections: pd.DataFrame, accepted: list[str]) -> list[bool]:
    """Which of these the user has stated to be right."""
    rows = sections.to_dict("records")
    if unknown := [name for name in accepted if not any(_is_named(row, name) for row in rows)]:
        known = quoted(map(section_label, rows))
        raise InputError(f"Config: `identity.accepted` names {quoted(unknown)}. The sections are {known}.")
    return [any(_is_named(row, name) for name in accepted) for row in rows]


def check_listed_sections(listed: pd.DataFrame, accepted: list[str]) -> None:
    accepted_sections(listed[["block", "stain", "slide"]].drop_duplicates(), accepted)
    placed = listed[listed["slide"].isna()].dropna(subset=["block", "map_row"])
    owners = placed.groupby(["block", "stain", "map_row", "map_column"], dropna=False)["patient"]
    if len(shared := placed[owners.transform("nunique") > 1]):
        (block, _, _), rivals = next(iter(shared.groupby(["block", "map_row", "map_column"])))
        raise InputError(
            f"The sheet gives the position {rivals['position'].iloc[0]} of block {block} to "
            f"{quoted(rivals['patient'])}. Correct it, or give each block its own name."
        )
