import datetime
from string import ascii_uppercase

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tmasurv.errors import InputError
from tmasurv.inputs.maps import read_map
from tmasurv.inputs.rows import MapSource
from tmasurv.plan.config import read_settings
from user_tables import SEEDED, write_book, write_rows, write_text

SIGNS = {"blank": "", "unknown": "?", "control": "*"}
ID_FORMS = ["P{}", "{:04}", "10{}", "TMA1-{:03}", "H {}/05", "{}"]


def read(path, row=None, **cohort):
    picks = [(row or {}).get(name) for name in ("map_sheet", "map_block", "map_range")]
    return read_map(MapSource(str(path), *picks), read_settings({"cohort": cohort}).tissue.maps)


def drawn(table):
    signs = [SIGNS.get(kind, patient) for kind, patient in zip(table["kind"], table["patient"], strict=True)]
    return table.assign(sign=signs).pivot(index="row", columns="column", values="sign").to_numpy().tolist()


def read_text(folder, text, row=None, **cohort):
    return read(write_text(folder / "map.csv", text.replace("|", "\n")), row, **cohort)


def shown(table):
    return "|".join(",".join(row) for row in drawn(table))


@st.composite
def grids(draw):
    """Patients in order or shuffled, with one to three cores each, some blanks, and perhaps gaps between sectors."""
    rng = np.random.default_rng(draw(st.integers(0, 10_000)))
    height, width = rng.integers(3, 7, 2)
    numbers = np.arange(height * width) // rng.integers(1, 4) + 1
    numbers = rng.permutation(numbers) if rng.random() < 0.5 else numbers
    numbers = numbers.reshape(height, width, order=rng.choice(["C", "F"]))
    form = draw(st.sampled_from(ID_FORMS))
    grid = np.array([[form.format(number) for number in row] for row in numbers], dtype=object)
    blank = rng.random(grid.shape) < 0.2
    blank[:, 1] = blank[1] = False
    grid[blank] = ""
    for axis in (0, 1):
        grid = np.insert(grid, 2, "", axis) if rng.random() < 0.4 else grid
    return grid.tolist()


def names(lines, kind):
    """A header's cells. Gaps have none."""
    count = iter(ascii_uppercase if kind == "A" else (kind.format(number) for number in range(1, 30)))
    return [next(count) if any(line) else "" for line in lines]


@SEEDED
@given(
    grid=grids(),
    top=st.sampled_from([None, "{}", "A", "Col {}"]),
    left=st.sampled_from([None, "{}", "A"]),
    title=st.sampled_from([[], [["Lung TMA 3"]], [["Block:", "3"], []], [["Built in 2019 by the core facility"], []]]),
    footnote=st.sampled_from([[], [[], ["All cores are 1 mm wide"]]]),
    margin=st.integers(0, 2),
    form=st.sampled_from([",", ";", "\t", "xlsx"]),
)
def test_a_grid_is_read_as_drawn_or_stops_for_a_reason(tmp_path, grid, top, left, title, footnote, margin, form):
    rows = [[name, *row] for name, row in zip(names(grid, left), grid, strict=True)] if left else grid
    rows = [[""] * bool(left) + names(zip(*grid, strict=True), top), *rows] if top else rows
    rows = [[""] * margin + row for row in [*[[]] * margin, *title, *rows, *footnote]]
    path = write_rows(tmp_path / ("map.xlsx" if form == "xlsx" else "map.qpmap"), rows, form)
    try:
        table = read(path)
    except InputError as error:
        assert "map_range" in str(error) and grid[1][1].isdecimal() and not (top and left)
        row, column = margin + len(title) + bool(top) + 1, margin + bool(left)
        corner = f"{ascii_uppercase[column + len(grid[0]) - 1]}{row + len(grid) - 1}"
        table = read(path, {"map_range": f"{ascii_uppercase[column]}{row}:{corner}"})
    assert drawn(table) == grid
    assert table["position"].is_unique


@SEEDED
@given(
    grid=grids(),
    position=st.sampled_from(["{0}{2}", "{0}-{2}", "{2}-{0}", "{0}{2:02}", "R{1}C{2}", "{0},{2}|", "{1},{2}|"]),
    order=st.randoms(),
)
def test_a_long_map_is_the_same_in_any_order_and_notation(tmp_path, grid, position, order):
    lines = [
        f"{position.format(ascii_uppercase[i], i + 1, j + 1).removesuffix('|')},{label}"
        for i, row in enumerate(grid)
        for j, label in enumerate(row)
        if label or order.random() < 0.5
    ]
    order.shuffle(lines)
    header = "Row,Column,Patient ID" if "|" in position else "Core,Case ID"
    table = read_text(tmp_path, "|".join(["Lung TMA 3", header, *lines]))
    assert drawn(table) == [[label or "?" for label in row] for row in grid]


@pytest.mark.parametrize(
    ("text", "expected", "first"),
    [
        ("1,2,3|4,5,6|7,8,9", "1,2,3|4,5,6|7,8,9", "A1"),
        ("A,1,2,3|B,7,5,9", "1,2,3|7,5,9", "A1"),
        (",1,2,3|1,3,2,1|2,4,5,6", "3,2,1|4,5,6", "1-1"),
        ("Row,3,2,1|J,P1,P2,P3|H,P4,P5,P6", "P1,P2,P3|P4,P5,P6", "J3"),
        (",A,B|1,P1,P2|2,P3,P4", "P1,P2|P3,P4", "A1"),
        (",0,1|0,12.0,13.0|1,,14.0", "12,13|,14", "0-0"),
        (",1,2,|A,P1,P2,A|B,P3,P4,B|,1,2,", "P1,P2|P3,P4", "A1"),
        ("V1,V2,V3|P1,NA,P2|NA,NA,P3", "P1,,P2|?,,P3", "A1"),
        ("Normal liver||P1,P2|P3,P4|P5", "*,|,|P1,P2|P3,P4|P5,", "A1"),
        ("Lung||P1,P2|P3,P4|P5b", "P1,P2|P3,P4|P5b,", "A1"),
        ("Ctrl 1,Ctrl 2,X|P1,P2,empty|P3,-,?", "*,*,?|P1,P2,|P3,,?", "A1"),
        ("Liver-1,Liver-2|Liver-3,Tonsil", "Liver-1,Liver-2|Liver-3,*", "A1"),
        ("A1,A2,A3|B1,B2,B3", "A1,A2,A3|B1,B2,B3", "A1"),
    ],
)
def test_grids(tmp_path, text, expected, first):
    table = read_text(tmp_path, text)
    assert (shown(table), table["position"][0]) == (expected, first)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1,2,3|1,2,3|4,5,6", "row 1: 1, 2, 3 may be a header or cores.*A2:C3 if it is a header, or to A1:C3"),
        ("1,2,3|17,12,40|31,9,8", "may be a header or cores"),
        ("C1,C2,C3|P1,P2,P3|P4,P5,P6", "may be a header or cores"),
        (",1,2,,|A,P1,P2,,P9|B,P3,P4,,", "'P9' is outside the map's headers"),
        ("Block 1|P1,P2|P3,P4||Block 2|P5,P6", "row 5: 'Block 2' stands inside the map"),
        (",1,2|A,P1,P2|B,P3,P4|,1,2|A,P5,P6|B,P7,P8", "map_range"),
        ("A1,P11|A2,P12|B1,P13|B2,P14", "looks like a list of positions"),
        ("x,y,Accession|1,1,P1|1,2,P2", "cohort.map_columns"),
        ("position,patient|A1,P1|A1,P2", "row 2, 3, column 'patient': one position has different labels"),
        ("position,patient|3-4,P1", "'3-4' is no position"),
        ("position,patient|A1,P1|A999999999,P2", "at most 200"),
        ("position,patient,block|A1,P1,1|A2,P2,2", "Pick one as map_block"),
    ],
)
def test_doubt_stops(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read_text(tmp_path, text)


def test_a_long_map_of_two_blocks_with_its_own_column_names(tmp_path):
    text = "TMA,Matrix,Accession,ID|b1,A1,P1,x|b1,A2,,x|b1,B2,PLACENTA,x|b1,B3,empty,x|b1,A3,P2,x|b2,A1,P9,x"
    columns = {"position": "Matrix", "patient": "Accession", "block": "TMA"}
    assert shown(read_text(tmp_path, text, {"map_block": "B1"}, map_columns=columns)) == "P1,?,P2|?,*,"
    with pytest.raises(InputError, match="never holds 'b3'"):
        read_text(tmp_path, text, {"map_block": "b3"}, map_columns=columns)


def test_a_letter_that_is_passed_over_must_be_declared(tmp_path):
    text = "position,patient|" + "|".join(f"{letter}1,P{i}" for i, letter in enumerate("ABCDEFGHJ"))
    with pytest.raises(InputError, match="map_skipped_letters"):
        read_text(tmp_path, text)
    assert read_text(tmp_path, text, map_skipped_letters=["I"]).iloc[-1][["row", "position"]].tolist() == [8, "J1"]


def test_pattern_lookup_and_stated_controls(tmp_path):
    pattern = "{patient}_{core}"
    assert shown(read_text(tmp_path, "P1_1,P1_2|P_2_1,Liver_N|P3,", map_pattern=pattern)) == "P1,P1|P_2,*|?,"
    table = write_rows(tmp_path / "ids.xlsx", [["core", "case"], [11, "007"], ["12", "a/b"], ["abc", "9"]])
    lookup = {"path": table, "label": "core", "patient": "case"}
    assert shown(read_text(tmp_path, "11,11,ABC|12,15,Liver", map_lookup=lookup)) == "007,007,9|a/b,?,*"
    with pytest.raises(InputError, match="map_lookup gives no patient for most"):
        read_text(tmp_path, "21,21|25,11", map_lookup=lookup)
    assert (
        shown(read_text(tmp_path, "MCF7,Abe,X|P1,P2,0", map_controls=["mcf*", "x"], map_blanks=[0])) == "*,Abe,*|P1,P2,"
    )


def test_workbooks(tmp_path):
    sheets = {"Notes": [["About"]], "One": [["P1", "", "P2"], ["P3", "P4", ""]]}
    path = write_book(tmp_path / "map.xlsx", sheets, lambda sheet: sheet.merge_cells("A1:B1"))
    assert shown(read(path)) == "P1,P1,P2|P3,P4,"
    path = write_book(tmp_path / "map.xlsx", sheets | {"Two": [["1-13", datetime.date(2024, 1, 2)], ["1-14", "1-15"]]})
    with pytest.raises(InputError, match="map_sheet"):
        read(path)
    with pytest.raises(InputError, match=r"sheet Two, cell B1.*as text"):
        read(path, {"map_sheet": "Two"})


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("H-1,H-2|H-3,H-4|H 5,", "H-1,H-2|H-3,H-4|H 5,"),
        ("Lymph node,|P1,P2|P3,P4", "*,|P1,P2|P3,P4"),
        ("Lung cohort,2019||P1,P2|P3,P4||Made by,AK", "P1,P2|P3,P4"),
    ],
)
def test_a_short_outer_row_is_told_from_a_note(tmp_path, text, expected):
    assert shown(read_text(tmp_path, text)) == expected
