"""Small studies from feature files and from a table alone, and what happens when things go wrong."""

import os
import re
import shutil
import signal
import subprocess
import time
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from runner import ENVIRONMENT, command, edit, snakemake, write_config
from slide_files import glass, paint_core, write_tiff
from tmasurv.launcher.run import Launcher
from tmasurv.tables import read_result

ENDPOINT = {"time": "OS (months)", "event": "Vital status", "event_values": ["dead"], "time_unit": "months"}
COHORT = {"clinical": "clinical.csv", "patient": "id", "covariates": ["age"], "endpoints": {"os": ENDPOINT}}
PREDICTIONS = "results/survival/os/predictions.csv"


def write_study(folder, seed=0, shift=0.0, **config):
    rng = np.random.default_rng(seed)
    risk, ids = rng.normal(size=70), [f"{n:03d}" for n in range(70)]
    for patient, value in zip(ids, risk, strict=True):
        np.save(folder / f"{patient}.npy", (rng.normal(size=(5, 8)) + value + shift).astype(np.float32))
    table = {
        "id": ids,
        "OS (months)": np.ceil(rng.exponential(40 * np.exp(-1.5 * risk))),
        "Vital status": rng.choice(["dead", "alive"], 70, p=[0.8, 0.2]),
        "age": rng.integers(40, 80, 70),
    }
    pd.DataFrame(table).to_csv(folder / "clinical.csv", index=False)
    pd.DataFrame({"patient": ids, "path": [f"{patient}.npy" for patient in ids]}).to_csv(
        folder / "features.csv", index=False
    )
    write_config(
        folder, {"cohort": COHORT | {"features": "features.csv"}, "models": ["amil", "ridge"], "folds": 2} | config
    )


@pytest.fixture(scope="module")
def finished(tmp_path_factory, conda):
    folder = tmp_path_factory.mktemp("features")
    write_study(folder)
    snakemake(folder, *conda)
    return folder


def test_feature_files_reach_the_figures_and_the_report(finished):
    assert (read_result(finished / "results/survival/os/summary.csv").c_index > 0.7).all()
    assert "2-fold cross-validation" in (finished / "results/report.html").read_text()


def test_snakemakes_own_report_has_the_figures(finished):
    snakemake(finished, "--report", "figures.html")
    assert "kaplan_meier.png" in (finished / "figures.html").read_text()


def test_a_full_disk_a_kill_one_core_and_shuffled_rows_change_no_number(finished, conda, tmp_path):
    write_study(tmp_path)
    for name in ("clinical.csv", "features.csv"):
        pd.read_csv(tmp_path / name, dtype=str).sample(frac=1, random_state=0).to_csv(tmp_path / name, index=False)
    arguments = [PREDICTIONS, *conda, "--cores", 1]
    options = {"cwd": tmp_path, "env": ENVIRONMENT, "stderr": subprocess.PIPE, "text": True, "start_new_session": True}
    # No file may pass 500 kB, which stops each network part of the way through saving.
    cramped = subprocess.run(["prlimit", "--fsize=500000", *command(*arguments)], **options)
    assert cramped.returncode and "too large" in cramped.stderr
    with subprocess.Popen(command(*arguments), **options) as run:
        next(line for line in run.stderr if "rule train:" in line)
        outputs = next(line for line in run.stderr if "output:" in line).replace(",", "").split()[1:]
        next(line for line in run.stderr if "resources:" in line)
        time.sleep(0.5)  # into the job
        os.killpg(run.pid, signal.SIGSTOP)
        assert "Another run" in snakemake(tmp_path, "check", fails=True)
        os.killpg(run.pid, signal.SIGKILL)
    for output in outputs:
        (tmp_path / output).write_text("half")
    snakemake(tmp_path, *arguments)
    assert (tmp_path / PREDICTIONS).read_text() == (finished / PREDICTIONS).read_text()


def test_external_validation_leaves_out_training_patients_and_flags_a_shift(finished, conda, tmp_path):
    write_study(tmp_path, seed=1, shift=3, predict={"model": "model.safetensors"})
    shutil.copy(finished / "results/survival/os/final/amil/features.safetensors", tmp_path / "model.safetensors")
    shutil.copy(finished / "005.npy", tmp_path / "009.npy")
    assert "standard deviations from the training cohort's" in snakemake(tmp_path, "predict", *conda)
    summary = read_result(tmp_path / "results/predict/os/summary.csv").iloc[0]
    assert (summary.patients, summary.validation) == (69, "external") and summary.c_index > 0.7
    assert read_result(tmp_path / "results/predict/predictions.csv").far_from_training.mean() > 0.3


def test_a_model_that_is_cut_short_is_refused_before_any_job(finished, tmp_path):
    write_study(tmp_path, predict={"model": "model.safetensors"})
    whole = (finished / "results/survival/os/final/amil/features.safetensors").read_bytes()
    (tmp_path / "model.safetensors").write_bytes(whole[:-1])
    assert "is cut short" in snakemake(tmp_path, "predict", fails=True)


@pytest.mark.parametrize("flags", [[], ["--jobs", 8]])
def test_a_local_run_is_held_to_this_machines_processors(tmp_path, flags):
    write_study(tmp_path, cohort=COHORT | {"endpoints": dict.fromkeys("abc", ENDPOINT)}, models=["cph"])
    one_processor = ["taskset", "--cpu-list", str(min(os.sched_getaffinity(0)))]
    options = {"cwd": tmp_path, "env": ENVIRONMENT, "capture_output": True, "text": True, "check": True}
    log = subprocess.run(
        [*one_processor, *command(*(f"results/survival/{n}/cohort.csv" for n in "abc"), *flags)], **options
    )
    assert re.findall(r"^(?:local)?(rule|Finished)", log.stderr, re.M) == ["rule", "Finished"] * 3

    write_study(tmp_path, cohort={"slides": "slides.csv"}, models=None)
    (tmp_path / "slides.csv").write_text("slide,path\na,a.tiff\n")
    shown = subprocess.run([*one_processor, *command("features", "--dry-run", *flags)], **options).stdout
    assert "rule extract_features" in shown and "threads:" not in shown


def test_a_clusters_jobs_get_the_threads_that_they_ask_for():
    cluster = Launcher(None, None, SimpleNamespace(local_exec=False))
    assert cluster.threads(512)(None) == 512


@pytest.mark.parametrize("flags", [["--dry-run"], ["-nF"]])
def test_results_copied_without_their_records_are_all_made_again(finished, tmp_path, flags):
    shutil.copytree(finished, tmp_path / "copy", ignore=shutil.ignore_patterns(".snakemake"))
    shown = snakemake(tmp_path / "copy", *flags)
    assert all(f"rule {rule}:" in shown for rule in ("list_feature_files", "build_cohort", "train", "write_report"))


def test_a_saved_model_that_was_asked_for_by_name_is_kept_up_to_date(finished, tmp_path):
    study, model = shutil.copytree(finished, tmp_path / "copy"), "results/survival/os/final/ridge/features.safetensors"
    snakemake(study, model)
    assert (study / model).exists() and not (study / "superseded").exists()
    edit(study / "clinical.csv", "001,", "001,1")
    assert f"output: {model}" in snakemake(study, "--dry-run")


def test_a_table_alone_runs_the_clinical_models_from_a_configfile(conda, tmp_path):
    write_study(
        tmp_path, cohort={key: value for key, value in COHORT.items() if key != "patient"}, models=["cph"], holdout=0.33
    )
    (tmp_path / "config.yaml").rename(tmp_path / "study.yaml")
    write_config(tmp_path, {"seed": "inherited by mistake"})
    snakemake(tmp_path, *conda, "--configfile", "study.yaml")
    assert read_result(tmp_path / "results/survival/os/summary.csv").validation.tolist() == ["hold-out"]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"fold": 5}, "Did you mean `folds`?"),
        ({"models": ["amill"]}, "Did you mean `amil`?"),
        ({"covariates": ["age"]}, "Did you mean `cohort.covariates`?"),
        ({"cohort": COHORT}, "needs `cohort.slides`"),
        ({"cohort": COHORT | {"features": "features.csv", "covariates": ["stage"]}}, "stage"),
    ],
)
def test_a_mistake_is_a_short_message_before_any_job(tmp_path, change, message):
    write_study(tmp_path, **change)
    shown = snakemake(tmp_path, fails=True)
    assert message in shown and "Traceback" not in shown and not list(tmp_path.glob("results/*.csv"))


def test_check_lists_the_tables_and_the_slides_problems_together(conda, tmp_path):
    write_study(tmp_path, cohort=COHORT | {"slides": "slides.csv", "covariates": ["stage"]})
    pixels = paint_core(glass(512, 512), 256, 256, 200)
    for name, mpp in {"a": 0.24, "copy": 0.24, "unsized": None}.items():
        write_tiff(tmp_path / f"{name}.tiff", pixels, mpp)
    (tmp_path / "map.csv").write_text("000,001,002\n003,004,\n")
    rows = [f"{name},{name}.tiff,map.csv" for name in ("a", "copy", "unsized", "absent")]
    (tmp_path / "slides.csv").write_text("\n".join(["slide,path,map", *rows]))
    shown = snakemake(tmp_path, "check", *conda, fails=True)
    assert all(
        part in shown for part in ("a and copy are the same", "unsized.tiff states no", "absent.tiff", "'stage'")
    )
    assert "Traceback" not in shown
