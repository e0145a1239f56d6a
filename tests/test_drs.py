import numpy as np
import pandas as pd
import pytest
import torch
from lifelines import KaplanMeierFitter
from scipy.stats import norm
from sklearn.mixture import GaussianMixture

from slide_files import GLASS, glass, paint_core
from tmasurv.bags.stored import Bags
from tmasurv.drs import descriptors
from tmasurv.drs.foreground import SHRINK, foreground
from tmasurv.drs.store import Descriptors, as_bytes, write_descriptors
from tmasurv.errors import InputError
from tmasurv.features.network import Normalise, create_backbone
from tmasurv.inputs.encoders import shipped
from tmasurv.models import drs
from tmasurv.settings import DrsSettings, FitSettings
from tmasurv.stats.concordance import c_index
from tmasurv.training.fisher import Mixture, fisher_vector, fit_mixture
from tmasurv.training.horizon_classes import horizon_classes
from tmasurv.training.interface import Patients


def test_the_fisher_vector_follows_its_definition():
    rng = np.random.default_rng(0)
    x, weights = rng.normal(size=(5000, 3)), rng.dirichlet(np.ones(4))
    means, deviations = rng.normal(size=(4, 3)), rng.uniform(0.5, 2, (4, 3))
    posterior = weights * norm.pdf(x[:, None], means, deviations).prod(axis=2)
    posterior /= posterior.sum(axis=1, keepdims=True)
    z = (x[:, None] - means) / deviations
    u = [posterior[:, k] @ z[:, k] / len(x) / np.sqrt(weights[k]) for k in range(4)]
    v = [posterior[:, k] @ (z[:, k] ** 2 - 1) / len(x) / np.sqrt(2 * weights[k]) for k in range(4)]
    expected = np.sign(np.ravel(u + v)) * np.sqrt(np.abs(np.ravel(u + v)))
    mixture = Mixture(weights, means, deviations**2)
    np.testing.assert_allclose(fisher_vector(x, mixture), expected / np.linalg.norm(expected), atol=1e-4)
    assert not fisher_vector(x[:0], mixture).any()


def test_the_mixture_is_scikit_learns():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(6000, 2)) * [1, 0.5] + np.array([[0, 0], [5, 0], [0, 4]])[rng.integers(3, size=6000)]
    ours, theirs = fit_mixture(x, 3, 0), GaussianMixture(3, covariance_type="diag", tol=1e-8, random_state=0).fit(x)
    a, b = (np.argsort(means.sum(axis=1)) for means in (ours.means, theirs.means_))
    np.testing.assert_allclose(ours.means[a], theirs.means_[b], atol=1e-2)
    np.testing.assert_allclose(ours.variances[a], theirs.covariances_[b], atol=1e-2)


@torch.no_grad()
@pytest.mark.parametrize(("dtype", "tolerance"), [(torch.float32, 1e-4), (torch.bfloat16, 0.03)])
def test_tiles_give_the_descriptors_of_the_whole_image(monkeypatch, dtype, tolerance):
    monkeypatch.setattr(descriptors, "fastest_precision", lambda device: dtype)
    entry = shipped()["vgg16"] | {"arguments": {}, "mean": [0.5] * 3, "std": [0.25] * 3}
    with torch.device("meta"):  # spares the classifier's 120 million weights
        network = create_backbone(entry)
    torch.manual_seed(0)
    for weight in network.to_empty(device="cpu").parameters():
        torch.nn.init.kaiming_normal_(weight) if weight.ndim > 1 else weight.normal_(0, 0.1)
    shape = (48, 656, 3) if dtype == torch.float32 else (16, 48, 3)  # bfloat16 is slow where it is not native
    pixels = np.random.default_rng(0).integers(0, 256, shape, np.uint8)
    whole = network(Normalise(entry)(torch.tensor(pixels)[None]))[0][0].permute(1, 2, 0).numpy()
    tiles = descriptors.Describer(entry, network, "cpu", side=32)(pixels)
    assert tiles.shape == (shape[0] / 16, shape[1] / 16, 512)
    assert np.linalg.norm(tiles - whole) < tolerance * np.linalg.norm(whole)


def test_foreground_drops_small_objects_and_keeps_an_image_that_is_all_tissue():
    mask = foreground(paint_core(paint_core(glass(1024, 1024), 400, 400, 300), 900, 900, 30), GLASS, 0.22)
    assert mask.sum() * SHRINK**2 == pytest.approx(np.pi * 300**2, rel=0.12) and not mask[100:, 100:].any()
    assert foreground(paint_core(glass(512, 512), 0, 0, 9000), GLASS, 0.22).all()


def test_stored_descriptors_are_small_and_close(tmp_path):
    values = np.maximum(np.random.default_rng(0).normal(-12, 10, (2000, 512)), 0).astype(np.float32)
    with write_descriptors(tmp_path / "a.h5") as file:
        file.add(0, as_bytes(values[:0]))
        file.add(3, as_bytes(values))
    index = pd.DataFrame({"core": [0, 3], "start": 0, "stop": [0, 2000], "file": str(tmp_path / "a.h5")})
    assert np.linalg.norm(Descriptors(index)[0:2000] - values) < 0.02 * np.linalg.norm(values)
    assert (tmp_path / "a.h5").stat().st_size < values.nbytes / 12


def test_classes_and_the_weight_of_those_censored_early():
    rng = np.random.default_rng(0)
    time, event = np.ceil(rng.exponential(60, 200)), rng.random(200) < 0.6
    high, weight = horizon_classes(time, event, 50)
    np.testing.assert_array_equal(high, event & (time < 50))
    curve, early = KaplanMeierFitter().fit(time, event), ~event & (time < 50)
    np.testing.assert_allclose(weight[early], curve.predict(49.9) / curve.predict(time[early]))
    assert (weight[~early] == 1).all()


@pytest.mark.parametrize("horizon", [2, 98, 500])
def test_an_unusable_horizon_suggests_another(horizon):
    with pytest.raises(InputError, match="`horizon` to about 5"):
        horizon_classes(np.arange(1.0, 101), np.ones(100, bool), horizon)


def test_drs_learns_a_planted_texture_and_is_rebuilt_from_its_state():
    rng = np.random.default_rng(0)
    risk, ids = rng.normal(size=150), np.array([f"{n:03d}" for n in range(150)])
    planted = rng.random((150, 60, 1)) < 1 / (1 + np.exp(-2 * risk[:, None, None]))
    features = (rng.normal(size=(150, 60, 12)) + 0.6 * planted).reshape(-1, 12).astype(np.float32)
    cores = pd.DataFrame({"patient": ids, "start": np.arange(150) * 60, "stop": np.arange(1, 151) * 60})
    cores.loc[[0, 149], "stop"] -= 60
    patients = Patients(ids, rng.exponential(np.exp(-1.5 * risk)), np.ones(150, bool), bags=Bags(features, cores))
    sizes = DrsSettings(1, 0, descriptor_width=4, components=4, samples=3000, vector_width=8)
    model = drs.fit(patients.subset(np.arange(150) < 100), FitSettings(0, horizon=1, drs=sizes))
    margins = model.risk(patients)
    assert c_index(patients.time[100:], patients.event[100:], margins[100:]) > 0.68
    assert 0.3 < (margins > model.cutoff).mean() < 0.7 and margins[0] == margins[149] == 0
    np.testing.assert_allclose(drs.load(model.state()).risk(patients), margins)
