"""What a map's labels stand for: a patient, a control, no core, or nobody knows."""

import re
from fnmatch import fnmatchcase
from typing import Any

import pandas as pd

from tmasurv.errors import InputError
from tmasurv.inputs.ids import clean_ids, read_ids
from tmasurv.inputs.reader import read_table
from tmasurv.inputs.values import DASHES, among, is_missing, quoted, value_key

CONTROL = re.compile(
    r"(?<![a-z])(control|ctrl|marker|orientation|normal"
    r"|tonsil|placenta|liver|kidney|spleen|appendix|muscle|lymph node)s?(?![a-z])",
    re.IGNORECASE,
)


def has_digit(text: str) -> bool:
    return any(map(str.isdigit, text))


def _read_lookup(lookup: dict[str, Any]) -> dict[str, str]:
    names = [lookup["label"], lookup["patient"]]
    table = read_table(lookup["path"], names, (), lookup.get("sheet"), names, "Name one as cohort.map_lookup.sheet")
    pairs = pd.DataFrame({"label": read_ids(table[names[0]]), "patient": read_ids(table[names[1]])}).dropna()
    pairs = pairs[pairs["patient"] != "NA"].assign(label=pairs["label"].map(str.casefold)).dropna().drop_duplicates()
    if not (twice := pairs["label"][pairs["label"].duplicated()]).empty:
        raise InputError(f"{table.attrs['source']} gives several patients for {quoted(twice)}. Keep one for each.")
    return dict(zip(pairs["label"], pairs["patient"], strict=True))


def _by_pattern(label: str, pattern: str) -> str | None:
    parts = [
        "(.+)" if part == "{patient}" else ".+?" if part.startswith("{") else re.escape(part)
        for part in re.split(r"(\{\w*\})", pattern)
    ]
    found = re.fullmatch("".join(parts), label, re.IGNORECASE)
    return found[1].strip() if found else None


def _controls(labels: set[str], stated: list[Any] | None) -> set[str]:
    if stated is not None:
        patterns = [value_key(pattern).replace("[", "[[]") for pattern in stated]
        return {label for label in labels if any(fnmatchcase(value_key(label), pattern) for pattern in patterns)}
    # Controls are the exception on an array: where most labels look like this, they are its IDs.
    named = {label for label in labels if CONTROL.search(label)}
    words = {label for label in labels - named if not has_digit(label)}
    numbered = set(filter(has_digit, named))
    others = len(labels - named - words)
    return (named - numbered).union(*(kind for kind in (words, numbered) if len(kind) <= others))


def identify(labels: pd.Series, cohort: dict[str, Any], source: str) -> pd.DataFrame:
    """patient and kind of each label. An empty label is a blank, and NA is a position that the map says nothing of."""
    text = clean_ids(labels.map(lambda label: "?" if pd.isna(label) else "-" if label in DASHES else label))
    blank = (text == "") | among(text, cohort.get("map_blanks", []))
    # An X marks a gap in some labs and the orientation core in others.
    names = {label for label in text[~blank] if not is_missing(label) and label.casefold() not in ("x", "-")}
    stated = cohort.get("map_controls")
    controls = _controls(names if stated is None else set(text[~blank]), stated)
    patients: dict[str, str | None] = {label: label for label in names}
    if pattern := cohort.get("map_pattern"):
        patients = {label: _by_pattern(label, pattern) for label in names}
    if lookup := cohort.get("map_lookup"):
        table = _read_lookup(lookup)
        patients = {label: table.get((found or "").casefold()) for label, found in patients.items()}
        if stated is None:
            controls = {label for label in controls if not patients[label]}
    unmatched = sorted(label for label in names - controls if not patients[label])
    if len(unmatched) > len(names - controls) / 2:
        setting = "cohort.map_lookup" if lookup else "cohort.map_pattern"
        raise InputError(f"{source}: {setting} gives no patient for most labels: {quoted(unmatched)}. Correct it.")
    patient = pd.Series([None if label in controls else patients.get(label) for label in text], labels.index, object)
    kind = pd.Series("unknown", labels.index).case_when(
        [(blank, "blank"), (text.isin(controls), "control"), (patient.notna(), "patient")]
    )
    return pd.DataFrame({"patient": patient.where(kind == "patient", pd.NA), "kind": kind})
