"""From centres and a map to patients."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from simulated_arrays import PITCH, composed_array, contradictions, picture_of, random_array, run, section, warp
from tmasurv.dearray.lattice import fit_lattice
from tmasurv.inputs.orientations import ORIENTATIONS, as_scanned

CORNER = picture_of("..###### .####### ######## ######## ######## ########")
FULL = np.full((6, 8), "#")


def assert_all_assigned(table):
    assert not isinstance(table, str), table
    assigned = table[table.status == "assigned"]
    assert (assigned.patient == assigned.truth).all()
    assert len(assigned) == table.truth.count()


def without(picture, *lost):
    kept = np.isin(picture, ["#", "c"])
    for where in lost:
        kept[where] = False
    return kept


def with_core(array, cell, **changes):
    """Shifts are in pitches."""
    cores = array.cores.copy()
    for name, value in changes.items():
        rows = cores.cell == cell
        cores.loc[rows, name] = cores.loc[rows, name] + value * PITCH if name in "xy" else value
    return replace(array, cores=cores)


def test_orientations_mirror_left_to_right_and_then_turn_clockwise():
    drawn = picture_of("abc def")
    shown = {name: " ".join(map("".join, as_scanned(drawn, name))) for name in ORIENTATIONS}
    assert shown["rot90"] == "da eb fc"
    assert shown["mirror"] == "cba fed"
    assert shown["mirror_rot90"] == "fc eb da"


@pytest.mark.parametrize("orientation", ORIENTATIONS)
def test_blanks_settle_the_orientation_and_a_stated_one_settles_a_full_map(orientation):
    assert_all_assigned(run(section(CORNER, orientation=orientation)))
    full = section(FULL, orientation=orientation)
    assert "more than one way" in run(full)
    assert_all_assigned(run(replace(full, stated=orientation)))


def test_simulated_arrays():
    right = cores = undecidable = 0
    for array in map(random_array, range(64)):
        table, facts = run(array), contradictions(array)
        assigned = (
            pd.DataFrame({"patient": [], "truth": []}) if isinstance(table, str) else table[table.status == "assigned"]
        )
        assert (assigned.patient == assigned.truth).all()
        if facts == 0:
            undecidable += 1
            assert isinstance(table, str)
        elif facts >= 2:
            right += len(assigned)
            cores += array.cores.cell.map(array.positions.patient).count()
    assert undecidable >= 5
    assert right >= 0.99 * cores > 0


@pytest.mark.parametrize("patients", [8, 11, 14, 19, 23, 30, 34, 37, 38, 39])
def test_a_block_with_a_blank_corner_a_blank_column_and_a_short_last_row(patients):
    assert_all_assigned(run(composed_array(patients, seed=patients)))


def test_rows_that_bow_by_over_a_pitch_are_followed():
    picture = np.pad(CORNER, ((0, 4), (0, 14)), constant_values="#")
    assert_all_assigned(run(section(picture, distort=lambda z: z + 1.5j * ((z.real - 10.5) / 10.5) ** 2)))


def test_pixels_and_straight_coordinates_convert_both_ways():
    centres = section(FULL, distort=warp(np.random.default_rng(1))).cores[["x", "y"]].to_numpy()
    lattice = fit_lattice(centres, PITCH / 2)
    assert [len(lines) for lines in lattice.lines] == [8, 6]
    assert lattice.to_pixels(lattice.straighten(centres)) == pytest.approx(centres, abs=1)


def test_a_lost_inner_row_keeps_its_place():
    whole = section(FULL, jitter=0).cores.set_index("cell").sort_index().loc[16:23]
    table = run(replace(section(FULL, without(FULL, 2), jitter=0), stated="as_drawn"))
    assert_all_assigned(table)
    lost = table[table.status == "lost"]
    assert list(lost.position) == [f"C{column}" for column in range(1, 9)]
    assert lost[["x", "y"]].to_numpy() == pytest.approx(whole[["x", "y"]].to_numpy(), abs=5)


def test_a_lost_outer_row_stops_unless_the_blanks_settle_it():
    assert "more than one way" in run(replace(section(FULL, without(FULL, 0)), stated="as_drawn"))
    assert_all_assigned(run(replace(section(CORNER, without(CORNER, 0)), stated="as_drawn")))


@pytest.mark.parametrize("separators", [0, 1, 3])
@pytest.mark.parametrize("gap", [1, 1.6, 2, 2.7])
def test_the_blank_columns_of_a_map_need_not_match_the_gap(separators, gap):
    picture = np.insert(CORNER, [3] * separators, ".", axis=1)
    columns = np.insert(np.arange(8) + (gap - 1) * (np.arange(8) >= 3), [3] * separators, 0)
    assert_all_assigned(run(section(picture, orientation="mirror", places=[np.arange(6), columns])))


def test_a_contradicted_orientation_stops():
    assert "rot180 fits far better" in run(replace(section(CORNER, orientation="rot180"), stated="as_drawn"))


def test_unknown_positions_are_no_evidence():
    picture = np.where(CORNER == ".", "?", CORNER)
    assert "more than one way" in run(section(picture))
    table = run(replace(section(picture, FULL == "#"), stated="as_drawn")).set_index("position")
    assert list(table.loc["A1", ["status", "reason"]]) == ["unmapped", "the map gives no ID here"]


@pytest.mark.parametrize(
    ("picture", "fault"),
    [
        (picture_of("..###### .####### ###.#### #####.## ##.##### ########"), "tissue at its blanks"),
        (CORNER[:-1], "row of 8 cores that the map lacks"),
        (np.pad(CORNER, ((0, 3), (0, 0)), constant_values="#"), "lacks 3 whole rows"),
    ],
)
def test_another_blocks_map_stops(picture, fault):
    assert fault in run(replace(section(CORNER), picture=picture, stated="as_drawn"))


@pytest.mark.parametrize("slip", [-1, -0.6, 0.6, 0.8])
def test_a_sector_that_has_slipped_along_its_gap_goes_to_no_wrong_patient(slip):
    picture = np.insert(np.pad(CORNER, (0, 2), constant_values="#"), 7, ".", axis=1)
    table = run(section(picture, distort=lambda z: z + 1j * slip * (z.real > 7)))
    assert isinstance(table, str) or table[table.status == "assigned"].eval("patient == truth").all()


def test_markers_controls_and_tissue_on_a_blank_are_unmapped():
    picture = CORNER.copy()
    picture[5, 7] = "c"
    kept = without(picture)
    kept[0, 0] = True
    table = run(section(picture, kept, markers=[(-1.5, 5.5), (9, 0)]))
    assert_all_assigned(table)
    reasons = set(table.reason[table.status == "unmapped"])
    assert reasons == {"control liver", "tissue where the map is blank", "off the lattice", "outside the map"}
    assert sorted(table.core.dropna()) == list(range(kept.sum() + 2))


def test_a_marker_in_the_place_of_a_lost_row_is_not_assigned():
    table = run(replace(section(CORNER, without(CORNER, -1), markers=[(3, 5)]), stated="as_drawn"))
    assert_all_assigned(table)
    assert list(table.position[table.status == "uncertain"]) == ["F4"]


@pytest.mark.parametrize(
    ("changes", "status"),
    [
        ({"x": 0.42}, "uncertain"),
        ({"x": 0.26, "doubtful": True}, "uncertain"),
        ({"radius": PITCH}, "uncertain"),
        ({"doubtful": True}, "assigned"),
    ],
)
def test_a_single_doubtful_core_is_left_out(changes, status):
    table = run(with_core(section(CORNER, jitter=0.01), 27, **changes)).set_index("position")
    assert table.status["D4"] == status
    assert (table.status.drop("D4") == "assigned").all()


def test_a_core_that_has_drifted_onto_its_neighbour_spoils_both():
    table = run(with_core(section(CORNER), 27, x=0.85))
    assert list(table.status[table.position.isin(["D4", "D5"])]) == ["lost", "uncertain", "uncertain"]


@pytest.mark.parametrize("text", ["#", "##", "#####", "# # #", "## ##", "##.###"])
def test_tiny_arrays(text):
    assert_all_assigned(run(replace(section(picture_of(text), orientation="rot90"), stated="rot90")))


def test_the_order_of_the_cores_does_not_matter():
    array = section(CORNER, without(CORNER, (3, 3)), distort=warp(np.random.default_rng(3)))
    pd.testing.assert_frame_equal(run(array), run(replace(array, cores=array.cores[::-1].reset_index(drop=True))))
