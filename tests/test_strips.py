from types import SimpleNamespace

import numpy as np
import openslide
import pandas as pd
import pytest

from slide_files import BLUE, glass, paint_core, write_tiff
from tmasurv.bags.gather import gather_features
from tmasurv.bags.stored import read_bags, read_boxes
from tmasurv.cache.store import Cache
from tmasurv.cores.from_pixels import with_measures
from tmasurv.cores.table import in_schema, read_core_table, write_core_table
from tmasurv.cores.use import decide_use
from tmasurv.features.extract import extract
from tmasurv.features.store import write_features
from tmasurv.heatmaps.draw import draw_heatmaps
from tmasurv.inputs.bags import Bag
from tmasurv.slides.cores import read_cores, write_cores
from tmasurv.slides.reader import Slide
from tmasurv.slides.tissue import segment_slide
from tmasurv.strips.draw import draw_strips, strip_path
from tmasurv.strips.layout import with_strip_places
from tmasurv.strips.pyramid import write_pyramid

ENTRY = {"name": "pixels", "size": 64, "mpp": 0.48, "weights_sha256": ""}
DISCS = pd.DataFrame({"core": [0, 1, 2], "x": [300, 800, 1300], "y": 300, "radius": [200, 130, 200]})


class PixelsAsFeatures:
    precision = "float32"

    def encode(self, rows):
        return (read().reshape(-1, 64 * 64 * 3).astype(np.float32) for read in rows)


def section(folder, name, mpp, seed):
    """Two cores, and an empty position."""
    pixels = paint_core(paint_core(glass(640, 1600), 300, 300, 200, seed=seed), 800, 300, 130, BLUE, seed)
    with Slide(write_tiff(folder / f"{name}.tiff", pixels, mpp)) as slide:
        write_cores(segment_slide(slide, DISCS), folder / f"{name}.h5")
    return str(folder / f"{name}.h5")


def layout_of(folder, tissue, patients):
    rows = [(patient, name, name, core) for name in tissue for core, patient in enumerate(patients[name])]
    owners = pd.DataFrame(rows, columns=["patient", "slide", "source", "core"])
    owners = in_schema(owners.assign(core_id=owners.slide + ":" + owners.core.astype(str)))
    cores = decide_use(with_measures(owners, tissue, 64, 0.48), [Bag("all")])
    write_core_table(with_strip_places(cores, [Bag("all")], 64), folder / "cores.csv")
    return read_core_table(folder / "cores.csv")


@pytest.mark.parametrize(("lossless", "tolerance"), [(True, 0), (False, 3)])
def test_patches_cut_from_the_strip_are_those_that_were_encoded(tmp_path, lossless, tolerance):
    tissue = {"a": section(tmp_path, "a", 0.48, 0), "b": section(tmp_path, "b", 0.3, 1)}
    layout = layout_of(tmp_path, tissue, {"a": ["../007", "7", "7"], "b": ["7", "../007", "9"]})
    files = {name: str(tmp_path / f"{name}.features") for name in tissue}
    for name, path in tissue.items():
        features, _ = extract(name, read_cores(path), ENTRY, 0.5, None, Cache(tmp_path / "cache"), PixelsAsFeatures)
        write_features(features, files[name])
    for name in ("bags", "strips"):
        (tmp_path / name).mkdir()
    gather_features(layout[layout.used], files, tmp_path / "bags")
    draw_strips(layout[layout.used], tissue, 64, 0.48, tmp_path / "strips", lossless, threads=2)

    bags, boxes = read_bags(tmp_path / "bags"), read_boxes(tmp_path / "bags")
    assert list(bags.cores.patient) == ["../007", "../007", "7", "7"]
    assert len(list((tmp_path / "strips").iterdir())) == 2
    assert list(layout.reason.dropna()) == ["no tissue"] * 2
    for core in bags.cores.merge(layout).itertuples():
        with openslide.OpenSlide(strip_path(tmp_path / "strips", core.patient)) as strip:
            assert strip.level_count > 1 and float(strip.properties["openslide.mpp-x"]) == pytest.approx(0.48)
            for row in range(core.start, core.stop):
                x, y = np.round((boxes[row, :2] - (core.x, core.y)) / boxes[row, 2]).astype(int) * 64
                cut = np.asarray(strip.read_region((int(core.left + x), int(y)), 0, (64, 64)).convert("RGB"))
                assert np.abs(cut.ravel() - bags.features[row].astype(float)).mean() <= tolerance


def test_the_same_tissue_for_two_patients_goes_to_neither(tmp_path):
    tissue = {name: section(tmp_path, name, 0.48, 0) for name in ("a", "copy")}
    layout = layout_of(tmp_path, tissue, {"a": ["1", "2"], "copy": ["1", "3"]})
    assert list(layout.patient[layout.used]) == ["1"]
    assert list(layout.reason.dropna()) == ["a copy of a:0", *["the same tissue is given for patients 2, 3"] * 2]


def test_a_strip_of_any_length_gets_its_heatmap(tmp_path):
    width = 64 * 3200
    write_pyramid([paint_core(glass(64, width), 32, 32, 30)], (64, width), 64, 0.24, strip_path(tmp_path, "P1"))
    image = write_tiff(tmp_path / "core.tiff", glass(64, 64))
    core = {"core_id": "a", "path": str(image), "source": "a", "x": 0, "y": 0, "left": width - 64, "downsample": 1}
    patch = {"patient": "P1", "slide": None, "core": 0, "core_id": "a", "x": 0, "y": 0, "side": 64}
    patches = pd.DataFrame([patch | {"attention": 1.0, "share": 0.2, "patch_risk": 1.0}])
    cores = {("a", 0): SimpleNamespace(path=image, mpp=0.24)}
    draw_heatmaps(patches, pd.DataFrame([core]), cores, tmp_path, tmp_path / "heatmaps", "")
    assert (tmp_path / "heatmaps/patients/P1.png").stat().st_size > 1000
