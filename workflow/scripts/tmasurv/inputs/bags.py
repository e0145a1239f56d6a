"""Which cores each set of image models sees."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

import pandas as pd

from tmasurv.inputs.attributes import stain_key
from tmasurv.inputs.names import file_name
from tmasurv.inputs.reader import name_key
from tmasurv.inputs.tissue_types import tissue_key
from tmasurv.inputs.values import among, value_key
from tmasurv.settings import Value

ANY = "any"  # in place of a list of values: every value is taken, and pooling them is meant
WHOLE_STUDY = "all"  # the default bag of a study that names no stain


@dataclass(frozen=True)
class Bag:
    name: str
    selection: dict[str, list[Value] | str] = field(default_factory=dict)  # by column of the table of cores
    stated: bool = False  # in the config, as opposed to made by default

    @property
    def folder(self) -> str:
        """Its name in paths. A default bag has its stain's name, such as H&E."""
        return self.name if self.stated else file_name(re.sub(r"[\W_]+", "", self.name) or self.name)

    def pools(self, column: str) -> bool:
        """Whether the user has said that this column's values belong together: by `any`, a list of several, or {}."""
        for name, values in self.selection.items():
            if name_key(name) == name_key(column):
                return values == ANY or len(values) > 1
        return self.stated and not self.selection

    def selects(self, cores: pd.DataFrame) -> pd.Series:
        selected = pd.Series(True, cores.index)
        for name, values in self.selection.items():
            if values != ANY:
                selected &= holds_one_of(cores, name, values)
        return selected

    def used_cores(self, cores: pd.DataFrame) -> pd.DataFrame:
        return cores[cores["used"] & self.selects(cores)]


def find_column(cores: pd.DataFrame, name: str) -> str | None:
    if name in cores:
        return name
    return next((column for column in cores if name_key(column) == name_key(name)), None)


def holds_one_of(cores: pd.DataFrame, name: str, values: Iterable[Value]) -> pd.Series:
    """Which cores have one of these values in that column. An empty cell is the value ""."""
    column = find_column(cores, name)
    cells = cores[column].astype(object).where(cores[column].notna(), "")
    if column == "stain":
        return cells.map(stain_key).isin([stain_key(value) for value in values])
    if column == "tissue_type":
        return among(cells, values) | cells.map(tissue_key).isin([value_key(value) for value in values])
    return among(cells, values)


def stated_bags(selections: Mapping[str, dict[str, list[Value] | str]]) -> list[Bag]:
    return [Bag(name, selection, stated=True) for name, selection in selections.items()]


def default_bags(stains: Iterable[str]) -> list[Bag]:
    """One for each stain, H&E first."""
    spelling = {stain_key(stain): stain for stain in sorted(set(stains), reverse=True)}
    keys = sorted(spelling, key=lambda key: (key != stain_key("H&E"), key))
    return [Bag(spelling[key], {"stain": [spelling[key]]}) for key in keys] or [Bag(WHOLE_STUDY)]
