"""What a map's labels stand for: a patient, a control, no core, or nobody knows."""

import re
from fnmatch import fnmatchcase
from string import digits

import pandas as pd

from tmasurv.errors import InputError
from tmasurv.inputs.attributes import MAP_ATTRIBUTES, ColumnNames, as_dicts, with_attributes
from tmasurv.inputs.ids import clean_ids, read_ids
from tmasurv.inputs.reader import read_table
from tmasurv.inputs.tissue_types import is_normal
from tmasurv.inputs.values import DASHES, among, is_missing, quoted, value_key
from tmasurv.settings import MapLookup, MapSettings, Value

CONTROL = re.compile(
    r"(?<![a-z])(control|ctrl|marker|orientation|normal"
    r"|tonsil|placenta|liver|kidney|spleen|appendix|muscle|lymph node)s?(?![a-z])",
    re.IGNORECASE,
)


def has_digit(text: str) -> bool:
    return any(map(str.isdigit, text))


def _read_lookup(lookup: MapLookup, stated: ColumnNames) -> dict[str, dict[str, str]]:
    """By label, in lower case: its patient, and what the table's other columns say."""
    names = [lookup.label, lookup.patient]
    table = read_table(lookup.path, names, (), lookup.sheet, names, "Name one as cohort.map_lookup.sheet", others=True)
    pairs = pd.DataFrame({"label": read_ids(table[lookup.label]), "patient": read_ids(table[lookup.patient])}).dropna()
    pairs = pairs[pairs["patient"] != "NA"].assign(label=pairs["label"].map(str.casefold)).dropna().drop_duplicates()
    if not (twice := pairs["label"][pairs["label"].duplicated()]).empty:
        raise InputError(f"{table.attrs['source']} gives several patients for {quoted(twice)}. Keep one for each.")
    others = as_dicts(with_attributes(table.drop(columns=names).loc[pairs.index], MAP_ATTRIBUTES, stated))
    return {
        label: other | {"patient": patient}
        for label, patient, other in zip(pairs["label"], pairs["patient"], others, strict=True)
    }


def _by_pattern(labels: set[str], pattern: str) -> dict[str, dict[str, str]]:
    """The fields of each label, such as patient and tissue_type. A label that does not fit the pattern has none."""
    parts = re.split(r"\{(\w*)\}", pattern)
    literals, names = parts[::2], [name or "part" for name in parts[1::2]]
    form = re.escape(literals[0])
    for name, literal in zip(names, literals[1:], strict=True):
        if name == "tissue_type" and form.endswith("(.+)"):  # with nothing between them, as in P12T1
            form += r"(?<=\d)(?=\D)"
        form += ("(.+)" if name == "patient" else "(.+?)") + re.escape(literal)
    fields = {}
    for label in labels:
        found = re.fullmatch(form, label, re.IGNORECASE)
        fields[label] = dict(zip(names, map(str.strip, found.groups()), strict=True)) if found else {}
    # In P1_T1 beside P1_N the suffix is a kind of tissue, whatever the pattern calls it.
    for name in [name for name in names if name not in ("patient", "stain")]:
        if "tissue_type" not in names and _has_normal_suffix({own[name] for own in fields.values() if own}):
            return {label: own | {"tissue_type": own[name]} if own else own for label, own in fields.items()}
    return fields


def _has_normal_suffix(suffixes: set[str]) -> bool:
    """An N that follows L and M only counts replicates or names a row."""
    letters = {suffix.upper().rstrip(digits) for suffix in suffixes}
    return not {"L", "M", "N"} <= letters and any(is_normal(suffix) for suffix in suffixes)


def _controls(labels: set[str], stated: list[Value] | None) -> set[str]:
    if stated is not None:
        patterns = [value_key(pattern).replace("[", "[[]") for pattern in stated]
        return {label for label in labels if any(fnmatchcase(value_key(label), pattern) for pattern in patterns)}
    # Controls are the exception on an array: where most labels look like this, they are its IDs.
    named = {label for label in labels if CONTROL.search(label)}
    words = {label for label in labels - named if not has_digit(label)}
    numbered = set(filter(has_digit, named))
    others = len(labels - named - words)
    return (named - numbered).union(*(kind for kind in (words, numbered) if len(kind) <= others))


def identify(labels: pd.Series, settings: MapSettings, source: str) -> pd.DataFrame:
    """patient, kind and attributes of each label. An empty label is a blank. The map says nothing of one that is NA."""
    text = clean_ids(labels.map(lambda label: "?" if pd.isna(label) else "-" if label in DASHES else label))
    blank = (text == "") | among(text, settings.blanks)
    # An X marks a gap in some labs and the orientation core in others.
    names = {label for label in text[~blank] if not is_missing(label) and label.casefold() not in ("x", "-")}
    stated = settings.controls
    controls = _controls(names if stated is None else set(text[~blank]), stated)
    fields = _by_pattern(names, settings.pattern or "{patient}")
    if stated is None and "{tissue_type}" in (settings.pattern or ""):  # P1_Normal is a patient's, and Liver_N is not
        ids = {label: fields[label].get("patient", label) for label in names}
        like_controls = _controls(set(ids.values()), None)
        controls = {label for label in names if ids[label] in like_controls}
    if settings.lookup:
        table = _read_lookup(settings.lookup, settings.columns)
        for own in fields.values():
            own |= table.get(own.pop("patient", "").casefold(), {})
    patients = {label: own.pop("patient", None) for label, own in fields.items()}
    if settings.lookup and stated is None:
        controls = {label for label in controls if not patients[label]}
    unmatched = sorted(label for label in names - controls if not patients[label])
    if len(unmatched) > len(names - controls) / 2:
        setting = "cohort.map_lookup" if settings.lookup else "cohort.map_pattern"
        raise InputError(f"{source}: {setting} gives no patient for most labels: {quoted(unmatched)}. Correct it.")
    patient = pd.Series([None if label in controls else patients.get(label) for label in text], labels.index, object)
    kind = pd.Series("unknown", labels.index).case_when(
        [(blank, "blank"), (text.isin(controls), "control"), (patient.notna(), "patient")]
    )
    attributes = [fields.get(label, {}) for label in text]
    return pd.DataFrame({"patient": patient.where(kind == "patient", pd.NA), "kind": kind, "attributes": attributes})
