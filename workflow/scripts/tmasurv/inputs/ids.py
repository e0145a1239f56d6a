"""Patient IDs: text, and matched between the tissue and the clinical table."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable

import pandas as pd

from tmasurv.errors import InputError
from tmasurv.inputs.files import DateCell
from tmasurv.inputs.values import clean_text, is_missing, place, quoted, some

# What a spreadsheet makes of 1-2 and of a long number. The original cannot be recovered.
MANGLED = re.compile(r"\d\d?-(Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)|\d[.,]\d+E\+\d\d")
RETYPE = "a spreadsheet has turned an ID into a date or a rounded number. Format the cells as text and type it again."


def is_mangled(text: str) -> bool:
    return isinstance(text, DateCell) or bool(MANGLED.fullmatch(text))


def clean_ids(texts: pd.Series) -> pd.Series:
    """Also undoes the 12.0 that pandas makes of every 12 in a column with gaps."""
    cleaned = texts.map(clean_text)
    if any(re.fullmatch(r"\d+\.(?!0$)\d+", text) for text in cleaned):
        return cleaned
    return cleaned.map(lambda text: re.sub(r"^(\d+)\.0$", r"\1", text))


def read_ids(column: pd.Series) -> pd.Series:
    """A raw column as IDs. `NA` stays an ID, since it may be a patient's initials."""
    mangled = column[[is_mangled(text) for text in column]]
    if not mangled.empty:
        raise InputError(f"{place(mangled)}: {quoted(mangled)}: {RETYPE}")
    return clean_ids(column).map(lambda text: pd.NA if is_missing(text) and text != "NA" else text).astype(object)


def near_key(text: str) -> tuple[str, ...]:
    """Equal for IDs that differ only in case, punctuation, leading zeros or a closing .0."""
    parts = re.findall(
        r"\d+|[^\W\d_]+", re.sub(r"^(\d+)[.,]0+$", r"\1", unicodedata.normalize("NFKC", text).casefold())
    )
    return tuple(part.lstrip("0") for part in parts) or (text,)


def by_near_key(ids: Iterable[str]) -> dict[tuple[str, ...], list[str]]:
    groups = defaultdict(list)
    for text in sorted(set(ids)):
        groups[near_key(text)].append(text)
    return dict(groups)


def match_ids(tissue: Collection[str], table: Collection[str], near_ids: str, source: str) -> dict[str, str]:
    """The tissue's spelling of each ID of the table that has one."""
    matched = {text: text for text in set(table) & set(tissue)}
    in_table, near, several = by_near_key(table), [], []
    for key, spellings in by_near_key(tissue).items():
        rows = in_table.get(key, [])
        if not rows or set(spellings) <= set(rows):
            continue
        if len(spellings) > 1 or len(rows) > 1:
            several.append(" / ".join(sorted({*spellings, *rows})))
        elif near_ids == "join" or (near_ids == "stop" and spellings[0].casefold() == rows[0].casefold()):
            matched[rows[0]] = spellings[0]
        else:
            near.append(f"'{spellings[0]}' and '{rows[0]}'")
    problems = []
    if near:
        problems.append(
            f"The tissue and {source} have IDs that nearly match: {some(near)}. "
            "Set cohort.near_ids to join if they are the same patients, or to separate if they are not."
        )
    if several:
        problems.append(
            f"The tissue or {source} spells an ID in several ways: {some(several)}. "
            "Spell each patient in one way, or set cohort.near_ids to separate if they are different patients."
        )
    if problems and near_ids != "separate":
        raise InputError(*problems)
    return matched
