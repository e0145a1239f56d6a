"""A block cut in two stains, from its first stop to a report, and then what becomes of results that go stale."""

import shutil

import pytest
from PIL import Image

from runner import edit, encoded, snakemake
from tiny_study import slide_pixels, write_tiny_study
from tmasurv.cores.table import read_core_table
from tmasurv.tables import read_result

BROWN = (170, 130, 100)
SURVIVAL = "results/survival/os"
SHEET = "slide,path,map,block,corrections,stain\np,scans/p.png,p_map.csv,B1,p_fixes.csv,{}\nihc,scans/ihc.png,,B1,,{}\n"


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    """The folder, and what it printed before and after the stains were given."""
    folder = tmp_path_factory.mktemp("bags")
    write_tiny_study(folder, blocks="p")
    Image.fromarray(slide_pixels(5, BROWN)).save(folder / "scans/ihc.png")
    (folder / "p_fixes.csv").write_text("action,position,slide,reason\ndrop,B3,,no tumour\ndrop,C1,ihc,=folded\n")
    (folder / "slides.csv").write_text(SHEET.format("", ""))
    shown = {"check": snakemake(folder, "check", fails=True), "unnamed": snakemake(folder, fails=True)}
    assert not (folder / "results/survival").exists()
    (folder / "slides.csv").write_text(SHEET.format("H&E", "CD8"))
    return folder, shown | {"named": snakemake(folder)}


def test_stains_that_were_not_named_stop_check_and_the_run_and_naming_them_encodes_nothing(runs):
    _, shown = runs
    for run in ("check", "unnamed"):
        assert "These look like H&E: p. These have no eosin, like immunostains: ihc." in shown[run]
    assert encoded(shown["unnamed"]) == (42, 42) and encoded(shown["named"])[0] == 0


def test_each_bag_has_its_models_on_the_same_patients_and_folds(runs):
    folder, _ = runs
    predictions = read_result(folder / SURVIVAL / "predictions.csv")
    folds = predictions.pivot(index="patient", columns="bag", values="fold")
    assert len(folds) == 19 and (folds["H&E"] == folds["CD8"]).all()
    assert predictions.groupby("patient").risk.nunique().min() == 2
    for bag in ("HE", "CD8"):
        assert (folder / SURVIVAL / f"final/ridge/{bag}-small.safetensors").exists()
        assert (folder / SURVIVAL / f"heatmaps/{bag}-small/patients/P100.png").exists()
    assert set(read_result(folder / SURVIVAL / "patch_scores/CD8-small.csv").slide) == {"ihc"}
    page = (folder / "results/report.html").read_text()
    parts = "Ridge Cox (H&amp;E) ranked", "Ridge Cox (CD8) ranked", "2 bags were compared"
    assert all(part in page for part in parts)
    assert "<td>ihc</td><td>B1</td><td>CD8</td><td>19</td><td>0</td><td>0</td><td>2</td>" in page


def test_each_dropped_core_is_listed_once_with_its_reason(runs):
    folder, _ = runs
    listed = read_result(folder / "results/exclusions.csv").fillna("")
    assert listed[["slide", "position", "patient", "reason"]].to_numpy().tolist() == [
        ["ihc", "B3", "P105", "no tumour"],
        ["p", "B3", "P105", "no tumour"],
        ["ihc", "C1", "P109", "=folded"],
        ["", "", "P105", "no usable core"],
        ["", "", "P109", "no usable core in the bag CD8"],
    ]
    cores = read_core_table(folder / "results/cores.csv")
    assert len(cores) == 42 and set(cores.block) == {"B1"} and set(cores.bags.dropna()) == {"H&E", "CD8"}


def test_what_the_study_no_longer_makes_is_moved_aside_and_the_users_files_stay(runs, tmp_path):
    study = shutil.copytree(runs[0], tmp_path / "study")
    mine = [f"{SURVIVAL}/my_table.csv", f"{SURVIVAL}/heatmaps/HE-small/patients/mine.png", "results/stitched/HE/a.tiff"]
    for name in mine:
        (study / name).write_text("mine")
    before = {path.relative_to(study / "results") for path in (study / SURVIVAL).rglob("[!.]*.*")}
    # A patient withdraws, and the endpoint is renamed.
    edit(study / "p_map.csv", "P100", "?")
    edit(study / "config.yaml", " os:", " dss:")
    assert "Moved to superseded/" in snakemake(study)
    assert not list((study / "results").rglob("*P100*")) and (study / "superseded/stitched/CD8/P100.tiff").exists()
    assert {path for path in (study / SURVIVAL).rglob("*") if path.is_file()} == {study / name for name in mine[:2]}
    assert all((study / "superseded" / name).exists() != (study / "results" / name).exists() for name in before)
    assert all((study / name).read_text() == "mine" for name in mine)

    # A slide is taken off the sheet, which leaves this target no other work.
    edit(study / "slides.csv", "ihc,scans/ihc.png,,B1,,CD8\n", "")
    edit(study / "p_fixes.csv", "drop,C1,ihc,=folded\n", "")
    assert "rule detect_cores" not in snakemake(study, "detect")
    left = [path for pattern in ("ihc*", "CD8*") for path in (study / "results").rglob(pattern)]
    assert left == [study / "results/identity/ihc.png"]  # which goes when its folder is next made
    assert (study / "superseded/survival/dss/final/ridge/CD8-small.safetensors").exists()
