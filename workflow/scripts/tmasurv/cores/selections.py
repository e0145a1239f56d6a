"""Holds the bags' selections to the cores that the sheets and maps list."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from tmasurv.cores.table import SCHEMA
from tmasurv.errors import Problems
from tmasurv.inputs.attributes import USUAL_NAMES
from tmasurv.inputs.bags import ANY, Bag, find_column, holds_one_of
from tmasurv.inputs.values import quoted, some


def before_measuring(bags: Sequence[Bag], listed: pd.DataFrame) -> list[Bag]:
    """The bags, taking any value of the columns that are filled only once the tissue has been read."""
    measured = [name for name in SCHEMA if name not in USUAL_NAMES and listed[name].isna().all()]
    return [
        replace(
            bag,
            selection=bag.selection | {name: ANY for name in bag.selection if find_column(listed, name) in measured},
        )
        for bag in bags
    ]


def check_selections(listed: pd.DataFrame, bags: Sequence[Bag]) -> None:
    """Each bag must name columns and values that patients' cores have, and by default each core needs a bag."""
    cores, problems = listed[listed["used"]], Problems()
    filled = [name for name in cores if cores[name].notna().any() and name != "used"]
    for bag in bags:
        for name, values in bag.selection.items():
            column = find_column(cores, name)
            if column is None or (values != ANY and column not in filled):
                problems.add(f"Config: `bags.{bag.name}` selects by '{name}'. The cores have: {some(filled, 30)}.")
            elif values == ANY:
                continue
            elif absent := [value for value in values if not holds_one_of(cores, name, [value]).any()]:
                problems.add(
                    f"Config: `bags.{bag.name}` asks for {name} {quoted(absent)}, which no patient's core has. "
                    f"The values are {some(map(repr, sorted(set(cores[column].dropna().astype(str)))), 12)}."
                )
    problems.raise_any()
    for bag in bags:
        if len(cores) and not bag.selects(cores).any():
            problems.add(f"Config: `bags.{bag.name}` selects no core: none has all of those values. Correct it.")
    unnamed = cores[cores["stain"].isna()]
    if len(unnamed) and not bags[0].stated and bags[0].selection:
        files = unnamed["slide"].where(unnamed["slide"].notna(), unnamed["path"]).unique()
        problems.add(
            f"A stain is given for some cores, and not for those of {some(files)}. "
            "Fill in their `stain`, so that each goes to the right bag."
        )
    problems.raise_any()
