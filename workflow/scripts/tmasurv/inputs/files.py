"""From a text file or a workbook to rows of text. `reader` makes tables of them."""

import csv
import datetime
import re
import warnings
import zipfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import ParseError

from tmasurv.errors import InputError

MAX_MEGABYTES = 200  # of a workbook, unpacked
MAX_ROWS = 200_000
MAX_CELLS = 20_000_000
HEAD = 100  # the header is among this many filled rows
DELIMITERS = "\t;,|"
WORKBOOKS = (".xlsx", ".xlsm")
UNCOMPUTED = re.compile(rb'<c r="(\w+)"(?![^>]*t="str")[^>]*><f[^<]*</f>(<v ?/>|<v></v>)?</c>')
PADDING = " \0\t\r\n\u00a0\u2009\u202f\u3000\u200b\u200e\u200f\ufeff"

Rows = dict[int, list[str]]  # the rows that hold anything, by their number in the file
Fits = Callable[[Rows], bool]


class NumberCell(str):
    """A workbook's number, so its point is a decimal point."""


class DateCell(str):
    """A workbook's date, in ISO form."""


def _filled(path: Path, rows: Iterable[tuple[int, list[str]]], most: int | None = None) -> Rows:
    kept, width = {}, 0
    for number, row in islice(((number, row) for number, row in rows if any(row)), most):
        kept[number], width = row, max(width, len(row))
        if number > MAX_ROWS or number * width > MAX_CELLS:
            raise InputError(
                f"{path} has more than {MAX_ROWS:,} rows or {MAX_CELLS:,} cells. Keep only what the study needs."
            )
    return kept


def _check_size(path: Path, size: int) -> None:
    if size > MAX_MEGABYTES * 1e6:
        raise InputError(f"{path} holds more than {MAX_MEGABYTES} MB. Keep only the rows and columns that are needed.")


def _clean(text: str) -> str:
    text = text.strip(PADDING)
    # ="007" is how exports keep a spreadsheet from dropping zeros.
    return text[2:-1] if text.startswith('="') and text.endswith('"') else text


def _split(path: Path, lines: list[str], delimiter: str, strict: bool = False) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    start = 0
    try:
        for number, row in enumerate(reader, start=1):
            if strict and reader.line_num > start + 1:  # a stray quote would swallow the rows below it
                joined = lines[start : reader.line_num]
                list(csv.reader(joined, reader.dialect, strict=True))
                if all(line.count(delimiter) >= len(row) - 1 > 0 for line in joined if line.strip()):
                    raise InputError(
                        f'{path}, lines {start + 1} to {reader.line_num}: quotes (") join these rows into one. '
                        "Remove the quotes, or the line breaks between them."
                    )
            start = reader.line_num
            yield number, [_clean(cell) for cell in row]
    except csv.Error:
        if strict:
            raise InputError(f'{path}, line {start + 1}: a quote (") is never closed. Close or remove it.') from None


def read_text(path: Path, fits: Fits) -> tuple[Rows, str]:
    """The rows and the delimiter: one whose head `fits`, then the one that splits the most rows."""
    _check_size(path, path.stat().st_size)
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            lines = file.readlines()
    except UnicodeDecodeError:
        raise InputError(f'{path} is not UTF-8 text. Save it as "CSV UTF-8" or as .xlsx.') from None

    def merit(delimiter: str) -> tuple[bool, int]:
        head = _filled(path, _split(path, lines, delimiter), HEAD)
        return fits(head), sum(len(row) > 1 for row in head.values())

    delimiter = max(DELIMITERS, key=merit)
    return _filled(path, _split(path, lines, delimiter, strict=True)), delimiter


def _cell_text(cell: Any) -> str:
    value = cell.value
    if value is None:
        return ""
    if isinstance(value, datetime.date | datetime.time | datetime.timedelta):
        return DateCell(str(value).removesuffix(" 00:00:00"))
    if isinstance(value, bool | str):
        return _clean(str(value))
    if value != int(value):
        return NumberCell(value)
    # The format 0000 shows 7 as 0007, and what the user sees is the ID.
    return NumberCell(str(int(value)).zfill(len(cell.number_format) if re.fullmatch("0+", cell.number_format) else 0))


def _sheet_rows(sheet: Any) -> Iterator[tuple[int, list[str]]]:
    sheet.reset_dimensions()  # some programs state them wrongly
    for number, cells in enumerate(sheet.iter_rows(), start=1):
        row = [_cell_text(cell) for cell in cells]
        while row and not row[-1]:
            row.pop()
        yield number, row


def _fill_merged(rows: Rows, ranges: Iterable[Any]) -> Rows:
    for area in ranges:
        if text := next(iter(rows.get(area.min_row, [])[area.min_col - 1 :]), ""):
            for number in range(area.min_row, area.max_row + 1):
                row = rows.setdefault(number, [])
                row += [""] * (area.max_col - len(row))
                row[area.min_col - 1 : area.max_col] = [text] * area.size["columns"]
    return dict(sorted(rows.items()))


def _pick_sheet(path: Path, sheets: list[Any], name: str | None, fits: Fits, setting: str) -> Any:
    if name is not None:
        for sheet in sheets:
            if sheet.title.strip().casefold() == str(name).strip().casefold():
                return sheet
        raise InputError(f"{path} has no sheet '{name}'. Its sheets are: {', '.join(s.title for s in sheets)}.")
    sheets = [sheet for sheet in sheets if sheet.sheet_state == "visible"] or sheets
    fitting = [sheet for sheet in sheets if fits(_filled(path, _sheet_rows(sheet), HEAD))]
    if len(fitting) > 1:
        titles = ", ".join(sheet.title for sheet in fitting)
        raise InputError(f"{path} has several sheets that could be meant: {titles}. {setting}.")
    return (fitting or sheets)[0]


def _require_computed(path: Path, sheet: Any) -> None:
    """A script writes a formula without its value, which openpyxl cannot tell from an empty cell."""
    with sheet._get_source() as source:
        xml = source.read()
    if b"</f>" in xml and (found := UNCOMPUTED.search(xml)):
        raise InputError(
            f"{path}, cell {found[1].decode()}: the formula has no stored value. "
            "Open the file in a spreadsheet and save it."
        )


def read_workbook(path: Path, name: str | None, fits: Fits, setting: str, merged: bool) -> Rows:
    """The sheet `name`, or else the only one that `fits`. With `merged`, a merged cell fills all that it covers."""
    import openpyxl  # only here, since it is slow to import and most studies have no workbook

    try:
        with zipfile.ZipFile(path) as archive:
            _check_size(path, sum(member.file_size for member in archive.infolist()))
        # openpyxl warns of styles and extensions that it would drop on saving. Nothing is saved.
        with warnings.catch_warnings(action="ignore", category=UserWarning), path.open("rb") as file:
            with closing(openpyxl.load_workbook(file, read_only=True, data_only=True)) as book:
                sheet = _pick_sheet(path, book.worksheets, name, fits, setting)
                _require_computed(path, sheet)
                rows = _filled(path, _sheet_rows(sheet))
            # Only the slow mode tells of merged cells.
            return _fill_merged(rows, openpyxl.load_workbook(file)[sheet.title].merged_cells.ranges) if merged else rows
    except (zipfile.BadZipFile, KeyError, ParseError, ValueError):
        raise InputError(f"{path} cannot be read as a workbook. Save it again as .xlsx, with no password.") from None
