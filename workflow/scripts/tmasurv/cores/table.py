"""The table of cores, results/cores.csv: a row for each core, and for each position of a map whose core is lost."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from tmasurv.reasons import Reason, with_wording
from tmasurv.tables import read_result, write_table

TEXT, WHOLE, NUMBER, YES_OR_NO = "object", "Int64", "float64", "bool"


@dataclass(frozen=True)
class Column:
    dtype: str
    meaning: str


# A column that an adapter does not give is left empty. The user's own columns follow these, as text.
SCHEMA = {
    "core_id": Column(TEXT, "Its name, which no other core changes: `slide:number`, or its file's path"),
    "patient": Column(TEXT, "As the map or the sheet spells it"),
    "block": Column(TEXT, "The TMA block"),
    "position": Column(TEXT, "Its place in the block, such as B6"),
    "slide": Column(TEXT, "The slide's name. Empty for a core image or a feature file"),
    "stain": Column(TEXT, "As the sheet, the map or the label gives it"),
    "tissue_type": Column(TEXT, "Likewise"),
    "used": Column(YES_OR_NO, "Whether it is in a bag"),
    "bags": Column(TEXT, "The bags that it is in, joined by `;`"),
    "reason": Column(TEXT, "Why it is not used, in words"),
    "reason_code": Column(TEXT, "The same as a code, from `reasons.py`"),
    "reason_detail": Column(TEXT, "What the words fill in, such as a control's label"),
    "map_row": Column(WHOLE, "Its row in the map as drawn, from 0"),
    "map_column": Column(WHOLE, "Its column, likewise"),
    "path": Column(TEXT, "The scan, image or feature file that holds it"),
    "source": Column(TEXT, "The name of its files in `tissue/` and `features/`: a slide, or a group of images"),
    "core": Column(WHOLE, "Its number in those files"),
    "tissue_mm2": Column(NUMBER, "Its area of tissue"),
    "colour": Column(TEXT, "What its stain looks like: `eosin`, `dab`, `haematoxylin` or `unclear`"),
    "fingerprint": Column(TEXT, "Equal for cores with equal content"),
    "x": Column(WHOLE, "Where its grid of patches starts, in level-0 pixels"),
    "y": Column(WHOLE, "Likewise"),
    "rows": Column(WHOLE, "Of that grid"),
    "columns": Column(WHOLE, "Of that grid"),
    "downsample": Column(NUMBER, "Level-0 pixels to one pixel of a patch"),
    "left": Column(WHOLE, "Where it starts in the patient's strip, for the first of its bags"),
    "patches": Column(WHOLE, "The rows of its feature file, for features made elsewhere"),
    "dtype": Column(TEXT, "The type of that file's numbers"),
}


def own_column_name(name: str) -> str:
    """The user's name for a column, unless we have one of that name."""
    return f"user_{name}" if name in SCHEMA else name


def own_columns(cores: pd.DataFrame) -> list[str]:
    return [name for name in cores if name not in SCHEMA]


def in_schema(cores: pd.DataFrame) -> pd.DataFrame:
    """With every declared column, of its type and in its order."""
    own = own_columns(cores)
    types = {name: column.dtype for name, column in SCHEMA.items()} | dict.fromkeys(own, TEXT)
    return cores.reindex(columns=[*SCHEMA, *own]).astype(types)


def usable_cores(cores: pd.DataFrame) -> pd.DataFrame:
    """Those that are surely their patient's and have tissue, whether or not a bag selects them."""
    return cores[cores["used"] | (cores["reason_code"] == Reason.IN_NO_BAG)]


def write_core_table(cores: pd.DataFrame, path: str | Path) -> None:
    assert cores["core_id"].is_unique, "two cores have one ID"
    write_table(in_schema(with_wording(cores)), path)


def read_core_table(path: str | Path) -> pd.DataFrame:
    names = read_result(path, rows=0).columns
    return in_schema(
        read_result(path, text=[name for name in names if name not in SCHEMA or SCHEMA[name].dtype == TEXT])
    )
