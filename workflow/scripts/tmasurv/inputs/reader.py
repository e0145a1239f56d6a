"""The one reader of users' tables: CSV, TSV or xlsx, with whatever stands around the table."""

import difflib
import re
import unicodedata
from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from tmasurv.errors import InputError, Problems
from tmasurv.inputs import files
from tmasurv.inputs.names import local_path
from tmasurv.inputs.values import is_missing, readings, shown_mark, some

ONE_SHEET = "Keep only one of them"
COMMENT = re.compile(r"#(?!N/A|\S*[!?]$|\s*\S*\d\S*$)")  # but #REF! is a value, and #12 an ID
UNIT = re.compile(r"[(\[].*[)\]]|units?|days|weeks|months|years|[uµμmc]m(/px)?|%|-", re.IGNORECASE)
TOTAL = re.compile(r"(grand )?(totals?|sum|mean|average|median):?", re.IGNORECASE)
FOOTNOTE = re.compile(r"\*|\S+\s+\S+\s+\S|.*:")


def _read_file(
    path: str | Path, sheet: str | None, fits: files.Fits, setting: str, merged: bool = False
) -> tuple[files.Rows, dict[str, str | None]]:
    file = Path(local_path(path))
    if not file.is_file():
        raise InputError(f"{file} is not a file. Correct the path.")
    if file.suffix.lower() in (".xls", ".xlsb", ".ods", ".numbers", ".sav", ".dta", ".gz", ".zip"):
        raise InputError(f'{file}: {file.suffix} files are not read. Save it as .xlsx or as "CSV UTF-8".')
    try:
        if file.suffix.lower() in files.WORKBOOKS:
            rows, delimiter = files.read_workbook(file, sheet, fits, setting, merged), None
        else:
            rows, delimiter = files.read_text(file, fits)
    except PermissionError:
        raise InputError(f"{file} may not be read. Change its permissions.") from None
    rows = {number: row for number, row in rows.items() if not row[0].startswith("```")}
    if not rows:
        raise InputError(f"{file} is empty. Fill it in, or correct the path.")
    source = f"{file}, sheet {sheet}" if sheet and not delimiter else str(file)
    return rows, {"source": source, "delimiter": delimiter}


def _holds_a_table(head: files.Rows) -> bool:
    return sum(sum(map(bool, row)) > 1 for row in head.values()) > 1


def read_head(path: str | Path, sheet: str | None, sheet_setting: str) -> list[list[str]]:
    """The first rows of what `read_cells` reads."""
    return list(_read_file(path, sheet, _holds_a_table, sheet_setting)[0].values())[: files.HEAD]


def read_cells(path: str | Path, sheet: str | None = None, sheet_setting: str = ONE_SHEET) -> pd.DataFrame:
    """Every cell as text, "" if empty. The index is the row's number in the file; columns count from 0."""
    rows, about = _read_file(path, sheet, _holds_a_table, sheet_setting, merged=True)
    width = max(map(len, rows.values()))
    numbers = range(1, max(rows) + 1)
    grid = [rows.get(number, []) for number in numbers]
    cells = pd.DataFrame([row + [""] * (width - len(row)) for row in grid], index=numbers, dtype=object)
    cells.attrs = about
    return cells


def name_key(name: str) -> str:
    """Column names match whatever their case, spaces, dots and underscores."""
    return re.sub(r"[\s_.]+|^#", "", unicodedata.normalize("NFKC", name).casefold())


def _header(rows: files.Rows, columns: list[str]) -> tuple[int, list[str]]:
    """The number of the row that names the most columns, and the columns that it lacks."""
    lacking = {}
    for number in list(rows)[: files.HEAD]:
        names = set(map(name_key, rows[number]))
        lacking[number] = [column for column in columns if name_key(column) not in names]

    def demerit(number: int) -> tuple[int, bool, bool]:
        return len(lacking[number]), rows[number][0].startswith("#"), sum(map(bool, rows[number])) < 2

    best = min(lacking, key=demerit)
    return best, lacking[best]


def _no_column(source: str, column: str, header: list[str]) -> str:
    names = {name_key(name): name for name in header if name}
    close = difflib.get_close_matches(name_key(column), names, n=1)
    hint = f"Did you mean '{names[close[0]]}'?" if close else f"Its columns are {some(names.values(), 20)}."
    return f"{source} has no column '{column}'. {hint}"


def _misspelt(source: str, header: list[str], columns: list[str], optional: list[str]) -> list[str]:
    """An optional column under a slightly wrong name would be ignored, and the user's setting with it."""
    absent = {name_key(name): name for name in optional if name_key(name) not in map(name_key, header)}
    unused = [cell for cell in header if name_key(cell) not in map(name_key, [*columns, *optional])]
    return [
        f"{source} has a column '{cell}', which is not read. If it is meant as '{absent[key]}', name it so. "
        "If not, give it a name less like that."
        for cell in unused
        for key in difflib.get_close_matches(name_key(re.sub(r"[(\[].*", "", cell)), absent, n=1, cutoff=0.82)
    ]


def _is_comment(cells: list[str], width: int) -> bool:
    """A remark in a row's first column does not make the row one."""
    prose = len(cells) < width and cells[0].startswith("# ") and not re.search(r"\d", "".join(cells[1:]))
    return bool(COMMENT.match(cells[0])) and (prose or len(cells) == 1 < width)


def _body(rows: files.Rows, top: int) -> files.Rows:
    """The rows under the header, without comments, units, repeats of the header, totals and closing notes."""
    filled = {number: list(filter(None, row)) for number, row in rows.items() if number >= top}
    width = len(filled.pop(top))
    numbers = [
        number for number, cells in filled.items() if rows[number] != rows[top] and not _is_comment(cells, width)
    ]
    if numbers and all(map(UNIT.fullmatch, filled[numbers[0]])) and not all(map(is_missing, filled[numbers[0]])):
        numbers.pop(0)
    while numbers and width > 1:
        first, *others = filled[numbers[-1]]
        if not TOTAL.fullmatch(first) and (others or not FOOTNOTE.match(first)):
            break
        # "Total" may also be a patient's kind of resection, but then the row holds further words.
        if not all(readings(cell) for cell in others):
            break
        numbers.pop()
    return {number: rows[number] for number in numbers}


def _column(source: str, name: str, header: list[str], body: files.Rows) -> list[str] | None:
    places = [i for i, cell in enumerate(header) if cell == name]
    places = places or [i for i, cell in enumerate(header) if name_key(cell) == name_key(name)]
    found = [[row[i] if i < len(row) else "" for row in body.values()] for i in places]
    if any(other != found[0] for other in found):
        raise InputError(f"{source} has {len(found)} different columns named '{name}'. Rename all but one.")
    return found[0] if found else None


def _other_columns(header: list[str], named: list[str]) -> list[str]:
    """Those with a name of their own."""
    taken = set(map(name_key, named))
    return [str(name) for name in header if name and name_key(name) not in taken and header.count(name) == 1]


def read_table(
    path: str | Path,
    columns: Iterable[str],
    optional: Iterable[str] = (),
    sheet: str | None = None,
    raw: Iterable[str] = (),
    sheet_setting: str = ONE_SHEET,
    others: bool = False,
) -> pd.DataFrame:
    """The named columns as text, indexed by the row's number in the file. With `others`, all further columns too.

    Missing values are NA, as is an optional column that the file lacks. Columns in `raw` keep their text as it is.
    `attrs` says where the table is from, for messages, and how it writes numbers.
    """
    columns, optional, raw = list(dict.fromkeys(columns)), list(optional), set(raw)
    rows, about = _read_file(path, sheet, lambda head: bool(head) and not _header(head, columns)[1], sheet_setting)
    source = str(about["source"])
    top, lacking = _header(rows, columns)
    if lacking:
        raise InputError(*(_no_column(source, column, rows[top]) for column in lacking))
    header, body = rows[top], _body(rows, top)
    if misspelt := _misspelt(source, header, columns, optional):
        raise InputError(*misspelt)
    if about["delimiter"] and (long := [number for number, row in body.items() if any(row[len(header) :])]):
        raise InputError(
            f"{source}, row {some(long)}: more cells than the header has, so values may be in the wrong columns. "
            f"Name every column, and put quotes around values that hold {about['delimiter']!r}."
        )
    table, problems = pd.DataFrame(index=pd.Index(list(body), dtype=int)), Problems()
    named = [*columns, *optional]
    for name in named + _other_columns(header, named) if others else named:
        with problems.noting():
            cells = _column(source, name, header, body) or [""] * len(body)
            kept = [cell if name in raw or not is_missing(cell) else pd.NA for cell in cells]
            table[name] = pd.Series(kept, table.index, object)
    problems.raise_any()
    table.attrs = about | {"decimal": shown_mark(list(body.values())[: files.HEAD], about["delimiter"])}
    return table
