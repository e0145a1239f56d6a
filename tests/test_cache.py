"""The cache's entries and keys, and the answers that each version of the algorithms gives."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import torch
from PIL import Image

from slide_files import glass, paint_core, write_mrxs, write_tiff
from tiny_study import slide_pixels
from tmasurv.cache import keys
from tmasurv.cache.prune import prune
from tmasurv.cache.store import Cache, Entry, Key
from tmasurv.detect.cores import detect_cores
from tmasurv.drs.descriptors import Describer, describe_core
from tmasurv.drs.store import as_bytes
from tmasurv.errors import InputError
from tmasurv.features.extract import StainNormalisation, extract, stain_normalisation
from tmasurv.features.network import Encoder, create_backbone
from tmasurv.inputs.encoders import shipped
from tmasurv.inputs.rows import Scan
from tmasurv.inputs.scan_files import scan_sha256
from tmasurv.plan.config import read_settings
from tmasurv.slides.cores import Core
from tmasurv.slides.reader import Slide
from tmasurv.slides.tissue import segment_slide

NORMALISATION = {"arguments": {}, "mean": [0.5] * 3, "std": [0.25] * 3}
ENTRY = NORMALISATION | {"name": "small", "model": "resnet18", "pooling": "stage", "stage": 1, "weights_sha256": "0"}
ENTRY |= {"size": 64, "input": 48, "fit": "resize", "mpp": 1.5}
KEY, VALUES = Key("ab" * 32, "cd" * 32), np.arange(600, dtype=np.float32).reshape(3, 200)
MASK = np.eye(4, dtype=bool)
CORE = Core(3, "a.svs", 0.25, (10, 20), 16.0, (240, 240, 240), "0f", MASK, MASK, "5ca9", "eosin")


def seeded(entry):
    """With weights from numpy, whose generator gives the same numbers in every release."""
    with torch.device("meta"):
        network = create_backbone(entry)
    rng = np.random.default_rng(0)
    for name, value in network.to_empty(device="cpu").state_dict().items():
        if value.ndim > 1:
            value.copy_(torch.tensor(rng.normal(0, (2 / value[0].numel()) ** 0.5, value.shape)))
        else:
            value.fill_(name.endswith(("weight", "running_var")))
    return network


class TorchRunner:
    precision = "float32"

    @torch.no_grad()
    def encode(self, rows):
        encoder = Encoder(ENTRY, seeded(ENTRY))
        return [encoder(torch.tensor(read())).numpy() for read in rows]


@pytest.fixture(scope="module")
def two_cores(tmp_path_factory):
    pixels = paint_core(paint_core(glass(512, 768), 250, 256, 170), 560, 256, 150, seed=1)
    discs = pd.DataFrame({"core": [0, 1], "x": [250, 560], "y": 256, "radius": [170, 150]})
    with Slide(write_tiff(tmp_path_factory.mktemp("slide") / "a.tiff", pixels, mpp=1)) as slide:
        return list(segment_slide(slide, discs))


def sketch(values):
    """A few numbers that depend on every value and on its place."""
    return (np.random.default_rng(0).normal(size=(3, values.size)) @ (values - values.mean(axis=0)).ravel()).tolist()


# If the numbers are meant to change, raise the version in cache/keys.py, and add its answers here.
ANSWERS = {
    ("features", 1): {"plain": [11.035, 16.996, 7.061], "restained": [8.996, 23.323, -1.460]},
    ("descriptors", 1): [-511.1, -92.7, 362.7],
}


def test_features_are_those_of_their_version(two_cores, tmp_path):
    Image.fromarray(paint_core(glass(200, 200), 100, 100, 90, (170, 90, 190))).save(tmp_path / "reference.png")
    stains = {"plain": None, "restained": StainNormalisation(str(tmp_path / "reference.png"), two_cores)}
    for name, stain in stains.items():
        slide, _ = extract("a", two_cores, ENTRY, 0.5, stain, Cache(tmp_path), TorchRunner)
        assert sketch(slide.features) == pytest.approx(
            ANSWERS["features", keys.ALGORITHM_VERSIONS["features"]][name], abs=0.05
        )


def test_descriptors_are_those_of_their_version(two_cores, monkeypatch):
    monkeypatch.setattr("tmasurv.drs.descriptors.fastest_precision", lambda device: torch.float32)
    entry = shipped()["vgg16"] | NORMALISATION
    codes = as_bytes(describe_core(two_cores[0], Describer(entry, seeded(entry), "cpu"), mpp=3, min_tissue_mm2=0))
    assert sketch(codes) == pytest.approx(ANSWERS["descriptors", keys.ALGORITHM_VERSIONS["descriptors"]], abs=3)


def test_a_key_is_the_same_in_every_release():
    assert keys.core_key("features", CORE, {"model": "m", "mpp": 2}).current[:16] == "d29667f378566823"


def test_a_key_has_all_that_decides_the_numbers_and_nothing_else(monkeypatch):
    def key(core=CORE, kind="features", stain_fit=None, **changes):
        return keys.core_key(kind, core, ENTRY | changes, stain_fit).current

    same = [
        key(replace(CORE, path="moved/b.svs", number=9)),
        key(name="renamed", licence="MIT", software={}),
        key(size=64.0),
    ]
    assert set(same) == {key()}
    of_core = {"scan_sha256": "0", "origin": (11, 20), "own": ~MASK, "tissue": ~MASK, "mpp": 0.26, "glass": (9, 9, 9)}
    others = [key(replace(CORE, **{name: value})) for name, value in of_core.items()]
    others += [key(weights_sha256="1"), key(mpp=1), key(min_tissue=0.3), key(kind="descriptors"), key(stain_fit="a")]
    monkeypatch.setitem(keys.ALGORITHM_VERSIONS, "features", 2)
    assert len({*others, key(), same[0]}) == len(others) + 2


def test_a_scans_hash_covers_the_files_beside_it_and_not_their_names(tmp_path):
    first, second = (str(write_mrxs(tmp_path / f"{name}.mrxs", glass(256, 256))) for name in "ab")
    assert scan_sha256(first) == scan_sha256(second)
    (tmp_path / "b/Data0000.dat").write_bytes(b"other")
    assert scan_sha256(first) != scan_sha256(second)


def test_with_stain_normalisation_a_moved_core_changes_no_other(tmp_path):

    Image.fromarray(slide_pixels(0)).save(path := tmp_path / "a.png")
    with Slide(path, 4) as slide:
        discs = detect_cores(slide)
        before = list(segment_slide(slide, discs))
        after = list(segment_slide(slide, discs.assign(x=discs.x + 4 * (discs.core == 0))))
    counts = [
        extract("a", cores, ENTRY, 0.5, stain_normalisation(str(path), cores, scan), Cache(tmp_path), TorchRunner)[1]
        for cores, scan in ((before, None), (after, Scan(str(path), 4)))
    ]
    assert counts == [21, 1]


def fill(cache, key=KEY, precision="float32"):
    return cache.fill("list", [key, key], lambda missing: [Entry(VALUES, precision) for _ in missing])


def test_an_entry_is_made_once_whichever_machine_made_it(tmp_path):
    assert [fill(Cache(tmp_path), precision=precision) for precision in ("bfloat16", "float32")] == [1, 0]
    assert Cache(tmp_path).fetch(KEY).precision == "bfloat16"


def test_an_entry_that_is_damaged_anywhere_is_made_again_or_is_still_right(tmp_path):
    fill(cache := Cache(tmp_path))
    (path,) = tmp_path.glob("cores/*/*")
    whole = path.read_bytes()
    flipped = [whole[:at] + bytes([whole[at] ^ 0x55]) + whole[at + 1 :] for at in range(0, len(whole), 5)]
    remade = 0
    for damaged in [b"", whole[:-30], bytes(len(whole)), *flipped]:
        path.write_bytes(damaged)
        remade += fill(cache)
        np.testing.assert_array_equal(cache.fetch(KEY).values, VALUES)
    assert remade > 0.7 * len(flipped)


def test_an_entry_under_anothers_name_is_not_taken(tmp_path):
    fill(cache := Cache(tmp_path))
    (path,) = tmp_path.glob("cores/*/*")
    other = Key("ab" * 31 + "00", "")
    path.rename(path.with_name(path.name.replace(KEY.current, other.current)))
    assert fill(cache, other) == 1


def test_jobs_may_fill_the_cache_at_once_and_one_that_dies_leaves_whole_entries(tmp_path, monkeypatch):
    with ThreadPoolExecutor(8) as pool:
        assert sum(pool.map(fill, [Cache(tmp_path)] * 64)) >= 1

    def die(file, **_):
        file.write(b"half")
        raise KeyboardInterrupt

    monkeypatch.setattr(np, "savez_compressed", die)
    with pytest.raises(KeyboardInterrupt):
        fill(Cache(tmp_path), Key("ef" * 32, ""))
    assert [path.name for path in tmp_path.glob("cores/*/*")] == [f"{KEY.current}.float32.npz"]


def test_an_entry_of_a_later_format_is_a_clear_message(tmp_path):
    fill(Cache(tmp_path))
    np.savez(next(tmp_path.glob("cores/*/*")), format=2)
    with pytest.raises(InputError, match="later release"):
        fill(Cache(tmp_path))


def test_new_folders_get_the_rights_of_a_shared_cache(tmp_path):
    tmp_path.chmod(0o2775)
    fill(Cache(tmp_path))
    assert {path.stat().st_mode & 0o7777 for path in tmp_path.rglob("*/")} == {0o2775}


def test_nothing_is_pruned_while_the_cache_does_not_know_what_the_study_uses(tmp_path):
    fill(Cache(tmp_path))
    with pytest.raises(InputError, match="nothing was deleted"):
        prune(Cache(tmp_path), ["another list"])
    assert fill(Cache(tmp_path)) == 0


def test_a_cache_may_lie_in_the_users_home():
    assert read_settings({"cohort": {}, "cache": "~/shared"}).cache == str(Path.home() / "shared")
