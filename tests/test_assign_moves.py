"""Sections in which a piece has slid or turned, and maps that list patients only."""

from dataclasses import replace

import numpy as np
import pytest

from moved_arrays import MOVES, NO_TRACE, block_points, moved, random_move, slid, visible_offsets
from simulated_arrays import contradictions, picture_of, random_array, run, section, warp
from tmasurv.dearray.advice import advice, choices
from tmasurv.dearray.assign import assign_cores
from tmasurv.dearray.decide import Match, objection
from tmasurv.dearray.occupancy import worth_gained
from tmasurv.dearray.offsets import NO_INFORMATION, Offsets, fit_steps

BLOCK = np.pad(picture_of("..# .## ###"), ((0, 4), (0, 6)), constant_values="#")  # 7 rows of 9
ROW_D = list(range(27, 36))


def losing(*lost):
    kept = BLOCK == "#"
    for where in lost:
        kept[where] = False
    return section(BLOCK, kept)


def cells_by_status(array):
    """The true cells of the cores that have each status. No assigned core may have a wrong patient."""
    table = run(array)
    assert not isinstance(table, str), table
    assigned = table[table.status == "assigned"]
    assert list(assigned.patient) == list(assigned.truth)
    true_cells = table.core.map(array.cores.set_index("core").cell).dropna().astype(int)
    return {status: sorted(cells) for status, cells in true_cells.groupby(table.status)}


def match_of(array):
    return Match(array.cores.assign(pin=-1), array.positions, array.stated)


@pytest.mark.parametrize(
    ("where", "shift"),
    [
        (np.s_[-1], 0.65),
        (np.s_[-2:], 0.55),
        (np.s_[3], -0.7),
        (np.s_[3], 0.5),
        (np.s_[3, 4:], 0.65),
        (np.s_[:, 5], 0.65j),
        (np.s_[2:5], 0.8),
        (np.s_[4:, 5:], 0.6 + 0.6j),
    ],
)
def test_a_piece_that_overhangs_the_map_is_put_back(where, shift):
    assert list(cells_by_status(slid(losing(), where, shift))) == ["assigned"]


def test_a_row_is_put_back_on_a_rough_section_although_its_overhanging_core_is_doubtful():
    array = slid(section(BLOCK, distort=warp(np.random.default_rng(2)), jitter=0.06), 3, 0.67)
    array.cores.loc[array.cores.cell == ROW_D[-1], "doubtful"] = True
    assert set(cells_by_status(array)["assigned"]) >= set(np.flatnonzero(BLOCK == "#")) - {ROW_D[-1]}


def test_two_rows_that_slid_opposite_ways_are_put_back():
    assert list(cells_by_status(slid(slid(losing(), 2, 0.6), 5, -0.7))) == ["assigned"]


def test_a_corner_that_has_swung_open_goes_to_no_wrong_patient():
    array = losing()
    points = block_points(array)
    arms = np.where(points.real >= 6, points - 5.5, 0)
    assert len(cells_by_status(moved(array, arms * (np.exp(-0.13j) - 1)))["assigned"]) >= 0.9 * len(array.cores)


def test_blanks_show_which_way_rows_have_slid():
    assert list(cells_by_status(replace(slid(losing(), np.s_[:2], -0.7), stated="as_drawn"))) == ["assigned"]


@pytest.mark.parametrize("shift", [0.35, 0.65])
def test_a_row_that_fits_either_way_is_uncertain_and_the_rest_goes_on(shift):
    assert cells_by_status(slid(losing((3, -1)), 3, shift))["uncertain"] == ROW_D[:-1]


def test_one_pin_settles_such_a_row():
    array = slid(losing((3, -1)), 3, 0.65)
    cores = array.cores.assign(pin=array.cores.cell.where(array.cores.cell == ROW_D[2], -1))
    assert list(cells_by_status(replace(array, cores=cores))) == ["assigned"]


def test_a_core_beyond_the_edge_puts_its_row_in_doubt_as_far_as_an_empty_place():
    statuses = cells_by_status(slid(losing(), np.s_[3, 5:], 1))
    assert set(np.flatnonzero(BLOCK == "#")) - set(statuses["assigned"]) <= set(ROW_D[5:])


def test_two_cores_that_slid_most_of_the_way_into_an_empty_place_are_uncertain():
    assert cells_by_status(slid(losing((3, -1)), np.s_[3, 6:8], 0.8))["uncertain"] == ROW_D[6:8]


def test_a_fainter_sign_of_a_move_counts_on_a_section_that_has_torn_elsewhere():
    array = slid(slid(losing((3, -1)), np.s_[3, 6:8], 0.81), 6, 0.6)
    assert cells_by_status(array)["uncertain"] == ROW_D[6:8]


def test_two_rows_that_slid_by_different_amounts_are_not_put_back_as_one_sheared_piece():
    # Rows J and L slide by 0.66 and 0.46, and the two rows below them stay.
    rng = np.random.default_rng([700_816, 1])
    array = random_move(random_array(700_816, most_lost=0.3), "two lines, each its own way", rng)
    assert len(cells_by_status(array)["assigned"]) > len(array.cores) / 2


@pytest.mark.parametrize("gap", [1.8, 2])
def test_rows_are_not_put_back_the_wrong_way_to_close_a_gap_that_the_map_omits(gap):
    # Only the two rows that slide reach beyond the gap, so nothing else shows where those columns belong.
    picture = picture_of("########.## " * 2 + "#########.. " * 5)
    kept = picture == "#"
    kept[:2, 0] = False
    array = section(picture, kept, places=[np.arange(7), np.array([*range(9), 8 + gap, 9 + gap])])
    statuses = cells_by_status(replace(slid(array, np.s_[:2], -0.6), stated="as_drawn"))
    assert set(statuses["assigned"]) >= set(np.flatnonzero(picture == "#")) - set(range(22))


def test_a_core_just_beyond_the_end_of_a_piece_may_have_moved_with_it():
    array = slid(slid(losing((3, -1)), np.s_[3, :7], 0.75), np.s_[3, 7], 0.9)
    assert ROW_D[7] in cells_by_status(array)["uncertain"]


def test_an_array_that_is_undecidable_in_its_first_column_alone_goes_on_without_that_column():
    array = random_array(100_536)  # its second column is lost, so the cores of the first could be in either
    assert contradictions(array) == 0
    columns = np.array(cells_by_status(array)["assigned"]) % array.picture.shape[1]
    assert columns.min() == 2


def test_a_marker_beside_a_full_row_puts_nothing_in_doubt():
    assert "uncertain" not in cells_by_status(section(BLOCK, markers=[(9, 3)]))


def test_cores_that_were_put_back_keep_their_coordinates_and_are_counted():
    array = slid(losing(), 3, 0.65)
    match = match_of(array)
    assignment = assign_cores(match, match.best, array.cores[:0])
    assert list(assignment.table.sort_values("core").x) == list(array.cores.x)
    assert assignment.summary == "orientation as_drawn; 9 of the cores had moved"


@pytest.mark.parametrize("kind", MOVES)
def test_a_sparse_torn_section_gives_no_core_to_a_wrong_patient(kind):
    rng = np.random.default_rng(10 + MOVES.index(kind))
    picture = np.pad(BLOCK, ((0, 2), (0, 2)), constant_values="#")
    array = section(picture, (picture == "#") & (rng.random(picture.shape) > 0.3), rng=rng, distort=warp(rng))
    array = random_move(replace(array, stated="as_drawn"), kind, rng)
    assert visible_offsets(array).min() > NO_TRACE
    unmoved = array.cores.cell[array.cores.piece == 0]
    assert unmoved.isin(cells_by_status(array)["assigned"]).mean() > 0.6


def test_a_lone_core_beyond_a_gap_that_the_map_omits_is_uncertain():
    # It is in the last row but one, just where the last row would lie if there were no gap.
    kept = losing(np.s_[5:]).kept
    kept[5, 4] = True
    array = section(BLOCK, kept, places=[np.array([0, 1, 2, 3, 4, 6, 7]), np.arange(9)])
    assert cells_by_status(replace(array, stated="as_drawn"))["uncertain"] == [49]


def test_running_sums_of_occupancy_agree_with_counting():
    rng = np.random.default_rng(0)
    cells, worth = rng.integers(-1, 8, (10, 3)), rng.random(8)
    sweeps = np.array([rng.permutation(10)[:6] for _ in range(5)])

    def total(occupied):
        return worth[np.unique(occupied[occupied >= 0])].sum()

    for (sweep, step, trial), gained in np.ndenumerate(worth_gained(sweeps, cells, worth)):
        in_piece = np.isin(np.arange(10), sweeps[sweep, : step + 1])
        assert gained == pytest.approx(total(np.where(in_piece, cells[:, trial], cells[:, 0])) - total(cells[:, 0]))


def test_a_pieces_shift_is_its_generalised_least_squares_estimate():
    rng = np.random.default_rng(0)
    precision = np.linalg.inv(0.002 * (np.eye(12) + np.cov(rng.normal(size=(12, 30)))))
    in_piece = np.where(np.arange(12) < 5, 1, 0)
    offsets, changes = rng.normal(0, 0.04, 12) - 0.3 * in_piece, rng.normal(1, 0.02, (12, 1))
    steps = fit_steps(Offsets(precision, offsets, changes, np.zeros(12), 0), np.array([[3, 0, 4, 1, 2, 9]]))
    pull = in_piece @ precision @ (offsets + in_piece * changes[:, 0])
    assert steps.shift[0, 4, 0] == pytest.approx(pull / (in_piece @ precision @ in_piece + NO_INFORMATION))


# The first four positions hold controls that the map does not list, and the last row is short.
PATIENTS_ONLY = picture_of("????#### ######## ######## ######## ######## ##??????")


def patients_only(*lost):
    kept = PATIENTS_ONLY == "#"
    kept[0, :4] = True
    for where in lost:
        kept[where] = False
    return replace(section(PATIENTS_ONLY, kept, "rot180"), stated="rot180")


@pytest.mark.parametrize("lost", [(2, 2), (5, 0)])
def test_a_map_of_patients_only_is_assigned_when_the_slide_shows_every_line(lost):
    statuses = cells_by_status(patients_only(lost, (3, 3), (3, 4), (1, 6)))
    assert list(statuses) == ["assigned", "unmapped"]
    assert statuses["unmapped"] == [0, 1, 2, 3]


def test_no_other_orientation_is_offered_than_the_stated_one():
    match = match_of(patients_only(5))
    assert "more than one way" in objection(match)
    assert {candidate.orientation for candidate in choices(match)} == {"rot180"}
    assert "`orientation`" not in advice(match, choices(match), None)


def test_a_marker_is_not_taken_for_a_row_when_the_opposite_row_is_lost():
    full = np.full((6, 8), "#")
    array = section(full, np.indices(full.shape)[0] > 0, markers=[(3, 6.2)])
    assert "more than one way" in run(replace(array, stated="as_drawn"))
