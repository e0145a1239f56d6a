"""How many cores each kind of change encodes, in real runs."""

import os
import re
import shutil

import numpy as np
import pytest
from PIL import Image

from runner import ROOT, edit, encoded, read_config, snakemake, write_config
from slide_files import glass, paint_core
from tiny_study import CELLS, MPP, SETTINGS, centre, slide_pixels, write_tiny_study
from tmasurv.features.store import read_features
from tmasurv.inputs.rows import FileRow
from tmasurv.plan.tissue import group_images

CORES = len(CELLS)
FEATURES = "results/features/small/p.h5"
SAME_GROUP = [number for number in range(100, 200) if "cores_00" in group_images([FileRow("P", f"{number}.png")])][:3]


def write_scan(folder, pixels):
    """Uncompressed, so that other pixels give a file of the same size."""
    Image.fromarray(pixels).save(folder / "scans/p.png", compress_level=0)


@pytest.fixture(scope="module")
def first_run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("encoded")
    write_tiny_study(folder, blocks="p")
    write_config(folder, read_config(folder) | {"cohort": {"slides": "slides.csv", "mpp": MPP}})
    # A shred beside the array, too small to be detected.
    write_scan(folder, paint_core(slide_pixels(0), *centre("A1"), 5))
    assert encoded(snakemake(folder, "features")) == (CORES, CORES)
    return folder


@pytest.fixture
def study(first_run, tmp_path):
    """A copy in another place."""
    return shutil.copytree(first_run, tmp_path / "study")


def features(folder):
    return read_features(folder / FEATURES).features


def entries(cache):
    return sorted(cache.glob("cores/*/*"))


def test_moving_or_adding_a_core_encodes_that_core_and_pruning_deletes_its_old_entries(study):
    descriptors, (x, y) = "results/descriptors/p.h5", centre("B3")
    assert encoded(snakemake(study, descriptors)) == (CORES, CORES)
    with (study / "p_fixes.csv").open("a") as file:
        file.write(f"move,,{x},{y},{x + 3},{y},\nadd,,{','.join(map(str, centre('A1')))},,,\n")
    shown = snakemake(study, "features", descriptors)
    assert f"encoded 2 of {CORES + 1} cores with small" in shown and f"2 of {CORES + 1} cores with vgg16" in shown
    # The config has no `drs`, so none of the descriptors is in use.
    assert f"Deleted {1 + CORES + 2} unused entries" in snakemake(study, "prune_cache")
    assert len(entries(study / "cache")) == CORES + 1


def test_moving_the_study_and_its_scans_and_losing_their_dates_encodes_nothing(first_run, tmp_path):
    study = shutil.copytree(first_run, tmp_path / "elsewhere", copy_function=shutil.copyfile)
    (study / "scans").rename(tmp_path / "archive")
    (tmp_path / "archive/p.png").rename(tmp_path / "archive/renamed.png")
    edit(study / "slides.csv", "scans/p.png", f"{tmp_path}/archive/renamed.png")
    assert encoded(snakemake(study, "features")) == (0, CORES)
    np.testing.assert_array_equal(features(study), features(first_run))


@pytest.mark.parametrize("deleted", ["results", ".snakemake"])
def test_deleting_results_or_records_encodes_nothing(study, first_run, deleted):
    shutil.rmtree(study / deleted)
    assert encoded(snakemake(study, "features")) == (0, CORES)
    np.testing.assert_array_equal(features(study), features(first_run))


def test_an_upgrade_in_other_environments_encodes_nothing(study, tmp_path, conda):
    for name in ("rules", "envs", "profiles", "workflow"):
        shutil.copytree(ROOT / name, tmp_path / "release" / name)
    shutil.copy(ROOT / "Snakefile", tmp_path / "release")
    for path in (tmp_path / "release").rglob("*.py"):
        path.write_text(path.read_text().replace('__version__ = "', '__version__ = "9') + "# edited\n")
    shown = snakemake(study, "features", *conda, root=tmp_path / "release")
    assert encoded(shown) == (0, CORES) and "rule fetch_weights" in shown


def test_a_scan_that_is_replaced_under_its_name_size_and_date_is_noticed(study):
    snakemake(study, "features")
    before, status = features(study), (study / "scans/p.png").stat()
    write_scan(study, slide_pixels(seed=7))
    os.utime(study / "scans/p.png", ns=(status.st_atime_ns, status.st_mtime_ns))
    assert (study / "scans/p.png").stat().st_size == status.st_size
    assert encoded(snakemake(study, "features")) == (CORES, CORES)
    assert not np.array_equal(features(study), before)


def test_a_damaged_entry_is_encoded_again(study, first_run):
    damaged = entries(study / "cache")[0]
    damaged.write_bytes(damaged.read_bytes()[:-100])
    assert encoded(snakemake(study, "features")) == (1, CORES)
    np.testing.assert_array_equal(features(study), features(first_run))


def test_studies_share_a_cache_and_pruning_spares_what_the_other_uses(study, tmp_path):
    other = shutil.copytree(study, tmp_path / "other", ignore=shutil.ignore_patterns("cache"))
    write_config(other, read_config(other) | {"cache": "../study/cache"})
    x, y = centre("B3")
    with (other / "p_fixes.csv").open("a") as file:
        file.write(f"move,,{x},{y},{x + 3},{y},\n")
    shown = snakemake(other, "prune_cache")
    assert encoded(shown) == (1, CORES) and not (other / "cache").exists()
    assert "Deleted 0 unused" in shown and f"Kept {CORES} for the study in {study}" in shown

    # Once it has moved, the cache knows it by its new place, so the record of the old one can go.
    shown = snakemake(other.rename(tmp_path / "moved"), "prune_cache")
    for record in re.findall(r"delete (\S+) and prune again", shown):
        shutil.rmtree(tmp_path / "moved" / record)
    assert "Deleted 1 unused" in snakemake(tmp_path / "moved", "prune_cache")
    assert encoded(shown) == (0, CORES) and len(entries(study / "cache")) == CORES


def test_a_new_core_image_encodes_that_image(study):
    def write_images(names):
        for name in names:
            Image.fromarray(paint_core(glass(96, 96), 48, 48, 30, seed=name)).save(study / f"{name}.png")
        (study / "cores.csv").write_text("patient,path\n" + "".join(f"P{name},{name}.png\n" for name in names))

    write_config(study, SETTINGS | {"cohort": {"cores": "cores.csv", "mpp": MPP}})
    # All three fall into one job, in which the new image comes first and so renumbers the others.
    write_images(SAME_GROUP[1:])
    assert encoded(snakemake(study, "features")) == (2, 2)
    write_images(SAME_GROUP)
    assert encoded(snakemake(study, "features")) == (1, 3)
