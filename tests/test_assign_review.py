"""Stops, corrections and QuPath, through the files that a user sees."""

import json
import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from PIL import Image, ImageDraw

from simulated_arrays import PITCH, picture_of, section
from tmasurv.dearray.pictures import draw_assignment, save_small
from tmasurv.dearray.qupath import write_annotations, write_grid
from tmasurv.dearray.review import assign_slide
from tmasurv.detect.corrections import apply_corrections
from tmasurv.errors import InputError
from tmasurv.inputs.corrections import check_corrections_file, pixel_corrections, read_corrections
from tmasurv.inputs.rows import MapSource, SlideRow
from tmasurv.slides.reader import Overview

CORNER = picture_of("..#### .##### ###### #####c")
FULL = np.full((4, 6), "#")
HEADER = "action,position,x,y,to_x,to_y,radius"
DOWNSAMPLE = 50


class Study:
    """One slide whose scan starts a whole pitch from the corner of its canvas."""

    def __init__(self, folder, array):
        self.folder, self.positions = folder, array.positions
        self.places = array.cores.set_index(array.cores.cell.map(self.positions.position))[["x", "y"]]
        self.cores = array.cores[["core", "x", "y", "radius", "doubtful"]]
        self.bounds = (PITCH, PITCH, 9 * PITCH, 7 * PITCH)
        image = Image.new("RGB", (9 * PITCH // DOWNSAMPLE, 7 * PITCH // DOWNSAMPLE), (240, 240, 240))
        for x, y in (self.places.to_numpy() - PITCH) / DOWNSAMPLE:
            ImageDraw.Draw(image).circle((x, y), 10, (200, 120, 170))
        self.overview = Overview(np.array(image), np.ones(image.size[::-1], bool), self.bounds[:2], DOWNSAMPLE, 10)
        self.row = SlideRow("$s_1^$", "s.mrxs", map=MapSource("m.csv"))

    def at(self, position, dx=0):
        x, y = self.places.loc[position]
        return f"{x + dx:.0f},{y:.0f}"

    def miss(self, position):
        self.cores = self.cores[self.places.index != position].assign(core=lambda cores: range(len(cores)))

    def correct(self, *lines, name="fix.csv", header=HEADER):
        (self.folder / name).write_text("\n".join([header, *lines]))
        return self.state(corrections=str(self.folder / name))

    def state(self, **cells):
        self.row = replace(self.row, **cells)
        return self

    def lines(self):
        return read_corrections(self.row.corrections) if self.row.corrections else []

    def assign(self):
        cores = apply_corrections(self.cores.reset_index(drop=True), pixel_corrections(self.lines()), self.bounds)
        logs = str(self.folder / "candidates.png"), str(self.folder / "unconfirmed.qptma")
        return assign_slide(self.row, self.lines(), self.overview, cores, self.positions, *logs)

    def table(self):
        return self.assign().table.set_index("position")

    def stop(self):
        with pytest.raises(InputError) as error:
            self.assign()
        return str(error.value)

    def export(self, origin=None):
        write_grid(self.assign(), "s.mrxs", origin or self.bounds[:2], self.folder / "s.qptma")
        return pd.read_csv(self.folder / "s.qptma", sep="\t", skiprows=5, index_col=0)

    def take_back(self, grid):
        lines = ["s.mrxs", "", "TMA grid width: 6", "TMA grid height: 4", grid.to_csv(sep="\t")]
        return self.correct(*lines, name="edited.qptma", header="/data/s.mrxs")

    def assert_right(self):
        table = self.table()
        assert set(table.index[table.status == "assigned"]) == set(self.places.index)
        assert table.loc[self.places.index, ["x", "y"]].to_numpy() == pytest.approx(self.places.to_numpy(), abs=1)


@pytest.fixture
def study(tmp_path):
    return Study(tmp_path, section(CORNER))


def test_a_symmetric_map_stops_with_a_picture_and_the_line_that_settles_it(tmp_path):
    study = Study(tmp_path, section(FULL, orientation="mirror"))
    offered = re.findall(r"`orientation` column, write: (\w+)", study.stop())
    assert sorted(offered) == ["as_drawn", "mirror", "mirror_rot180", "rot180"]
    with Image.open(tmp_path / "candidates.png") as picture:
        assert picture.width > 1000
    study.state(orientation="mirror")
    study.assert_right()


def test_the_offered_pins_settle_a_lost_outer_row(tmp_path):
    study = Study(tmp_path, section(FULL, np.indices(FULL.shape)[0] > 0))
    study.state(orientation="as_drawn")
    offers = [re.findall(r"pin,.*", part) for part in study.stop().split("If candidate")[1:]]
    assert len(offers) == 2
    (right,) = (pins for pins in offers if f"pin,B1,{study.at('B1')}" in pins)
    study.correct(*right, header="action,position,x,y").assert_right()


def test_two_pins_settle_the_orientation_too(tmp_path):
    study = Study(tmp_path, section(FULL, orientation="rot180"))
    study.correct(f"pin,a-01,{study.at('A1')}", f"pin,D6,{study.at('D6')}").assert_right()


def test_a_pin_against_the_slide_stops_until_other_pins_show_that_the_core_drifted(study):
    drifted = f"pin,C3,{study.at('C4')}"
    assert "pins of C3 contradict" in study.correct(drifted).stop()
    lines = drifted, f"pin,A3,{study.at('A3')}", f"pin,D1,{study.at('D1')}"
    assert "pins of C3 name places where other cores lie" in study.correct(*lines).stop()
    table = study.correct(*lines, f"drop,,{study.at('C3')}").table()
    assert table.x["C3"] == study.places.x["C4"]
    assert table.status["C4"] == "lost"


def test_one_blank_does_not_settle_the_orientation(tmp_path):
    # An unlisted marker lies on the map's only blank, and another corner's core is lost.
    study = Study(tmp_path, section(picture_of(".##### ###### ###### ######"), np.arange(24).reshape(4, 6) != 5))
    assert "more than one way" in study.stop()


def test_a_gap_that_the_map_omits_is_not_taken_for_two_lost_columns(tmp_path):
    picture = picture_of("####### ####### #####.. #####.. #####..")
    kept, columns = (picture == "#") & ~np.isin(np.arange(7), [0, 6]), np.array([0, 1, 2, 3, 4, 6.9, 7.9])
    study = Study(tmp_path, section(picture, kept, places=[np.arange(5), columns]))
    study.state(orientation="as_drawn")
    assert "more than one way" in study.stop()


def test_with_too_many_fits_to_show_only_the_orientation_is_asked_for(tmp_path):
    study = Study(tmp_path, section(FULL, np.indices(FULL.shape).min(axis=0) > 0))
    assert "whatever its offset:\n  in the slide sheet's `orientation` column, write: " in study.stop()
    study.state(orientation="as_drawn")
    assert f"pin,B2,{study.at('B2')}" in study.stop()


def test_a_grid_serves_its_own_slide_and_lies_outside_the_results(study, monkeypatch):
    row = study.take_back(study.export()).row
    check_corrections_file(row.corrections, row.path)
    with pytest.raises(InputError, match="was not made on s2"):
        check_corrections_file(row.corrections, "s2.mrxs")
    monkeypatch.chdir(study.folder)
    with pytest.raises(InputError, match="a run would overwrite it"):
        check_corrections_file("results/assign/s.qptma", row.path)


def test_move_add_and_drop(study):
    study.miss("B2")
    lines = f"add,,{study.at('B2')}", f"move,,{study.at('C2', 50)},{study.at('C2', 100)},400", f"drop,,{study.at('D2')}"
    table = study.correct(*lines).table()
    assert list(table.status[["B2", "C2", "D2"]]) == ["assigned", "assigned", "dropped"]
    assert list(table.loc["C2", ["x", "radius"]]) == [round(study.places.x["C2"] + 100), 400]
    assert table.reason["D2"] == "dropped in the corrections" and table.index.notna().all()


def test_a_dropped_core_is_listed_once_with_its_patient_and_the_users_reason(study):
    study.miss("C3")
    lines = "drop,b-02,,,no tumour", f"drop,,{study.at('D2')},folded", "drop,C3,,,", "drop,B3,,,"
    table = study.correct(*lines, header="action,position,x,y,reason").table()
    assert table.index.is_unique and table.index.notna().all()
    assert table.loc[["B2", "D2", "C3", "B3"], ["patient", "status", "reason"]].to_numpy().tolist() == [
        ["P007", "dropped", "no tumour"],
        ["P019", "dropped", "folded"],
        ["P014", "lost", "no core found"],
        ["P008", "dropped", "dropped in the corrections"],
    ]
    assert not study.export().Present[["B2", "D2", "B3"]].any()


def test_only_moves_and_adds_reach_the_pixels(study):
    adds = "add,,1,2", "add,,3,4"
    before = pixel_corrections(study.correct(*adds).lines())
    assert len(before) == 2
    assert pixel_corrections(study.correct("pin,A3,5,6", *adds[::-1], "drop,,7,8", name="other.csv").lines()) == before


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (["shift,,1,1"], "row 2: the action is 'shift'"),
        (["move,,1,1"], "move needs to_x, to_y"),
        (["add,B2,1,1"], "add takes no position"),
        (["add,,1,left"], "y is 'left'"),
        (["add,,1,1,,,-4"], "positive number"),
        (["add,,1,1"], "outside the scan"),
        (["add,,2000,2000"], "no tissue"),
        (["add,,{B2}"], "inside another"),
        (["move,,2000,2000,{B2}"], "no detected core"),
        (["drop,,2000,2000"], "row 2: no core is at"),
        (["drop,Z9"], "the map has nothing at Z9"),
        (["drop,B2,{B2}"], "either a position, or x and y"),
        (["pin,Z9,{B2}"], "the map has nothing at Z9"),
        (["pin,A1,{B2}"], "the map has nothing at A1"),
        (["pin,B2,{B2}", "pin,B2,{B3}"], "pinned twice"),
        (["pin,B2,{B2}", "drop,,{B2}"], "the same core"),
    ],
)
def test_a_correction_that_cannot_be_applied_is_an_error(study, lines, message):
    assert message in study.correct(*(line.format(B2=study.at("B2"), B3=study.at("B3")) for line in lines)).stop()


def test_exports_count_from_the_bounds(study, tmp_path):
    grid, centre = study.export(), study.places.loc["B2"].to_numpy() - PITCH
    assert len(grid) == CORNER.size
    assert list(grid.loc["B2", ["X", "Y"]] + grid.Width["B2"] / 2) == pytest.approx(centre, abs=0.1)
    assert list(grid.Present[["A1", "B2"]]) == [False, True]
    write_annotations(study.assign().table, study.bounds[:2], tmp_path / "s.geojson")
    features = {one["properties"]["name"]: one for one in json.loads((tmp_path / "s.geojson").read_text())["features"]}
    (ring,) = features["B2 P007"]["geometry"]["coordinates"]
    assert ring[0] == ring[-1]
    assert np.mean(ring[1:], axis=0) == pytest.approx(centre, abs=0.1)


def test_an_unedited_grid_changes_nothing(study):
    before = study.table()
    pd.testing.assert_frame_equal(study.take_back(study.export()).table(), before)


def test_an_edited_grid_moves_adds_swaps_and_drops(study):
    study.miss("B2")
    grid = study.export()
    grid.loc["B2", "Present"], grid.loc["D2", "Present"] = True, False
    grid.loc["C1", "X"] += 100
    grid.loc[["C3", "C4"], ["X", "Y"]] = grid.loc[["C4", "C3"], ["X", "Y"]].to_numpy()
    table = study.take_back(grid).table()
    assert list(table.status[["B2", "D2"]]) == ["assigned", "dropped"] and table.index.notna().all()
    assert list(table.x[["C1", "C3"]]) == pytest.approx([study.places.x["C1"] + 100, study.places.x["C4"]], abs=0.1)


def test_a_stopped_slide_can_be_settled_from_its_unconfirmed_grid(tmp_path):
    study = Study(tmp_path, section(FULL))
    study.stop()
    study.state(corrections=str(tmp_path / "unconfirmed.qptma"))
    study.assert_right()


def test_a_grid_that_ignores_the_bounds_is_refused_although_most_circles_meet_a_core(study):
    assert "must count from the scan's bounds" in study.take_back(study.export(origin=(0, 0))).stop()


def test_a_grid_that_disagrees_with_the_map_or_the_tissue_is_refused(study):
    grid = study.export()
    assert "B2 is P008 here, but P007 in the map" in study.take_back(grid.replace("P007", "P008")).stop()
    assert "no position Z9" in study.take_back(grid.rename({"B2": "Z9"})).stop()
    assert "no tissue" in study.take_back(grid.assign(Present=True)).stop()


def test_the_picture_names_every_position_and_prints_ids_as_they_are(study, tmp_path):
    study.miss("B2")
    assignment = study.assign()
    assignment = replace(assignment, table=assignment.table.replace("P008", r"$\x^$"))
    figure = draw_assignment(study.overview, assignment, "$s_1^$")
    save_small(figure, tmp_path / "s.png")
    labels = {text.get_text() for text in figure.axes[0].texts}
    assert {"B2 lost\nP007", "B3\n$\\x^$", "D6\nliver"} < labels
    assert len(labels) == (CORNER != ".").sum()
