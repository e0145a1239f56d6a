"""What each kind of change reruns, by Snakemake's dry run on a finished study."""

import os
import re
import shutil
from contextlib import contextmanager

import pytest

from runner import ROOT, planned, read_config, snakemake, write_config
from tmasurv.plan.plan import make_plan
from tmasurv.plan.targets import Targets

LIBRARY = "workflow/scripts/tmasurv"
PIXELS = {"detect_cores", "segment_tissue", "extract_features", "fetch_weights", "export_network"}
IDENTITY = {"assign_cores", "list_cores", "draw_strips", "gather_bags"}
TRAINING = {"train", "fit_baseline", "fit_image_baseline"}
FIGURES = {"draw_results", "draw_analyses", "write_report"}


@pytest.fixture(scope="module")
def study(demo, tmp_path_factory):
    """The demo as a user's own study, with its own copy of the workflow."""
    folder = tmp_path_factory.mktemp("reruns")
    for name in ("demo", "results"):
        shutil.copytree(demo / name, folder / name)
    for name in ("rules", "envs", "profiles", "workflow"):
        shutil.copytree(ROOT / name, folder / "code" / name)
    shutil.copy(ROOT / "Snakefile", folder / "code")
    config = read_config(demo)
    del config["demo"]
    write_config(folder, config)
    # The dry runs open no slide, so one can pose as an MRXS.
    (folder / "demo/slides/block2.tiff").rename(folder / "demo/slides/block2.mrxs")
    (folder / "demo/slides/block2").mkdir()
    (folder / "demo/slides/block2/Data0000.dat").write_text("pixels")
    (folder / "demo/fixes.csv").write_text("action,position,x,y\n")
    sheet = "slide,path,map,corrections\nblock1,slides/block1.tiff,maps/block1.csv,fixes.csv\n"
    (folder / "demo/slides.csv").write_text(sheet + "block2,slides/block2.mrxs,maps/block2.csv,\n")
    snakemake(folder, "--touch", "--forceall", root=folder / "code")
    return folder


@contextmanager
def restored(path):
    before, status = path.read_bytes(), path.stat()
    try:
        yield before.decode()
    finally:
        path.write_bytes(before)
        os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))


def after_edit(study, name, edit):
    with restored(study / name) as text:
        (study / name).write_text(edit(text))
        os.utime(study / name, (1e9, 1e9))
        return planned(study, root=study / "code")


def after_setting(study, **changes):
    with restored(study / "config.yaml"):
        write_config(study, read_config(study) | changes)
        return planned(study, root=study / "code")


def test_no_change_and_a_reinstall_rerun_nothing(study):
    for file in (study / "code").rglob("*.py"):
        file.touch()
    assert not planned(study, root=study / "code")


def test_a_follow_up_time_reruns_models_and_figures_only(study):
    jobs = after_edit(study, "demo/clinical.csv", lambda text: text.replace("P001,", "P001,1"))
    assert {"train", "fit_baseline", *FIGURES} <= set(jobs) and not set(jobs) & (PIXELS | IDENTITY)


def test_a_corrected_map_encodes_nothing(study):
    jobs = after_edit(study, "demo/maps/block1.csv", lambda text: text.replace("P001", "P002", 1))
    assert jobs["assign_cores"] == 1 and jobs["train"] and not set(jobs) & PIXELS


@pytest.mark.parametrize(("line", "encoded"), [("drop,B2,,", 0), ("drop,,500,500", 0), ("add,,500,500", 1)])
def test_only_corrections_that_touch_pixels_reach_the_pixel_jobs(study, line, encoded):
    jobs = after_edit(study, "demo/fixes.csv", lambda text: f"{text}{line}\n")
    assert (jobs["assign_cores"], jobs["extract_features"]) == (1, encoded)


def test_one_more_slide_encodes_that_slide_only(study):
    jobs = after_edit(study, "demo/slides.csv", lambda text: f"{text}block3,slides/block3.tiff,maps/block1.csv,\n")
    assert [jobs[rule] for rule in ("detect_cores", "assign_cores", "extract_features", "fetch_weights")] == [
        1,
        1,
        1,
        0,
    ]


def test_a_file_inside_an_mrxs_folder_is_watched(study):
    assert after_edit(study, "demo/slides/block2/Data0000.dat", str.upper)["extract_features"] == 1
    snakemake(study, "--touch", "--forceall", root=study / "code")  # nothing can give the file its old status back


def test_one_more_model_trains_that_model_only(study):
    jobs = after_setting(study, models=["amil", "cph", "combined", "rsf"])
    assert jobs == dict.fromkeys(["fit_baseline", "evaluate_endpoint", "note_plan", *FIGURES], 1)


def test_one_more_encoder_leaves_the_first_alone(study):
    jobs = after_setting(study, encoders=["resnet50", "dinov2_small"])
    assert (jobs["extract_features"], jobs["train"], jobs["segment_tissue"], jobs["build_cohort"]) == (2, 4, 0, 0)


def test_applying_a_model_to_an_encoded_study_encodes_nothing(study):
    jobs = after_setting(study, predict={"model": "results/survival/os/final/amil/resnet50.safetensors"})
    assert jobs["apply_model"] and not set(jobs) & PIXELS


def test_a_figure_setting_only_redraws(study):
    assert set(after_setting(study, figures={"dpi": 300})) == FIGURES


@pytest.mark.parametrize(
    ("change", "reruns", "spares"),
    [
        ({"patches": {"size": 224}}, {"extract_features", "draw_strips"}, {"detect_cores", "assign_cores"}),
        ({"patches": {"min_tissue": 0.3}}, {"extract_features"}, {"fetch_weights", "draw_strips"}),
        ({"seed": 1}, {"build_cohort", "train"}, PIXELS | IDENTITY),
        ({"training": {"preset": "published"}}, {"train"}, PIXELS | IDENTITY | {"build_cohort"}),
        ({"analysis": {"subgroups": ["sex"]}}, {"evaluate_endpoint"}, PIXELS | IDENTITY | TRAINING),
    ],
)
def test_settings_rerun_their_stage(study, change, reruns, spares):
    jobs = set(after_setting(study, **change))
    assert reruns <= jobs and not spares & jobs


@pytest.mark.parametrize(
    ("module", "reruns", "spares"),
    [
        ("slides/patches", {"extract_features"}, {"fetch_weights"}),
        ("training/loss", {"train"}, PIXELS | IDENTITY),
        ("figures/style", FIGURES, PIXELS | TRAINING),
        ("figures/detection", {"draw_detection"}, PIXELS | TRAINING),
    ],
)
def test_an_edited_module_reruns_the_rules_that_use_it(study, module, reruns, spares):
    jobs = set(after_edit(study, f"code/{LIBRARY}/{module}.py", lambda text: f"{text}# edited\n"))
    assert reruns <= jobs and not spares & jobs


def test_shipping_an_encoder_reruns_nothing(study):
    assert not after_edit(study, f"code/{LIBRARY}/inputs/encoders.yaml", lambda text: f"{text}new: {{model: new}}\n")


def test_one_file_adds_a_model_and_trains_no_other(study):
    ridge = (study / f"code/{LIBRARY}/models/ridge.py").read_text()
    added = study / f"code/{LIBRARY}/models/ridge_too.py"
    added.write_text(ridge.replace('name="ridge"', 'name="ridge_too"'))
    jobs = after_setting(study, models=["amil", "cph", "combined", "ridge_too"])
    added.unlink()
    assert jobs == dict.fromkeys(["fit_image_baseline", "evaluate_endpoint", "note_plan", *FIGURES], 1)


def test_a_correction_that_cannot_be_read_stops_even_a_dry_run(study):
    with restored(study / "demo/fixes.csv") as text:
        (study / "demo/fixes.csv").write_text(f"{text}drop,,,\n")
        assert "drop needs x, y" in snakemake(study, "--dry-run", root=study / "code", fails=True)


def test_predict_checks_the_stated_diameter(study):
    with restored(study / "config.yaml"):
        model = {"model": "results/survival/os/final/amil/resnet50.safetensors"}
        write_config(study, read_config(study) | {"predict": model, "detection": {"core_diameter_um": 900}})
        assert planned(study, "predict", root=study / "code")["check_diameter"] == 2


@pytest.mark.parametrize("variant", ["bags", "predict", "features", "table"])
def test_the_plan_knows_every_result_of_snakemakes_graph(study, monkeypatch, variant):
    config = read_config(study) | {"models": ["amil", "ridge", "drs", "cph", "combined"], "repeats": 2}
    cohort = config["cohort"]
    cohort["endpoints"] |= {"borrowed": cohort["endpoints"]["os"] | {"trained_on": "os"}}
    (study / "features.csv").write_text("patient,path,stain\nP001,a.npy,HE\nP001,b.npy,CD8\n")
    config |= {
        "bags": {"bags": {"a": {"slide": ["block1"]}, "b": {}}, "detection": {"core_diameter_um": 200}},
        "predict": {"predict": {"model": "results/survival/os/final/amil/resnet50.safetensors"}},
        "features": {"cohort": cohort | {"slides": None, "features": "features.csv"}, "models": None},
        "table": {"cohort": cohort | {"slides": None}, "models": None},
    }[variant]
    with restored(study / "config.yaml"):
        write_config(study, config)
        shown = snakemake(study, "--dry-run", "--forceall", root=study / "code")
    outputs = {path for line in re.findall(r"^    output: (.*)", shown, re.M) for path in line.split(", ")}
    monkeypatch.chdir(study)
    assert Targets(make_plan(config, lambda device: "cpu")).results == outputs
