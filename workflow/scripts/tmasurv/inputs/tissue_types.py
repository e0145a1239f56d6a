"""Kinds of tissue, as labs mark them."""

import re
from collections.abc import Iterable

import pandas as pd

from tmasurv.inputs.reader import name_key
from tmasurv.inputs.values import value_key

# Columns that may hold the kind of tissue, best first. Some labs keep the organ or the fixation in them instead.
LIKELY_COLUMNS = ("core type", "sample type", "type", "tissue", "diagnosis", "pathology diagnosis", "histology")
NORMAL_WORDS = re.compile(r"\b(normal|adjacent|benign|healthy|non.?(tumou?r|neoplastic|malignant|cancer))")
NORMAL_MARKS = re.compile(r"\d*[ _-]?(n|nl|nt|nor|norm|nat|ant|at|adj)[ _-]?\d*")
TUMOUR_WORDS = re.compile(r"tumou?r|cancer|malignan|carcinoma|sarcoma|lymphoma|melanoma")
TUMOUR_MARKS = re.compile(r"\d*[ _-]?(t|tu|tum|ca)[ _-]?\d*")
NUMBERED_REPLICATE = re.compile(r"\d*[ _-]?([a-z]|tumou?r|normal)[ _-]?\d*")


def tissue_key(tissue_type: object) -> str:
    """Equal for T, T1 and T2, which are replicates of one kind of tissue."""
    key = value_key(tissue_type)
    replicate = NUMBERED_REPLICATE.fullmatch(key)
    return replicate[1] if replicate else key


def is_normal(tissue_type: str) -> bool:
    return bool(NORMAL_WORDS.search(value_key(tissue_type)) or NORMAL_MARKS.fullmatch(value_key(tissue_type)))


def is_tumour(tissue_type: str) -> bool:
    key = value_key(tissue_type)
    return bool(TUMOUR_WORDS.search(key) or TUMOUR_MARKS.fullmatch(key)) and not is_normal(key)


def marks_normal_tissue(values: Iterable[str]) -> bool:
    """Whether a column of any name does. An N counts only beside a T or the like, since it may mean no."""
    keys = set(map(value_key, values))
    return any(map(NORMAL_WORDS.search, keys)) or (any(map(is_normal, keys)) and any(map(is_tumour, keys)))


def varies_within_patients(cores: pd.DataFrame, values: pd.Series) -> pd.Series:
    """Which cores are those of a patient who has several of these values."""
    return values.groupby(cores["patient"]).transform("nunique") > 1


def parts_tumour_from_normal(cores: pd.DataFrame, column: str) -> bool:
    """Whether this column marks some of a patient's cores as normal, and not the others."""
    values = cores[column].fillna("")
    if not marks_normal_tissue(set(values)):
        return False
    return bool(varies_within_patients(cores, values.map({value: is_normal(value) for value in set(values)})).any())


def tissue_type_column(cores: pd.DataFrame, own_columns: list[str]) -> str | None:
    """The user's column that holds the kind of tissue, where none is named so. `cores` are patients' cores."""
    likely = [column for name in LIKELY_COLUMNS for column in own_columns if name_key(column) == name_key(name)]
    parting = [column for column in dict.fromkeys(likely + own_columns) if parts_tumour_from_normal(cores, column)]
    varying = [name for name in likely if varies_within_patients(cores, cores[name].fillna("").map(value_key)).any()]
    with_tumour = [name for name in likely if any(map(is_tumour, set(cores[name].dropna())))]
    return next(iter(parting + varying + with_tumour + likely), None)
