import pickle
import sys

import h5py
import numpy as np
import pytest
import timm
import torch
from huggingface_hub.errors import LocalEntryNotFoundError
from PIL import Image
from safetensors.torch import save_file

from tmasurv.cores.from_features import cores_in_feature_files
from tmasurv.errors import InputError
from tmasurv.features import weights
from tmasurv.features.cpu import CpuRunner, export_graph
from tmasurv.features.cuda import batches, require_gpu
from tmasurv.features.foreign import read_foreign
from tmasurv.features.network import Encoder, create_backbone, load_backbone
from tmasurv.features.stain import fit_normaliser, reference_stains
from tmasurv.features.store import SlideFeatures, read_features, write_features
from tmasurv.features.weights import fetch_weights
from tmasurv.inputs.encoders import encoder_entry
from tmasurv.inputs.rows import FileRow
from tmasurv.settings import Patches

IMAGENET = {"mean": [0.485, 0.456, 0.406], "std": [0.229, 0.224, 0.225]}


def entry_of(name, **changes):
    return encoder_entry(name, {name: changes}, Patches(256, 0.24, 0.5))


def smooth_patches(count, size):
    noise = np.random.default_rng(0).integers(60, 255, (count, size // 8, size // 8, 3), np.uint8)
    return np.array([Image.fromarray(patch).resize((size, size)) for patch in noise])


def encode(name, folder, patches, threads=(1,)):
    entry = fetch_weights(entry_of(name), folder / "weights")
    export_graph(Encoder(entry, load_backbone(entry, folder / "weights")), entry["size"], folder / "graph.xml")
    rows = [lambda: patches[:1], lambda: patches[1:]]
    return [np.concatenate(list(CpuRunner(folder / "graph.xml", count).encode(rows))) for count in threads]


def normalised(patches):
    return torch.tensor((patches / 255 - IMAGENET["mean"]) / IMAGENET["std"]).float().permute(0, 3, 1, 2)


@torch.no_grad()
def test_resnet50_is_the_mean_of_its_third_stage_on_any_number_of_threads(tmp_path):
    patches = smooth_patches(3, 256)
    one, two = encode("resnet50", tmp_path, patches, threads=(1, 2))
    net = timm.create_model("resnet50.tv_in1k", pretrained=True).eval()
    stem = net.maxpool(net.act1(net.bn1(net.conv1(normalised(patches)))))
    expected = net.layer3(net.layer2(net.layer1(stem))).mean((2, 3)).numpy()
    assert one.shape == (3, 1024) and np.linalg.norm(one - expected) < 0.02 * np.linalg.norm(expected)
    np.testing.assert_array_equal(one, two)
    assert sys.modules["openvino_telemetry"] is None


@torch.no_grad()
def test_a_vision_transformer_gives_its_class_token(tmp_path):
    patches = smooth_patches(2, 224)
    (features,) = encode("dinov2_small", tmp_path, patches)
    net = timm.create_model("vit_small_patch14_dinov2.lvd142m", pretrained=True, img_size=224).eval()
    expected = net(normalised(patches)).numpy()
    assert np.linalg.norm(features - expected) < 0.05 * np.linalg.norm(expected)


@pytest.mark.parametrize(
    ("name", "width", "millions"),
    [
        ("uni", 1024, 303),
        ("uni2_h", 1536, 681),
        ("virchow2", 2560, 631),
        ("h_optimus_0", 1536, 1135),
        ("prov_gigapath", 1536, 1135),
    ],
)
def test_gated_entries_have_the_published_shapes(name, width, millions):
    entry = entry_of(name)
    with torch.device("meta"):
        encoder = Encoder(entry, create_backbone(entry))
        assert encoder(torch.empty(2, entry["size"], entry["size"], 3, dtype=torch.uint8)).shape == (2, width)
    assert sum(weight.numel() for weight in encoder.parameters()) / 1e6 == pytest.approx(millions, abs=1)


@pytest.mark.parametrize(("name", "remedy"), [("uni", "HF_TOKEN"), ("resnet50", "encoder_entries.resnet50.weights")])
def test_a_failed_download_is_an_error_with_its_remedy(tmp_path, monkeypatch, name, remedy):
    def offline(*_, **__):
        raise LocalEntryNotFoundError("no connection")

    monkeypatch.setattr(weights, "create_backbone", offline)
    with pytest.raises(InputError, match=remedy):
        fetch_weights(entry_of(name), tmp_path / "weights")


def test_weights_come_from_a_named_file_whole_or_not_at_all(tmp_path):
    state = timm.create_model("resnet18").state_dict()
    torch.save(state, tmp_path / "own.pth")
    entry = fetch_weights(entry_of("own", model="resnet18", weights=str(tmp_path / "own.pth")), tmp_path / "copy")
    assert torch.equal(load_backbone(entry, tmp_path / "copy").conv1.weight, state["conv1.weight"])
    del state["layer2.0.conv1.weight"]
    save_file(state, tmp_path / "part.safetensors")
    with pytest.raises(InputError, match="does not hold the weights"):
        fetch_weights(entry_of("own", model="resnet18", weights=str(tmp_path / "part.safetensors")), tmp_path / "copy")


def test_gpu_batches_keep_every_patch_in_order():
    patches = smooth_patches(11, 16)
    made = list(batches(np.split(patches, [1, 7]), 4, pinned=False))
    np.testing.assert_array_equal(np.concatenate([batch[:filled] for batch, filled in made]), patches)
    assert {len(batch) for batch, _ in made} == {4}


@pytest.mark.skipif(torch.cuda.is_available(), reason="there is a GPU")
def test_a_cuda_job_without_a_gpu_says_so():
    with pytest.raises(InputError, match="no GPU"):
        require_gpu()


def test_stain_normalisation_undoes_a_change_of_stain(tmp_path):
    amounts = np.random.default_rng(0).gamma(1.5, 0.35, (200, 200, 2))

    def stained(stains):
        return np.clip(240 * np.exp(-amounts @ np.array(stains)) - 1, 0, 255).astype(np.uint8)

    reference, other = stained([[0.65, 0.7, 0.29], [0.2, 0.9, 0.4]]), stained([[0.9, 0.7, 0.3], [0.15, 0.55, 0.35]])
    Image.fromarray(reference).save(tmp_path / "reference.png")
    normalise = fit_normaliser(other, reference_stains(tmp_path / "reference.png"), "slide")
    assert np.abs(normalise(other) - reference.astype(int)).mean() < np.abs(other - reference.astype(int)).mean() / 3


def write_h5(path, name, features, on_root=(), on_features=()):
    with h5py.File(path, "w") as file:
        file[name], file["coords"] = features, np.zeros((len(features), 2))
        file.attrs.update(on_root)
        file[name].attrs.update(on_features)
    return path


def test_other_tools_files_and_our_own_are_read_as_they_are(tmp_path):
    bag = np.arange(12, dtype=np.float32).reshape(3, 4)
    ours = SlideFeatures(
        bag,
        np.zeros((3, 2), int),
        np.zeros(3, int),
        np.full(3, 256),
        entry_of("resnet50") | {"weights_sha256": "0", "precision": "float32"},
    )
    write_features(ours, tmp_path / "ours.h5")
    np.testing.assert_equal(vars(read_features(tmp_path / "ours.h5")), vars(ours))
    torch.save(torch.tensor(bag), tmp_path / "clam.pt")
    np.save(tmp_path / "bare.npy", bag)
    write_h5(tmp_path / "clam.h5", "features", bag)
    write_h5(tmp_path / "trident.h5", "features", bag, on_features={"encoder": "uni_v1"})
    write_h5(tmp_path / "stamp.h5", "feats", bag.astype(np.float16), {"extractor": "virchow2", "tile_size_um": 256.0})
    read = {path.name: read_foreign(path) for path in tmp_path.iterdir()}
    for features, _ in read.values():
        np.testing.assert_array_equal(features, bag)
    assert [read[name][1]["name"] for name in ("ours.h5", "trident.h5", "stamp.h5")] == [
        "resnet50",
        "uni_v1",
        "virchow2",
    ]


@pytest.mark.parametrize(("width", "encoder", "fault"), [(5, "uni", "width"), (4, "conch", "name")])
def test_a_cohort_of_mixed_files_is_refused(tmp_path, width, encoder, fault):
    first = write_h5(tmp_path / "a.h5", "features", np.ones((2, 4)), on_features={"encoder": "uni"})
    second = write_h5(tmp_path / "b.h5", "features", np.ones((2, width)), on_features={"encoder": encoder})
    with pytest.raises(InputError, match=f"b.h5 has encoder {fault}"):
        cores_in_feature_files([FileRow(path.stem, str(path)) for path in (first, second)])


def test_a_pt_file_runs_no_code(tmp_path):
    class Call:
        def __reduce__(self):
            return (tmp_path / "ran").touch, ()

    (tmp_path / "bag.pt").write_bytes(pickle.dumps(Call(), protocol=2))
    with pytest.raises(InputError, match="more than numbers"):
        read_foreign(tmp_path / "bag.pt")
    assert not (tmp_path / "ran").exists()
