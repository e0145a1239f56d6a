"""What must stay in step: environments, the schema and its page, the order of imports, the installer."""

import re
import runpy
import subprocess
import sys
import tomllib

import pytest
import yaml
from packaging.requirements import Requirement

from imports import SCRIPTS, imported, modules, reached
from runner import ROOT, read_config
from tmasurv.inputs.rows import FileRow
from tmasurv.inputs.sheets import read_slide_sheet
from tmasurv.plan.config import complete
from tmasurv.plan.stamps import code_files
from tmasurv.plan.tissue import group_images

LIBRARY = ROOT / "workflow/scripts/tmasurv"
ON_PYPI = {"pytorch": "torch", "matplotlib-base": "matplotlib", "seaborn-base": "seaborn"}


def pins(name):
    entries = yaml.safe_load((ROOT / f"envs/{name}.yaml").read_text())["dependencies"]
    flat = [pin for entry in entries for pin in (entry["pip"] if isinstance(entry, dict) else [entry]) if pin != "pip"]
    return {
        ON_PYPI.get(name, name): version for name, version, *_ in (pin.replace("==", "=").split("=") for pin in flat)
    }


def test_the_pip_extra_agrees_with_the_environments():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    ranges = {
        r.name: r.specifier
        for r in map(Requirement, project["dependencies"] + project["optional-dependencies"]["stages"])
    }
    pixels, survival = pins("pixels"), pins("survival")
    assert (pixels, survival) == (pins("pixels-cuda"), pins("survival-cuda"))
    assert pixels | survival == survival | pixels
    assert set(ranges) - {"snakemake"} == set(pixels | survival) - {"python"}
    assert [
        name for name, version in (pixels | survival).items() if name in ranges and version not in ranges[name]
    ] == []


@pytest.mark.parametrize("folder", [ROOT, ROOT / "installer/study"])
def test_shipped_configs_hold_to_the_schema(folder):
    assert complete(read_config(folder))["seed"] == 0


def test_the_config_page_is_up_to_date():
    assert (ROOT / "docs/config.md").read_text() == runpy.run_path(ROOT / "docs/write_config_page.py")["page"](), (
        "make docs"
    )


def test_imports_run_one_way():
    page = (ROOT / "docs/architecture.md").read_text()
    order = re.findall(r"`(\w+)`", page.partition("which a test checks:")[2].partition(".")[0])
    rank = {name: number for number, name in enumerate(["tmasurv", *order])}
    pairs = [(path, module) for path in LIBRARY.rglob("*.py") for module in modules(path)]
    assert pairs and [pair for pair in pairs if rank[pair[0].parent.name] < rank[pair[1].parent.name]] == []


def test_a_jobs_code_is_all_that_its_script_imports():
    starts = [*SCRIPTS.glob("*.py"), *LIBRARY.glob("models/*.py")]
    assert len(starts) > 30 and [path for path in starts if set(code_files([path])) != reached([path])] == []


def test_rule_files_define_no_function():
    assert [path for path in (ROOT / "rules").iterdir() if re.search(r"\b(def|lambda)\b", path.read_text())] == []


def test_the_library_never_imports_snakemake():
    assert [
        path for path in LIBRARY.rglob("*.py") if any(name.startswith("snakemake") for name in imported(path))
    ] == []


def test_planning_a_study_imports_nothing_heavier_than_pandas():
    code = "import sys, tmasurv.launcher.run, tmasurv.plan.config as c; c.schema(); print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], cwd=LIBRARY.parent, capture_output=True, text=True, check=True
    )
    assert not {"scipy", "torch", "matplotlib", "h5py", "sklearn", "openslide"} & set(loaded.stdout.split())


def test_a_new_core_image_changes_one_group():
    images = [FileRow(str(number), f"{number}.png") for number in range(200)]
    before, after = group_images(images[1:]), group_images(images)
    assert sum(before[name] != after[name] for name in after) == 1


def test_init_lists_slides_and_overwrites_nothing(tmp_path):
    for name in (
        "a.svs",
        "TMA.1.svs",
        "TMA.1.tif",
        "b.mrxs",
        "b/Data0000.dat",
        "series/1.dcm",
        "series/2.dcm",
        "._a.svs",
    ):
        (tmp_path / "scans" / name).parent.mkdir(exist_ok=True)
        (tmp_path / "scans" / name).touch()
    (tmp_path / "clinical.csv").write_text("mine")
    code = "from installer.init import main; main()"
    subprocess.run([sys.executable, "-c", code, "init", tmp_path], cwd=ROOT, check=True, capture_output=True)
    slides = read_slide_sheet(str(tmp_path / "slides.csv")).values()
    assert {row.slide for row in slides} == {"a", "b", "series", "scans/TMA.1.svs", "scans/TMA.1.tif"}
    assert (tmp_path / "clinical.csv").read_text() == "mine" and (tmp_path / "profiles/slurm/config.yaml").exists()
