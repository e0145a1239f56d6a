"""Writes users' tables for the tests of the readers."""

import csv

import openpyxl
from hypothesis import HealthCheck, settings

from tmasurv.plan.config import read_settings

SEEDED = settings(derandomize=True, database=None, deadline=None, max_examples=60, suppress_health_check=[*HealthCheck])
OS = {"time": "months", "event": "status", "event_values": ["dead"], "time_unit": "months"}


def write_rows(path, rows, delimiter=",", encoding="utf-8", newline="\n"):
    if path.suffix == ".xlsx":
        return write_book(path, {"Sheet": rows})
    with path.open("w", newline="", encoding=encoding) as file:
        csv.writer(file, delimiter=delimiter, lineterminator=newline).writerows(rows)
    return str(path)


def write_book(path, sheets, edit=lambda sheet: None):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append([None if cell == "" else cell for cell in row])
        edit(sheet)
    book.save(path)
    return str(path)


def write_text(path, text):
    path.write_text(text, encoding="utf-8")
    return str(path)


def clinical_config(folder, text, top=None, **cohort):
    """The settings for this clinical table, by default with the columns id, months and status."""
    clinical = write_text(folder / "clinical.csv", text)
    return read_settings(
        {"cohort": {"clinical": clinical, "patient": "id", "endpoints": {"os": OS}} | cohort} | (top or {})
    )
