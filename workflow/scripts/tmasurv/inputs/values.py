"""What a cell's text means: missing, a number, or the same as another value."""

import re
import unicodedata
from collections.abc import Iterable

import pandas as pd

from tmasurv.errors import InputError
from tmasurv.inputs.files import NumberCell

# "None" and "-" are not here: they are real levels of treatment and of receptor status.
MISSING = re.compile(
    r"|n/?a|n\.a\.?|<na>|nan|nat|null|\\n|\.|\?+|'?--+|missing|#n/?[av]|#(value|ref|num|null|div/0)!|#name\?"
    r"|\[?(unknown|discrepancy|not[ _](available|applicable|evaluated|reported|known|recorded))\]?|\[pending\]",
    re.IGNORECASE,
)
DASHES = ("-", "\u2013", "\u2014")
# By decimal mark. Thousands may be set apart by the other mark, a space or an apostrophe.
NUMBER = {
    mark: re.compile(
        rf"[+-]?((\d+|[1-9]\d{{0,2}}([{other}\s'\u2019]\d{{3}})+)([{mark}]\d*)?|[{mark}]\d+)(e[+-]?\d\d?)?"
    )
    for mark, other in (".,", ",.")
}
MARKS = {"point": ".", "comma": ","}


def is_missing(text: str) -> bool:
    return bool(MISSING.fullmatch(text))


def clean_text(text: str) -> str:
    """One form for text that looks the same: composed accents, plain single spaces."""
    return " ".join(unicodedata.normalize("NFC", text).split())


def some(items: Iterable[object], most: int = 5) -> str:
    """A short list for a message."""
    names = [str(item) for item in items]
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if len(names) > most else "")


def place(cells: pd.Series) -> str:
    """Where these cells of a table's column stand, to open a message."""
    return f"{cells.attrs['source']}, row {some(cells.index)}, column '{cells.name}'"


def quoted(cells: Iterable[object]) -> str:
    return some(f"'{cell}'" for cell in dict.fromkeys(cells))


def value_key(value: object) -> str:
    """Equal for values that differ only in case, in spacing, or as 1, 01 and 1.0 do."""
    text = " ".join(unicodedata.normalize("NFKC", str(value)).casefold().split())
    if number := re.fullmatch(r"(-?)0*(\d+)(?:[.,](\d*?)0*)?", text):
        return f"{number[1]}{number[2]}.{number[3] or ''}".removesuffix(".")
    return text.removesuffix(".") or text


def stated_keys(value: object) -> set[str]:
    """The cells that a value in the config stands for. YAML reads an unquoted yes or no as a boolean."""
    if isinstance(value, bool):
        return {"true", "yes", "on"} if value else {"false", "no", "off"}
    return {value_key(value)}


def among(column: pd.Series, values: Iterable[object]) -> pd.Series:
    """Which cells hold one of the config's `values`."""
    return column.map(value_key).isin({key for value in values for key in stated_keys(value)})


def require_values(column: pd.Series, values: Iterable[object], setting: str) -> None:
    if absent := [value for value in values if not among(column, [value]).any()]:
        raise InputError(
            f"{column.attrs['source']}, column '{column.name}' never holds {quoted(absent)}. "
            f"Its values are {quoted(sorted(column.dropna()))}. Correct {setting}."
        )


def readings(text: str) -> dict[str, float]:
    """The number that the text is, for each decimal mark under which it is one."""
    if isinstance(text, NumberCell):
        return dict.fromkeys(NUMBER, float(text))
    text = unicodedata.normalize("NFKC", text).lower().replace("\u2212", "-").removesuffix("%").rstrip()
    return {
        mark: float(re.sub(rf"[^\de+{mark}-]", "", text).replace(mark, "."))
        for mark, form in NUMBER.items()
        if form.fullmatch(text)
    }


def shown_mark(rows: list[list[str]], delimiter: str | None) -> str | None:
    """A file's decimal mark, if its numbers show only one and that one goes with its delimiter."""
    marks = {mark for row in rows for cell in row if len(option := readings(cell)) == 1 for mark in option}
    usual = {",": ".", ";": ",", "\t": ".,"}.get(delimiter or "", "")
    return marks.pop() if len(marks) == 1 and marks <= set(usual) else None


def _decimal_mark(cells: pd.Series, options: list[dict[str, float]]) -> str:
    """Settle 1.234 and 1,234 by the column's other values, or else by the file's."""
    doubtful = cells[[len(set(option.values())) > 1 for option in options]]
    shown = {mark for option in options if len(option) == 1 for mark in option}
    if doubtful.empty or len(shown) == 1:
        return next(iter(shown), ".")
    if not shown and cells.attrs["decimal"]:
        return cells.attrs["decimal"]
    # Three decimals throughout are a number format. Beside whole numbers they may be thousands.
    for mark in ".," if cells.attrs["delimiter"] == ";" else ".":
        if not shown and all(mark in cell for cell in cells):
            return mark
    raise InputError(
        f"{place(doubtful)}: {quoted(doubtful)} may hold decimals or thousands. "
        "Set cohort.decimal to the file's decimal mark: point or comma."
    )


def numbers(column: pd.Series, decimal: str | None = None, remedy: str = "Correct it, or empty the cell") -> pd.Series:
    """A column of text as floats."""
    cells = column[column.notna() & ~column.isin(DASHES)]
    options = [readings(cell) for cell in cells]
    stray = cells[[MARKS[decimal] not in option if decimal else not option for option in options]]
    if not stray.empty:
        kind = f"a number with a decimal {decimal}" if decimal else "a number"
        raise InputError(f"{place(stray)}: {quoted(stray)} is not {kind}. {remedy}.")
    mark = MARKS[decimal] if decimal else _decimal_mark(cells, options)
    values = [option.get(mark, next(iter(option.values()))) for option in options]
    return pd.Series(values, cells.index, float, column.name).reindex(column.index)


def levels(column: pd.Series) -> pd.Series:
    """A column of categories, with one spelling for each: its commonest, or the plain number."""
    dash_is_a_level = column.isin(["+", "++", "+++"]).any()
    cells = column[column.notna() & (dash_is_a_level | ~column.isin(DASHES))].map(str)
    spelling: dict[str, str] = {}
    for text, _ in sorted(cells.value_counts().items(), key=lambda item: (-item[1], item[0])):
        spelling.setdefault(value_key(text), value_key(text) if readings(text) else clean_text(text))
    return cells.map(value_key).map(spelling).astype(object).reindex(column.index)
