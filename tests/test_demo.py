import json
import os
import re
import shutil
import subprocess

import h5py
import numpy as np
import openslide
import pandas as pd
import pytest
from PIL import Image
from sklearn.metrics import roc_auc_score

from runner import planned, snakemake, write_config
from tmasurv.demo.cohort import TRUTH_SHRINK
from tmasurv.tables import read_result

SURVIVAL = "results/survival/os"


def test_amil_finds_the_planted_risk_and_both_figures_are_drawn(demo):
    assert read_result(demo / SURVIVAL / "summary.csv").set_index("model").c_index["amil"] >= 0.65
    for name in ("c_index", "kaplan_meier"):
        assert (demo / SURVIVAL / f"{name}.pdf").read_bytes().startswith(b"%PDF")
        with Image.open(demo / SURVIVAL / f"{name}.png") as figure:
            assert figure.width > 400


def test_a_second_run_does_nothing(demo, conda):
    assert not planned(demo, *conda)


def test_each_patient_has_a_strip_and_each_slide_its_features(demo):
    patients = read_result(demo / SURVIVAL / "cohort.csv").patient
    assert {path.stem for path in (demo / "results/stitched").glob("*.tiff")} == set(patients)
    with openslide.OpenSlide(demo / f"results/stitched/{patients[0]}.tiff") as strip:
        assert strip.dimensions[0] % 256 == 0
    with h5py.File(demo / "results/features/resnet50/block1.h5") as file:
        assert file["features"].shape == (len(file["coords"]), 1024)
        assert file["features"].attrs["precision"] in ("float32", "bfloat16")


def test_the_riskiest_patches_are_the_planted_ones(demo):
    scores = read_result(demo / SURVIVAL / "patch_scores/resnet50.csv")
    masks = {slide: np.asarray(Image.open(demo / f"demo/slides/{slide}.planted.png")) for slide in set(scores.slide)}
    side = 256 // TRUTH_SHRINK
    planted = [
        masks[p.slide][p.y // TRUTH_SHRINK :, p.x // TRUTH_SHRINK :][:side, :side].mean() > 0.5
        for p in scores.itertuples()
    ]
    assert roc_auc_score(planted, scores.patch_risk) >= 0.9


def test_heatmaps_come_from_the_model_that_tested_each_patient(demo):
    shares = read_result(demo / SURVIVAL / "patch_scores/resnet50.csv").groupby("patient").share.sum()
    tested = read_result(demo / SURVIVAL / "predictions.csv").query("model == 'amil'").set_index("patient")
    assert (tested.risk - shares).groupby(tested.fold).std().max() < 1e-2
    assert ((shares > 0) == (tested.risk_group == "high")[shares.index]).mean() > 0.97
    overlay = json.loads((demo / SURVIVAL / "heatmaps/resnet50/qupath/block1.geojson").read_text())
    with h5py.File(demo / "results/features/resnet50/block1.h5") as file:
        assert sorted(patch["geometry"]["coordinates"][0][0] for patch in overlay["features"]) == sorted(
            file["coords"][:].tolist()
        )


def test_the_report_shows_whole_in_a_browser(demo, tmp_path):
    browser = shutil.which("chromium") or shutil.which("google-chrome") or pytest.skip("no Chromium")
    page = (demo / "results/report.html").read_text()
    sections = ["result", "patients", "identity", "slides", "figures", "tables", "heatmaps", "methods", "versions"]
    assert re.findall(r'<h2 id="(\w+)"', page) == sections and "synthetic" in page
    assert all(source.startswith("data:") for source in re.findall(r'(?:src|href)="(.{9})', page))
    # The page itself allows no script, so the count of pictures that decode is taken in a copy.
    count = "<script>onload = () => document.title = [...document.images].filter(i => i.naturalWidth).length</script>"
    (tmp_path / "page.html").write_text(re.sub(r"<meta http-equiv[^>]*>", count, page))
    flags = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"]
    flags += ["--disable-component-update", "--disable-sync", f"--user-data-dir={tmp_path}", "--dump-dom"]
    if os.geteuid() == 0:
        flags.append("--no-sandbox")
    shown = subprocess.run(
        [browser, *flags, (tmp_path / "page.html").as_uri()], capture_output=True, text=True, timeout=90
    )
    assert f"<title>{page.count('<img')}</title>" in shown.stdout


def test_the_saved_model_scores_core_images_in_another_folder(demo, conda, tmp_path):
    scores = read_result(demo / SURVIVAL / "patch_scores/resnet50.csv").query("slide == 'block1'")
    ranked = scores.groupby("core").patch_risk.mean().sort_values().index
    centres = read_result(demo / "results/detect/block1.csv").set_index("core")
    with openslide.OpenSlide(demo / "demo/slides/block1.tiff") as slide:
        for name, core in {"low": ranked[0], "high": ranked[-1]}.items():
            corner = (int(centres.x[core]) - 450, int(centres.y[core]) - 450)
            slide.read_region(corner, 0, (900, 900)).save(tmp_path / f"{name}.png")
    pd.DataFrame({"patient": ["<b>007", "=1+1"], "path": ["low.png", "high.png"]}).to_csv(
        tmp_path / "cores.csv", index=False
    )
    shutil.copy(demo / SURVIVAL / "final/amil/resnet50.safetensors", tmp_path / "model.safetensors")
    config = {
        "cohort": {"cores": "cores.csv", "mpp": 0.24},
        "predict": {"model": "model.safetensors", "times": [12, 60]},
    }

    for change in ({"patches": {"mpp": 0.5}}, {"encoders": ["dinov2_small"]}):
        write_config(tmp_path, config | change)
        assert "not made as the model's were" in snakemake(tmp_path, "predict", fails=True)
    write_config(tmp_path, config)
    snakemake(tmp_path, "predict", *conda)
    predictions = read_result(tmp_path / "results/predict/predictions.csv")
    assert dict(zip(predictions.patient, predictions.risk_group, strict=True)) == {"<b>007": "low", "=1+1": "high"}
    assert (predictions.survival_12_months > predictions.survival_60_months).all()
    assert "\n=" not in (tmp_path / "results/predict/predictions.csv").read_text()
    assert len(list((tmp_path / "results/predict/heatmaps/resnet50/patients").iterdir())) == 2
    page = (tmp_path / "results/report.html").read_text()
    assert "&lt;b&gt;007" in page and "<b>" not in page
