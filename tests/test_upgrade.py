"""What release 0.1.0 stored, from fixtures/release_0_1_0.tar.xz, and what a later release might."""

import json
import os
import shutil
import tarfile

import h5py
import numpy as np
import pandas as pd
import pytest
from safetensors.numpy import load_file, save_file

from runner import ROOT, encoded, snakemake
from simulated_bags import simulate
from tmasurv.cache.prune import prune
from tmasurv.cache.store import Cache
from tmasurv.cores.table import read_core_table
from tmasurv.drs.store import read_codes, read_index
from tmasurv.errors import InputError
from tmasurv.features.foreign import read_foreign
from tmasurv.features.store import read_features
from tmasurv.folders import listed_files
from tmasurv.launcher.results import note_outputs
from tmasurv.predict.header import read_header
from tmasurv.predict.saved import read_model
from tmasurv.tables import read_result
from tmasurv.upgrade.features import import_features

SURVIVAL = "results/survival/os"


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    folder = tmp_path_factory.mktemp("release")
    with tarfile.open(ROOT / "tests/fixtures/release_0_1_0.tar.xz") as archive:
        archive.extractall(folder, filter="data")
    return folder


@pytest.fixture
def study(release, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(release / "study", tmp_path / "study"))
    return tmp_path / "study"


@pytest.fixture(scope="module")
def upgraded(release, tmp_path_factory):
    """Run with its config unchanged, after the user has put a file among the strips."""
    study = shutil.copytree(release / "study", tmp_path_factory.mktemp("upgraded") / "study")
    (study / "results/stitched/P100 with my notes.tiff").write_text("mine")
    os.utime(study / "results/stitched/P100 with my notes.tiff", (0, 0))
    return study, snakemake(study, "all", "results/descriptors/p.h5", "results/descriptors/q.h5")


def test_its_features_and_descriptors_are_taken_over(release, upgraded):
    study, shown = upgraded
    assert encoded(shown) == (0, 2 * 42)
    for slide in "pq":
        old, new = (
            read_features(folder / f"results/features/small/{slide}.h5") for folder in (release / "study", study)
        )
        np.testing.assert_equal(vars(new) | {"encoder": None}, vars(old) | {"encoder": None})
        old, new = (folder / f"results/descriptors/{slide}.h5" for folder in (release / "study", study))
        assert read_index(new)[0] == read_index(old)[0]
        np.testing.assert_array_equal(read_codes(new, 5), read_codes(old, 5))


def test_its_corrections_and_its_qupath_grid_apply_and_its_risks_are_the_same(release, upgraded):
    study, _ = upgraded
    old, new = read_result(release / "study/results/cores.csv"), read_core_table(study / "results/cores.csv")
    columns = ["patient", "slide", "position", "x", "y", "left"]
    assert new.loc[new.used, columns].to_numpy().tolist() == old.loc[old.used, columns].to_numpy().tolist()
    assert new.loc[~new.used, ["slide", "position", "reason_code"]].to_numpy().tolist() == [
        ["p", "C2", "dropped"],
        ["q", "D4", "not_in_qupath_grid"],
    ]
    old, new = (read_result(folder / SURVIVAL / "predictions.csv") for folder in (release / "study", study))
    pd.testing.assert_frame_equal(new[old.columns], old, atol=1e-6)


def test_what_it_made_and_the_study_no_longer_does_is_moved_and_the_users_file_is_not(upgraded):
    study, _ = upgraded
    assert (study / "superseded/bags/vgg16/cores.csv").exists() and not (study / "results/bags/vgg16").exists()
    assert (study / "results/stitched/P100 with my notes.tiff").read_text() == "mine"


def test_its_folders_are_known_by_their_files_names_in_a_copy_that_lost_their_dates(study):
    for path in study.glob("results/**/*.*"):
        os.utime(path, (0, 0) if path.name.startswith(".") else None)
    note_outputs({})
    folders = ["results/stitched", "results/bags/small", f"{SURVIVAL}/heatmaps/small"]
    assert [len(listed_files(study / folder)) for folder in folders] == [40, 4, 40 + 2 + 1]


def test_another_studys_pruning_spares_what_was_taken_over(study, monkeypatch):
    import_features(Cache("../lab_cache"))
    monkeypatch.chdir(study / "scans")
    assert prune(Cache("../../lab_cache"), [])[0].startswith("Deleted 0 ")


def test_its_saved_model_is_applied_and_knows_its_training_patients(release, upgraded, tmp_path):
    study = shutil.copytree(upgraded[0], tmp_path / "study")
    shutil.copy(release / f"study/{SURVIVAL}/final/ridge/small.safetensors", study)
    (study / "config.yaml").write_text("cohort: {slides: slides.csv, mpp: 4}\npredict: {model: small.safetensors}\n")
    assert encoded(snakemake(study, "results/predict/predictions.csv"))[0] == 0
    new = read_result(study / "results/predict/predictions.csv")
    old = read_result(release / f"study/{SURVIVAL}/models/ridge/small/all.csv")
    assert new.risk.tolist() == pytest.approx(old.risk.tolist()) and new.seen_in_training.all()


@pytest.mark.parametrize("name", ["amil", "amil_cores", "max_mil", "ridge", "drs"])
def test_its_saved_models_give_the_same_risks(release, name):
    risks = read_model(release / f"models/{name}.safetensors").model.risk(simulate(20, seed=1)[0])
    assert risks == pytest.approx(pd.read_csv(release / "models/risks.csv")[name].to_numpy(), abs=1e-4)


def test_features_that_are_half_written_or_older_than_their_masks_are_not_taken(study):
    assert import_features(Cache("whole")) == 2 * 42
    (study / "results/descriptors/q.h5").write_bytes(b"half")
    for record in (study / ".snakemake/metadata").iterdir():
        fields = json.loads(record.read_text())
        if fields["log"] == ["results/logs/segment_tissue/p.log"]:
            record.write_text(json.dumps(fields | {"endtime": fields["endtime"] + 3600}))
    assert import_features(Cache("part")) == 21


@pytest.mark.parametrize(
    ("name", "read"),
    [("features/small", read_features), ("features/small", read_foreign), ("descriptors", read_index)],
)
def test_a_later_format_of_features_or_descriptors_is_a_clear_message(study, name, read):
    with h5py.File(path := study / f"results/{name}/p.h5", "r+") as file:
        file.attrs["tmasurv_format"] = 2
    with pytest.raises(InputError, match="later release of tmasurv: it has format 2"):
        read(path)


def test_a_later_format_of_a_model_or_of_the_list_of_results_is_a_clear_message(study):
    path = study / SURVIVAL / "final/ridge/small.safetensors"
    save_file(load_file(path), study / "later", {"tmasurv": json.dumps(read_header(path) | {"format": 2})})
    with pytest.raises(InputError, match="later release"):
        read_model(study / "later")
    (study / "results/.made.json").write_text('{"format": 2}')
    with pytest.raises(InputError, match="later release"):
        note_outputs({})
