"""Names of rows, columns and positions on an array."""

import re
from string import ascii_uppercase

import pandas as pd

MAX_SIDE = 200  # rows or columns; the densest arrays have about 50
POSITION = re.compile(
    r"([A-Z]{1,2})[\s_.,:/-]*(\d+)|(\d+)[\s_.,:/-]*([A-Z]{1,2})|R(?:OW)?\W*(\d+)[\W_]*C(?:OL)?\W*(\d+)"
)


def letters(index: int) -> str:
    """A for 0, Z for 25, AA for 26."""
    return (letters(index // 26 - 1) if index >= 26 else "") + ascii_uppercase[index % 26]


def letter_index(text: str) -> int:
    return sum((ascii_uppercase.index(letter) + 1) * 26**i for i, letter in enumerate(reversed(text.upper()))) - 1


def split_position(text: str) -> tuple[str, str] | None:
    """Row and column of A1, A-1, 1-A or R1C1. The letter is the row."""
    found = POSITION.fullmatch(text.upper())
    return (found[1] or found[4] or found[5], found[2] or found[3] or found[6]) if found else None


def position_indices(text: str) -> tuple[int, int] | tuple[None, None]:
    """Row and column of A1, R1C1 or 1-1, from 0. Neither, for a position that is written in another way."""
    numbers = re.fullmatch(r"(\d+)[\s_.,:/-]+(\d+)", text)
    parts = numbers.groups() if numbers else split_position(text)
    if parts is None:
        return None, None
    row, column = (int(part) - 1 if part.isdecimal() else letter_index(part) for part in parts)
    return (row, column) if max(row, column) < MAX_SIDE else (None, None)


def position_name(row: str, column: str) -> str:
    """B3 whichever axis has the letters; otherwise row-column."""
    if row.isalpha() and column.isdecimal():
        return f"{row}{column}"
    return f"{column}{row}" if column.isalpha() and row.isdecimal() else f"{row}-{column}"


def position_table(rows: list[str], columns: list[str]) -> pd.DataFrame:
    """row, column and position of a whole grid with these names, row by row."""
    grid = [(i, j, position_name(row, column)) for i, row in enumerate(rows) for j, column in enumerate(columns)]
    return pd.DataFrame(grid, columns=["row", "column", "position"])


def position_key(position: str) -> str:
    """Equal for A-1, a1 and A01, but not for 1-11 and 11-1."""
    return " ".join(part.lstrip("0") for part in re.findall(r"\d+|[^\W\d_]+", position.casefold()))
