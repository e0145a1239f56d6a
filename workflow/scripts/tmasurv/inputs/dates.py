"""Dates as clinics write them. Day and month are never guessed."""

import contextlib
import re
from datetime import date, datetime

import pandas as pd

from tmasurv.errors import Problems
from tmasurv.inputs.files import DateCell
from tmasurv.inputs.values import DASHES, place, quoted

CLOCK = re.compile(r"[ T,]+\d{1,2}:\d\d.*")
SPREADSHEET_EPOCH = date(1899, 12, 30).toordinal()
LAST_DAY = date(2100, 1, 1).toordinal()  # later ones, such as 99999 and 9999-12-31, stand for "not yet"
NAMED = [f"{order} {year}" for order in ("%d %b", "%d %B", "%b %d", "%B %d") for year in ("%Y", "%y")]
FORMATS = {
    "day_first": ["%Y %m %d", "%d %m %Y", "%d %m %y", "%Y %b %d", *NAMED],
    "month_first": ["%Y %m %d", "%m %d %Y", "%m %d %y", "%Y %b %d", *NAMED],
}


def _readings(text: str) -> dict[str, int]:
    """The day's number, for each order under which the text is a date."""
    if serial := re.fullmatch(r"(\d{5})([.,]\d*)?", text):  # a spreadsheet's date that has lost its format
        return dict.fromkeys(FORMATS, SPREADSHEET_EPOCH + int(serial[1]))
    text = re.sub(r"^(\d{4})(\d\d)(\d\d)$", r"\1 \2 \3", CLOCK.sub("", text))
    parts = " ".join(re.findall(r"\d+|[^\W\d]+", re.sub(r"(?<=\d)(st|nd|rd|th)\b", "", text)))
    found = {}
    for order, formats in FORMATS.items():
        for form in formats:
            with contextlib.suppress(ValueError):
                found[order] = datetime.strptime(parts, form).toordinal()
                break
    if re.fullmatch(r"\d\d?\. ?\d\d?\. ?\d{4}", text) and "day_first" in found:
        return {"day_first": found["day_first"]}  # no country writes month.day.year
    return found


def _is_half_converted(column: pd.Series) -> bool:
    """A spreadsheet that expects the other order swaps day and month where it can, and leaves the rest as text."""
    converted = [cell for cell in column if isinstance(cell, DateCell)]
    left = [cell for cell in column if not isinstance(cell, DateCell) and re.match(r"\d\d?\D\d\d?\D", cell)]
    swappable = all(cell[8:10] <= "12" for cell in converted)
    return bool(converted and left) and swappable and all(len(_readings(cell)) == 1 for cell in left)


def days_between(start: pd.Series, end: pd.Series, order: str | None) -> pd.Series:
    """Days from one column's dates to the other's. One order of day and month must fit both columns."""
    columns = [column[column.notna() & ~column.isin(DASHES)] for column in (start, end)]
    options = {
        text: {name: day for name, day in _readings(text).items() if day < LAST_DAY}
        for column in columns
        for text in set(column)
    }
    fits = {name: sum(name in option for option in options.values()) for name in FORMATS}
    chosen = order or max(FORMATS, key=fits.__getitem__)
    problems = Problems()
    for column in columns:
        stray = column[[chosen not in options[text] for text in column]]
        doubtful = column[[len(set(options[text].values())) > 1 for text in column]]
        if not stray.empty:
            problems.add(
                f"{place(stray)}: {quoted(stray)} is not a whole date, written as the others are. "
                "Write it like 2020-12-31, or empty the cell."
            )
        elif _is_half_converted(column):
            problems.add(
                f"{place(column)}: only the dates with a day up to 12 are date cells, so the spreadsheet may have "
                "swapped their day and month. Import the column again, as text."
            )
        elif not doubtful.empty and not order and len(set(fits.values())) == 1:
            problems.add(
                f"{place(doubtful)}: {quoted(doubtful)} can be read in two ways. "
                "Set cohort.date_order to day_first or month_first."
            )
    problems.raise_any()
    first, last = (column.map(lambda text: options[text][chosen]).astype(float) for column in columns)
    return (last - first).reindex(start.index)
