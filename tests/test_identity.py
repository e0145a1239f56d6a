"""The identity check, on simulated features with a known answer."""

import io

import numpy as np
import pandas as pd
import pytest

from simulated_blocks import features, lay_out, shifted, slid, spatial_pattern, table, turned
from tmasurv.identity.check import check_identity
from tmasurv.identity.picture import draw_section
from tmasurv.identity.rivals import Fault, corrected_orientation
from tmasurv.identity.verdicts import Code
from tmasurv.identity.wording import FAULTS, FINDINGS, sentence
from tmasurv.inputs.orientations import ORIENTATIONS, as_scanned

SHAPE = (8, 12)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def right(grid):
    return grid


def block(rng, faults, replicates=2, layout="adjacent", shape=SHAPE, **signal):
    """One block, with a section for each fault."""
    grid = lay_out(shape, 0, replicates, layout, rng)
    cores = table([("B1", f"S{number}", grid, fault(grid)) for number, fault in enumerate(faults)], replicates)
    return cores, features(cores, replicates, rng, **signal)


def verdicts(cores, vectors):
    return check_identity(cores, vectors).sections["verdict"].tolist()


def reversed_row(grid):
    return np.vstack([grid[:1, ::-1], grid[1:]])


def test_right_sections_are_confirmed_with_lost_cores_and_a_gradient(rng):
    cores, vectors = block(rng, [right, right])
    vectors += 3 * spatial_pattern(cores, "gradient", vectors.shape[1], rng)
    vectors[rng.random(len(cores)) < 0.2] = np.nan
    sections = check_identity(cores, vectors).sections
    assert sections["verdict"].tolist() == ["confirmed"] * 2 and sections["better_fit"].isna().all()
    assert sections["cores"].sum() == np.isfinite(vectors).all(axis=1).sum()
    # Side by side, replicates stay together if the map is turned for both sections.
    assert "turned" in sections["untested_in_block"][0] and "cannot rule out" in sentence(sections.iloc[0])


@pytest.mark.parametrize(
    ("fault", "better_fit"),
    [
        (lambda grid: turned(grid, "rot180"), "rot180"),
        (lambda grid: turned(grid, "mirror"), "mirror"),
        (lambda grid: shifted(grid, 1, 0), "shifted by 1 row down"),
        (lambda grid: shifted(grid, 0, -2), "shifted by 2 columns left"),
        (lambda grid: shifted(turned(grid, "mirror"), -1, 0), "mirror, shifted by 1 row up"),
        (lambda grid: slid(grid, 2, 1), "the row C1 to C12 slid by 1 column right"),
        (lambda grid: slid(grid.T, 3, 1).T, "the column A4 to H4 slid by 1 row down"),
        (reversed_row, "the row A1 to A12 reversed"),
    ],
)
def test_of_three_sections_the_odd_one_is_named_with_its_fault(rng, fault, better_fit):
    sections = check_identity(*block(rng, [right, fault, right], patient=1)).sections
    assert sections["verdict"].tolist() == ["confirmed", "contradicted", "confirmed"]
    assert (sections["code"][1], sections["better_fit"][1]) == ("odd_one_out", better_fit)
    assert sections["disagrees_with"][1] == "slide B1_S0;slide B1_S2"


@pytest.mark.parametrize("patient", [0.6, 5])
@pytest.mark.parametrize("each_side", [1, 2])
def test_equal_sides_disagree_and_neither_is_blamed(rng, each_side, patient):
    faults = [right] * each_side + [lambda grid: turned(grid, "rot90")] * each_side
    sections = check_identity(*block(rng, faults, shape=(8, 8), patient=patient)).sections
    assert set(sections["verdict"]) == {"contradicted"} and set(sections["code"]) == {"disagree"}
    assert sections["better_fit"].tolist() == ["rot270"] * each_side + ["rot90"] * each_side
    assert "cannot tell which is wrong" in sentence(sections.iloc[0])


@pytest.mark.parametrize(("stains", "others"), [(2, "contradicted"), (3, "confirmed")])
def test_two_swapped_slides(rng, stains, others):
    first, second = (lay_out(SHAPE, start, 2, "adjacent", rng) for start in (0, 48))
    sections = [("B1", "S0", first, second), ("B2", "S0", second, first)]
    for stain in range(1, stains):
        sections += [("B1", f"S{stain}", first, first), ("B2", f"S{stain}", second, second)]
    cores = table(sections, 2)
    found = check_identity(cores, features(cores, 2, rng)).sections
    assert found["better_fit"][:2].tolist() == ["the map of block B2", "the map of block B1"]
    assert set(found["verdict"][:2]) == {"contradicted"} and set(found["verdict"][2:]) == {others}


@pytest.mark.parametrize(("sections", "code"), [(1, "replicates_parted"), (2, "whole_block")])
def test_scattered_replicates_show_a_fault_that_every_section_has(rng, sections, code):
    found = check_identity(*block(rng, [lambda grid: turned(grid, "rot180")] * sections, layout="scattered")).sections
    assert set(found["code"]) == {code} and set(found["better_fit"]) == {"rot180"}


def test_one_section_is_confirmed_only_if_a_wrong_map_would_part_its_replicates(rng):
    assert verdicts(*block(rng, [right], layout="scattered")) == ["confirmed"]
    for fault in (right, lambda grid: shifted(grid, 1, 0)):
        row = check_identity(*block(rng, [fault])).sections.iloc[0]
        assert (row["verdict"], row["code"]) == ("unchecked", "rivals_fit_too")


def test_one_core_for_each_patient(rng):
    assert check_identity(*block(rng, [right], replicates=1)).sections["code"].tolist() == ["nothing_to_compare"]
    sections = check_identity(*block(rng, [right, right], replicates=1)).sections
    assert sections["verdict"][0] == "confirmed" and {"turned", "shifted"} < set(
        sections["untested_in_block"][0].split(";")
    )


@pytest.mark.parametrize("shared", [False, True])
@pytest.mark.parametrize("pattern", ["gradient", "patches", "stripes", "edge", "chequered"])
def test_likeness_from_place_alone_is_no_evidence(rng, pattern, shared):
    maps = [lay_out(SHAPE, start, 2, "stacked", rng) for start in (0, 48)]
    cores = table([(f"B{number}", stain, grid, grid) for number, grid in enumerate(maps) for stain in "XY"], 2)
    vectors = features(cores, 2, rng, patient=0, punch=0) + spatial_pattern(cores, pattern, 48, rng, shared)
    assert set(verdicts(cores, vectors)) == {"unchecked"}


def test_features_that_say_nothing(rng):
    cores, noise = block(rng, [right, right], patient=0, punch=0)
    constant = np.ones_like(noise)
    gradient = 5 + spatial_pattern(cores, "gradient", 48, rng)
    copied = np.vstack([noise[:96], noise[:96][::-1]])
    for vectors in (noise, constant, 0 * constant, np.nan * constant, constant + 1e-9 * noise, gradient, copied):
        identity = check_identity(cores, vectors)
        assert set(identity.sections["verdict"]) == {"unchecked"} and identity.unlike_cores.empty


@pytest.mark.parametrize("shape", [(1, 1), (1, 4), (2, 2), (3, 3), (1, 11)])
def test_tiny_blocks_are_unchecked(rng, shape):
    study = block(rng, [right, lambda grid: turned(grid, "rot180")], replicates=1, shape=shape, patient=3)
    assert set(verdicts(*study)) == {"unchecked"}


def test_a_failed_slide_raises_no_alarm(rng):
    cores, vectors = block(rng, [right] * 3)
    vectors[:96] = rng.normal(size=(96, 48))
    assert verdicts(cores, vectors) == ["unchecked", "confirmed", "confirmed"]


@pytest.mark.parametrize("labelled", [True, False])
def test_tumour_and_normal_cores_need_not_be_alike(rng, labelled):
    cores, vectors = block(rng, [right, right], patient=0, punch=0.8)
    normal = (cores["punch"] % 2 == 1).to_numpy()
    vectors[normal] += 2 * rng.normal(size=48)
    if labelled:
        cores["tissue_type"] = np.where(normal, "normal", "tumour")
    identity = check_identity(cores, vectors)
    assert "contradicted" not in set(identity.sections["verdict"]) and identity.unlike_cores.empty


def test_a_patient_may_lie_in_several_blocks(rng):
    first = lay_out(SHAPE, 0, 1, "adjacent", rng)
    second = lay_out(SHAPE, 0, 1, "scattered", rng)
    for truth, verdict in [(second, "confirmed"), (shifted(second, 1, 0), "contradicted")]:
        cores = table([("B1", "HE", first, first), ("B2", "HE", second, truth)], 1)
        assert verdicts(cores, features(cores, 1, rng))[1] == verdict


def test_cores_without_positions_are_witnesses(rng):
    for fault, verdict in [(right, "confirmed"), (lambda grid: turned(grid, "rot180"), "contradicted")]:
        cores, vectors = block(rng, [fault, right])
        cores["slide"] = None
        cores.loc[cores["stain"] == "S1", ["block", "position", "map_row", "map_column"]] = None
        sections = check_identity(cores, vectors).sections
        assert sections["verdict"].tolist() == [verdict, "unchecked"] and sections["code"][1] == "no_positions"
        assert sentence(sections.iloc[0]).startswith(f"Block B1 (S0) is {verdict}")


def test_a_table_with_patients_only_or_with_no_rows(rng):
    cores, vectors = block(rng, [right])
    cores[["block", "position", "stain", "slide"]] = np.nan
    cores[["map_row", "map_column"]] = pd.NA
    assert verdicts(cores, vectors) == ["unchecked"]
    assert verdicts(cores[:0], vectors[:0]) == []
    with pytest.raises(ValueError, match="one vector for each"):
        check_identity(cores, vectors[1:])


def test_controls_wide_vectors_and_the_order_of_rows(rng):
    cores, vectors = block(rng, [right, right, lambda grid: shifted(grid, 0, 1)], width=300)
    cores[["map_row", "map_column"]] += 2
    control = cores["position"].isin(["A1", "A2"]).to_numpy()
    cores.loc[control, "patient"] = None
    vectors[control] += 50
    order = rng.permutation(len(cores))
    identity = check_identity(cores.iloc[order].reset_index(drop=True), vectors[order])
    assert identity.sections.sort_values("slide")["verdict"].tolist() == ["confirmed", "confirmed", "contradicted"]
    assert identity.sections["slide"][identity.section_of_core].tolist() == cores["slide"][order].tolist()


def test_a_punch_from_another_patient_is_listed_and_its_sections_stand(rng):
    def stranger(grid):
        grid = grid.copy()
        grid[3, 4] = 400
        return grid

    identity = check_identity(*block(rng, [stranger, stranger], replicates=4, patient=1.2))
    assert set(identity.sections["verdict"]) == {"confirmed"}
    assert set(identity.unlike_cores["core_id"]) == {"B1_S0_D5", "B1_S1_D5"}


@pytest.mark.parametrize("used", ORIENTATIONS)
def test_the_corrected_orientation_shows_the_map_as_the_scan_does(used):
    drawn = np.arange(9).reshape(3, 3)
    for true in ORIENTATIONS:
        scan = as_scanned(drawn, true)
        better = next(name for name in ORIENTATIONS if (as_scanned(as_scanned(drawn, name), used) == scan).all())
        assert corrected_orientation(used, better) == true


def test_sentences_and_pictures(rng):
    assert set(FINDINGS) == set(Code) and set(FAULTS) == set(Fault)
    cores, vectors = block(rng, [right, right, lambda grid: slid(grid, 2, 1), right], patient=1)
    cores["slide"] = cores["slide"] + r" $\nothing$"
    vectors[-96:] = np.nan
    identity = check_identity(cores, vectors)
    read_back = pd.read_csv(io.StringIO(identity.sections.to_csv(index=False)))
    for number, row in read_back.iterrows():
        assert sentence(row) == sentence(identity.sections.iloc[number])
        figure = draw_section(identity, number)
        figure.savefig(io.BytesIO(), format="png")
        assert row["slide"] in figure.texts[0].get_text()
