"""The identity check in a run, on feature files of two blocks in two stains."""

import numpy as np
import pandas as pd
import pytest

from runner import edit, read_config, snakemake, write_config
from tiny_study import ENDPOINT
from tmasurv.errors import InputError
from tmasurv.identity.stop import require_identity
from tmasurv.identity.wording import summary
from tmasurv.plan.check import check_tables
from tmasurv.plan.config import read_settings
from tmasurv.tables import read_result

ROWS, COLUMNS, WIDTH = 5, 8, 64


def write_study(folder):
    """Each patient has two cores in a row. The CD8 section of block B2 was read upside down."""
    rng, rows = np.random.default_rng(0), []
    looks = rng.normal(size=(2, ROWS * COLUMNS // 2, WIDTH))
    for block, stain, cell in np.ndindex(2, 2, ROWS * COLUMNS):
        true_cell = ROWS * COLUMNS - 1 - cell if block and stain else cell
        np.save(folder / f"{len(rows)}.npy", looks[block, true_cell // 2] + rng.normal(size=(3, WIDTH)))
        position = f"{'ABCDE'[cell // COLUMNS]}{cell % COLUMNS + 1}"
        rows.append((f"P{block}_{cell // 2}", f"{len(rows)}.npy", f"B{block + 1}", position, ["H&E", "CD8"][stain]))
    sheet = pd.DataFrame(rows, columns=["patient", "path", "block", "position", "stain"])
    sheet.to_csv(folder / "features.csv", index=False)
    ids = sheet.patient.unique()
    outcomes = {"months": rng.integers(1, 90, len(ids)), "status": rng.choice(["dead", "dead", "alive"], len(ids))}
    pd.DataFrame({"id": ids, **outcomes}).to_csv(folder / "clinical.csv", index=False)
    cohort = {"features": "features.csv", "clinical": "clinical.csv", "patient": "id", "endpoints": {"os": ENDPOINT}}
    write_config(folder, {"cohort": cohort, "models": ["ridge"], "folds": 2})


@pytest.fixture(scope="module")
def stopped(tmp_path_factory):
    write_study(folder := tmp_path_factory.mktemp("identity"))
    shown = snakemake(folder, fails=True)
    return folder, shown, list(folder.glob("results/survival/os/models/*/*/*"))


@pytest.fixture(autouse=True)
def away_from_any_results(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_a_contradicted_section_stops_the_models_and_leaves_its_verdict_and_picture(stopped):
    folder, shown, models = stopped
    verdicts = read_result(folder / "results/identity.csv").sort_values(["block", "stain"])
    assert list(verdicts)[:5] == ["block", "stain", "slide", "verdict", "better_fit"]
    assert list(verdicts.verdict) == ["confirmed"] * 2 + ["contradicted"] * 2 and "rot180" in set(verdicts.better_fit)
    assert "cannot tell which is wrong" in shown and "Traceback" not in shown and not models
    assert (folder / "results/identity" / verdicts.picture.iloc[2]).stat().st_size > 10_000


def test_stating_that_they_are_right_lets_the_run_go_on_and_the_report_warns(stopped):
    folder, _, _ = stopped
    write_config(folder, read_config(folder) | {"identity": {"accepted": ["B2 CD8", "b2 HE"]}})
    assert "rule check_identity" not in snakemake(folder)
    page = (folder / "results/report.html").read_text()
    assert "It contradicts 2." in page
    assert page.count("The config states that it is right") == 2

    write_config(folder, read_config(folder) | {"identity": None})
    snakemake(folder, fails=True)
    assert (folder / "superseded/report.html").exists() and not (folder / "results/report.html").exists()


def test_sections_that_only_agree_with_each_other_are_not_said_to_confirm_their_map(stopped):
    """With a patient's cores side by side, a map that is turned for both stains would keep them together."""
    sections = read_result(stopped[0] / "results/identity.csv")
    assert "the map of 0 of 4 sections, with 0% of the cores in use. For 2, with 50%, it confirms only" in summary(
        sections
    )
    some_unplaced = sections.assign(untested_in_block=None, checked_cores=20)
    assert "the map of 2 of 4 sections, with 25% of the cores in use. It contradicts 2." in summary(some_unplaced)


@pytest.mark.parametrize(
    ("change", "message"),
    [({"identity": {"accepted": ["B3"]}}, "names 'B3'"), ({}, "position A1 of block B1 to 'P0_0', 'P1_0'")],
)
def test_check_finds_an_unknown_section_and_two_patients_in_one_position(tmp_path, change, message):
    write_study(tmp_path)
    if not change:
        edit(tmp_path / "features.csv", "B2", "B1")
    with pytest.raises(InputError, match=message):
        check_tables(read_settings(read_config(tmp_path) | change))


def test_accepting_one_of_two_leaves_the_other_and_a_section_in_no_bag_stops_nothing(stopped):
    sections = read_result(stopped[0] / "results/identity.csv")
    with pytest.raises(InputError) as error:
        require_identity(sections, ["B2 H&E"], {})
    assert [line[:16] for line in error.value.problems if line.startswith("-")] == ["- Block B2 (CD8)"]
    assert require_identity(sections.assign(used_cores=40 * (sections.stain == "H&E")), ["B2 H&E"], {}) is None


def test_the_stop_gives_the_orientation_that_would_fit(stopped):
    sections = read_result(stopped[0] / "results/identity.csv").assign(slide=list("abcd"))
    with pytest.raises(InputError, match="its `orientation` should be rot270"):
        require_identity(sections, [], dict.fromkeys("abcd", "rot90"))
