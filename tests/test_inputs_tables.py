import datetime
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tmasurv.errors import InputError
from tmasurv.inputs import files
from tmasurv.inputs.dates import days_between
from tmasurv.inputs.ids import read_ids
from tmasurv.inputs.names import file_name
from tmasurv.inputs.reader import read_table
from tmasurv.inputs.rows import FileRow
from tmasurv.inputs.sheets import read_sheet, read_slide_sheet
from tmasurv.inputs.values import is_missing, levels, numbers
from tmasurv.plan.config import read_settings
from user_tables import SEEDED, write_book, write_rows, write_text

TEXT = st.text("abZé07 ,;\"'/-_.", min_size=1, max_size=7).map(str.strip).filter(lambda text: not is_missing(text))


def column(folder, cells, delimiter=";"):
    rows = [["id", "x"], *enumerate(cells)]
    return read_table(write_rows(folder / "t.csv", rows, delimiter), ["id", "x"])["x"]


@SEEDED
@given(
    cells=st.lists(st.tuples(TEXT, TEXT | st.just("")), min_size=1, max_size=6),
    form=st.sampled_from([",", ";", "\t", "xlsx"]),
    above=st.sampled_from([[], [["Lung study, 2020; final"], []], [["# exported"], ["#STRING", "STRING", "STRING"]]]),
    below=st.sampled_from([[], [[], ["", "", ""]], [[], ["* measured at diagnosis"]], [["Total", "12", ""]]]),
    header=st.sampled_from([["id", "OS (months)", "note"], [" ID ", "os  (Months)", "NOTE"]]),
    missing=st.sampled_from(["", "NA", "#N/A", "[Not Available]", "n/a", "[Discrepancy]"]),
    windows=st.booleans(),
    margin=st.integers(0, 2),
)
def test_a_table_reads_the_same_however_it_is_saved(
    tmp_path, cells, form, above, below, header, missing, windows, margin
):
    body = [[f"{number:03}", f"{first} ", second or missing] for number, (first, second) in enumerate(cells)]
    rows = [[""] * margin + row for row in [*above, header, body[0], [], *body[1:], *below]]
    saved = {"encoding": "utf-8-sig", "newline": "\r\n"} if windows else {}
    path = write_rows(tmp_path / ("t.xlsx" if form == "xlsx" else "t.txt"), rows, form, **saved)
    table = read_table(path, ["id", "OS (months)"], ["note"])
    assert table.where(table.notna(), "").to_numpy().tolist() == [[f"{i:03}", *row] for i, row in enumerate(cells)]
    assert table.index[0] == len(above) + 2


@SEEDED
@given(text=st.text('ab1,;\t"#\n .', max_size=40))
def test_any_text_gives_a_table_or_a_message(tmp_path, text):
    try:
        assert list(read_table(write_text(tmp_path / "t.csv", text), ["a"])) == ["a"]
    except InputError as error:
        assert "t.csv" in str(error)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id,age\n1,60\n2,61,5\n", "row 3: more cells than the header"),
        ('id,age\n1,"60\n2,61\n3,62\n', "line 2: a quote"),
        ('id,age\n1,"60\n2,61\n3,"62\n', "line 2: a quote"),
        ("id,age,Age \n1,60,61\n", None),
        ("id,age,age\n1,60,61\n", "2 different columns named 'age'"),
        ("id,agee\n1,60\n", "no column 'age'. Did you mean 'agee'"),
        ("\n\n", "is empty"),
    ],
)
def test_broken_tables_are_named(tmp_path, text, message):
    path = write_text(tmp_path / "t.csv", text)
    if message is None:
        assert read_table(path, ["id", "age"])["age"].tolist() == ["60"]
    else:
        with pytest.raises(InputError, match=message):
            read_table(path, ["id", "age"])


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.csv", "id\nJosé\n".encode("cp1252"), "CSV UTF-8"),
        ("t.txt", "id\n1\n".encode("utf-16"), "CSV UTF-8"),
        ("t.xls", b"x", "Save it as .xlsx"),
        ("t.xlsx", b"id\n1\n", "cannot be read as a workbook"),
    ],
)
def test_other_formats_say_how_to_save(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=message):
        read_table(tmp_path / name, ["id"])


@pytest.mark.parametrize("name", ["t.csv", "t.xlsx"])
@pytest.mark.parametrize(("limit", "value"), [("MAX_ROWS", 20), ("MAX_CELLS", 40), ("MAX_MEGABYTES", 1e-5)])
def test_limits_on_size(tmp_path, monkeypatch, name, limit, value):
    monkeypatch.setattr(files, limit, value)
    with pytest.raises(InputError, match="more than"):
        read_table(write_rows(tmp_path / name, [["id", "x"], *enumerate(range(30))]), ["id"])


def test_a_value_that_starts_with_a_hash_is_no_comment(tmp_path):
    path = write_text(tmp_path / "t.csv", "id,x\n#12,1\n# a remark\n#REF!,\n#2 biopsy,3\n")
    assert read_table(path, ["id", "x"]).index.tolist() == [2, 4, 5]


def test_the_sheet_with_the_columns_is_found(tmp_path):
    sheets = {"Notes": [["Read me", "first"]], "Data": [["id", "x"], [1, 2]]}
    assert read_table(write_book(tmp_path / "t.xlsx", sheets), ["id"])["id"].tolist() == ["1"]
    path = write_book(tmp_path / "t.xlsx", sheets | {"Old": [["id"], [5]]})
    assert read_table(path, ["id"], sheet="old")["id"].tolist() == ["5"]
    with pytest.raises(InputError, match="several sheets that could be meant: Data, Old"):
        read_table(path, ["id"])
    with pytest.raises(InputError, match="Its sheets are: Notes, Data, Old"):
        read_table(path, ["id"], sheet="New")


@pytest.mark.parametrize("name", ["t.csv", "t.xlsx"])
def test_ids_stay_text(tmp_path, name):
    rows = [["id", "x"], ["007", 1], [7, 1], ["1E5", 1], ["NA", 1], ["", 1], ["#12", 1]]
    ids = read_ids(read_table(write_rows(tmp_path / name, rows), ["id", "x"], raw=["id"])["id"])
    assert ids.tolist() == ["007", "7", "1E5", "NA", pd.NA, "#12"]


def test_ids_are_what_the_spreadsheet_shows(tmp_path):
    path = write_book(tmp_path / "t.xlsx", {"S": [["id"], [7]]}, lambda s: setattr(s["A2"], "number_format", "0000"))
    assert read_table(path, ["id"])["id"].tolist() == ["0007"]


@pytest.mark.parametrize(
    ("name", "cell"), [("t.xlsx", datetime.date(2024, 1, 2)), ("t.csv", "2-Jan"), ("t.csv", "1.2E+11")]
)
def test_ids_that_a_spreadsheet_spoilt_are_refused(tmp_path, name, cell):
    table = read_table(write_rows(tmp_path / name, [["id"], ["1-13"], [cell]]), ["id"], raw=["id"])
    with pytest.raises(InputError, match=r"row 3, column 'id'.*Format the cells as text"):
        read_ids(table["id"])


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["12,5", "3", "-"], [12.5, 3, None]),
        (["1.234,5", "1.234"], [1234.5, 1234]),
        (["1,234.5", "1,234"], [1234.5, 1234]),
        (["1.234", "0.5"], [1.234, 0.5]),
        (["1,234", "2,500"], [1.234, 2.5]),
        (["1 234", "1e-3", "\u22122", "45%"], [1234, 0.001, -2, 45]),
    ],
)
def test_numbers(tmp_path, cells, expected):
    assert numbers(column(tmp_path, cells)).tolist() == pytest.approx(pd.Series(expected).tolist(), nan_ok=True)


@pytest.mark.parametrize(("cell", "with_point", "with_comma"), [("1.234", 1.234, 1234), ("1,234", 1234, 1.234)])
def test_decimals_or_thousands_are_never_guessed(tmp_path, cell, with_point, with_comma):
    cells = column(tmp_path, ["306", cell])
    with pytest.raises(InputError, match=r"row 3, column 'x'.*cohort.decimal"):
        numbers(cells)
    assert [numbers(cells, mark).iloc[1] for mark in ("point", "comma")] == [with_point, with_comma]


def test_a_workbooks_numbers_are_not_ambiguous(tmp_path):
    table = read_table(write_rows(tmp_path / "t.xlsx", [["x"], [306], [1.234], ["2,5"]]), ["x"])
    assert numbers(table["x"]).tolist() == [306, 1.234, 2.5]


def test_levels(tmp_path):
    found = levels(column(tmp_path, ["None", "male", "Male", "Male", "1.0", "1", "-", "Unknown"]))
    assert found.dropna().tolist() == ["None", "Male", "Male", "Male", "1", "1"]
    assert levels(column(tmp_path, ["+", "-"])).tolist() == ["+", "-"]


def days(folder, pairs, order=None):
    table = read_table(write_rows(folder / "t.csv", [["a", "b"], *pairs]), ["a", "b"])
    return days_between(table["a"], table["b"], order).tolist()


@pytest.mark.parametrize(
    "pair",
    [
        ("2020-02-01", "2020-03-14T10:30:00"),
        ("01/02/2020", "14/03/2020"),
        ("2/1/20", "3/14/20"),
        ("1 Feb 2020", "March 14th, 2020"),
        ("20200201", "14.03.2020"),
        ("43862", "2020-03-14"),
    ],
)
def test_dates(tmp_path, pair):
    assert days(tmp_path, [pair]) == [42]


def test_day_and_month_are_never_guessed(tmp_path):
    pairs = [("01/02/2020", "03/02/2020")]
    with pytest.raises(InputError, match=r"cohort\.date_order"):
        days(tmp_path, pairs)
    assert days(tmp_path, pairs, "day_first") + days(tmp_path, pairs, "month_first") == [2, 60]
    for wrong in ("02/20/2020", "2020-05", "31/02/2020"):
        with pytest.raises(InputError, match="not a whole date"):
            days(tmp_path, [("20/01/2020", wrong)])


@SEEDED
@given(st.sets(st.text("aé/\\. _-0", min_size=1, max_size=4) | st.text(min_size=1, max_size=300), max_size=20))
def test_file_names_are_safe_and_never_collide(texts):
    names = {file_name(text) for text in texts | {file_name(text) for text in texts}}
    assert len(names) == len(texts | {file_name(text) for text in texts})
    assert all(name == Path(name).name and name[0].isalnum() and name.isascii() and len(name) < 100 for name in names)


def test_slide_sheet(tmp_path):
    (tmp_path / "lab").mkdir()
    text = "Slide;Path;MPP;Orientation\nTMA.2;scans\\TMA.2.svs;0,243;Mirror Rot90\nTMA.1;/x/TMA.1.svs;;\na/b;c;1.008;\n"
    slides = read_slide_sheet(write_text(tmp_path / "lab/slides.csv", text), mpp=0.5)
    assert list(slides) == ["TMA.1", "TMA.2", file_name("a/b")]
    assert [(row.path, row.mpp, row.orientation, row.map) for row in slides.values()] == [
        ("/x/TMA.1.svs", 0.5, "auto", None),
        (str(tmp_path / "lab/scans/TMA.2.svs"), 0.243, "mirror_rot90", None),
        (str(tmp_path / "lab/c"), 1.008, "auto", None),
    ]


def test_a_sheets_mistakes_come_together(tmp_path):
    text = "slide,path,mpp,orientation\nTMA.1,TMA.1.svs,0,\ntma.1,TMA.1.tif,,upside down\nb,,,\n"
    with pytest.raises(InputError) as raised:
        read_slide_sheet(write_text(tmp_path / "slides.csv", text))
    for part in ("no pixel size", "no orientation", "more than one slide", "row 4, column 'path' is empty"):
        assert part in str(raised.value)


def test_core_sheet_is_sorted_and_counts_a_repeated_row_once(tmp_path):
    text = "patient,path,mpp\n7,/b.png,\n007,/a.png,0.5\n7,/b.png,\n"
    settings = read_settings({"cohort": {"cores": write_text(tmp_path / "cores.csv", text)}})
    assert read_sheet(settings.tissue).images == [FileRow("007", "/a.png", 0.5), FileRow("7", "/b.png", None)]


@pytest.mark.parametrize("row", ["#TMA-1,5,", "# check date,5,"])
def test_a_row_of_data_that_starts_with_a_hash_is_kept(tmp_path, row):
    path = write_text(tmp_path / "t.csv", f"id,x,note\n{row}\n# a remark, in two parts\nb,6,\n")
    assert list(read_table(path, ["id", "x"])["x"]) == ["5", "6"]


def test_ditto_marks_swallow_no_row_and_a_note_may_have_two_lines(tmp_path):
    with pytest.raises(InputError, match="lines 2 to 3: quotes"):
        read_table(write_text(tmp_path / "t.csv", 'id,x,note\na,1,"\nb,2,"\nc,3,\n'), ["id"])
    assert len(read_table(write_text(tmp_path / "t.csv", 'id,x,note\na,1,"big,\ntumour"\nc,3,\n'), ["id"])) == 2


@pytest.mark.parametrize(("typed", "meant"), [("correction", "corrections"), ("mpp (um)", "mpp")])
def test_a_misspelt_optional_column_is_not_ignored(tmp_path, typed, meant):
    with pytest.raises(InputError, match=f"meant as '{meant}'"):
        read_slide_sheet(write_text(tmp_path / "s.csv", f"slide,path,map,block,{typed}\na,a.svs,m.csv,1,1\n"))


def test_a_formula_with_no_stored_value_is_not_an_empty_cell(tmp_path):
    with pytest.raises(InputError, match="cell B2: the formula"):
        read_table(write_rows(tmp_path / "t.xlsx", [["id", "x"], ["a", "=1+1"]]), ["id", "x"])


@pytest.mark.parametrize(
    ("cells", "message"),
    [([datetime.date(2020, 3, 4), "25/03/2020"], "swapped their day and month"), (["2020-03-04", "99999"], "99999")],
)
def test_dates_that_a_spreadsheet_has_spoilt_are_refused(tmp_path, cells, message):
    rows = [["start", "end"], *(["2019-01-20", cell] for cell in cells)]
    table = read_table(write_rows(tmp_path / "t.xlsx", rows), ["start", "end"])
    with pytest.raises(InputError, match=message):
        days_between(table["start"], table["end"], None)
