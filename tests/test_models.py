"""What every model must do, through its spec."""

import subprocess
import sys
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import torch
from safetensors.numpy import load, save

from simulated_bags import as_bags, outcomes, simulate
from tmasurv.cohort.risks import read_risks
from tmasurv.errors import InputError
from tmasurv.inputs.splits import Split
from tmasurv.jobs.models import TrainingJob
from tmasurv.settings import DrsSettings, FitSettings
from tmasurv.stats.concordance import c_index
from tmasurv.training import recipes, registry
from tmasurv.training.covariates import learn_coding
from tmasurv.training.examples import patient_bags
from tmasurv.training.folds import inner_folds, median_cutoff
from tmasurv.training.interface import Patients
from tmasurv.training.splits import train_splits

SETTINGS = FitSettings(
    0, horizon=40, drs=DrsSettings(1, 0, descriptor_width=4, components=2, samples=1000, vector_width=4)
)
DEFAULT = registry.default_models(True, True)
IMAGE = registry.default_models(True, False)
CLINICAL = registry.default_models(False, True)


def fit(name, patients, **settings):
    return registry.spec(name).fit(patients, replace(SETTINGS, **settings))


def concordance(fitted, patients):
    return c_index(patients.time, patients.event, fitted.risk(patients))


def halves(patients, count):
    first = np.arange(len(patients)) < count
    return patients.subset(first), patients.subset(~first)


@cache
def learnt(name):
    patients, planted = simulate(420)
    train, test = halves(replace(patients, image_risk=planted.mean(axis=1)), 120)
    return fit(name, train), train, test, planted[120:]


def stored_risks(name, patients, folds, folder, split="fold_1"):
    """As the workflow's jobs make them."""
    cohort = pd.DataFrame({"time": patients.time, "event": patients.event, "fold": folds}, patients.ids)
    for model in ["ridge", name] if name == "combined" else [name]:
        job = TrainingJob("os", model, [Split(split, 1, "1")], SETTINGS)
        image_risks = [folder / "ridge.csv"] if model == "combined" else []
        train_splits(cohort, patients.covariates, patients.bags, job, image_risks, [folder / f"{model}.csv"], [])
    return read_risks(folder / f"{name}.csv")


def with_other_tissue_and_covariates(patients, changed):
    features, covariates = patients.bags.features.copy(), patients.covariates.copy()
    for start, stop in patients.spans()[changed]:
        features[start:stop] = 9 - 3 * features[start:stop]
    covariates.loc[changed, "age"] += 40
    covariates.loc[changed, "stage"] = "IV"
    return replace(patients, covariates=covariates, bags=replace(patients.bags, features=features))


@pytest.mark.parametrize("name", [model.name for model in registry.all_specs()])
def test_nothing_of_the_test_fold_is_learnt(name, tmp_path):
    """Every test patient gets another outcome, and half of them get other features and covariates too."""
    patients, _ = simulate(45)
    folds = np.array(["1", "2", "3"] * 15)
    test = folds == "1"
    altered = test & (np.arange(45) % 2 == 0)
    changed = replace(patients, time=np.where(test, patients.time[::-1], patients.time), event=patients.event ^ test)
    changed = with_other_tissue_and_covariates(changed, altered)
    before, after = (stored_risks(name, cohort, folds, tmp_path) for cohort in (patients, changed))
    pd.testing.assert_frame_equal(before[~altered], after[~altered], check_exact=True)
    assert (before["risk"] != after["risk"])[altered].mean() > 0.5
    assert before["test"].tolist() == before["inner_risk"].isna().tolist() == test.tolist()


def test_an_unknown_model_is_refused():
    with pytest.raises(InputError, match="no model `amil_2`"):
        registry.spec("amil_2")


def test_a_state_is_never_loaded_into_another_architecture():
    with pytest.raises(KeyError, match="attention"):
        registry.load("amil", learnt("max_mil")[0].state())


def test_the_split_all_has_no_test_patient(tmp_path):
    risks = stored_risks("combined", simulate(30)[0], np.repeat("1", 30), tmp_path, registry.ALL)
    assert not risks["test"].any() and risks["inner_risk"].notna().all()


@pytest.mark.parametrize("name", DEFAULT)
def test_planted_signal_is_learnt_and_new_patients_split_evenly(name):
    fitted, train, test, _ = learnt(name)
    risk = fitted.risk(test)
    assert concordance(fitted, test) > (0.75 if name == "combined" else 0.6)
    assert c_index(train.time, train.event, fitted.inner_risk) > 0.57
    assert np.mean(risk > fitted.cutoff) == pytest.approx(0.5, abs=0.13)
    assert abs(fitted.inner_risk.mean() - risk.mean()) < 0.35 * risk.std()
    assert fitted.inner_risk.std() == pytest.approx(risk.std(), rel=0.35)
    assert fitted.risk(halves(test, 1)[0]) == pytest.approx(risk[:1])


@pytest.mark.parametrize("name", IMAGE)
def test_saved_model_gives_the_same_risks_and_explains_them(name):
    fitted, _, test, planted = learnt(name)
    loaded, (few, _) = registry.load(name, load(save(fitted.state()))), halves(test, 40)
    assert np.array_equal(loaded.risk(few), fitted.risk(few)) and loaded.cutoff == fitted.cutoff
    spans = few.bags.cores[["start", "stop"]].to_numpy() if name == "amil_cores" else few.spans()
    attention, share = np.stack([loaded.patch_scores(few.bags.features[a:b]) for a, b in spans], axis=1)
    assert attention.sum(axis=1) == pytest.approx(1, abs=1e-5)
    assert share.sum(axis=1).reshape(40, -1).mean(axis=1) == pytest.approx(fitted.risk(few), abs=1e-5)
    assert share.ravel()[planted[:40].ravel()].mean() > share.ravel()[~planted[:40].ravel()].mean()


def test_attention_finds_the_few_patches_that_matter():
    rng = np.random.default_rng(0)
    risk = rng.normal(size=350)
    features = rng.normal(size=(350, 12, 16))
    features[:, 0, :4] += 4  # marks the patch whose next features are prognostic
    features[:, 0, 4:8] += risk[:, None]
    ids, bags = as_bags(features.astype(np.float32))
    train, test = halves(Patients(ids, *outcomes(1.5 * risk, rng), bags=bags), 200)
    assert concordance(fit("amil", train), test) > concordance(fit("ridge", train), test) + 0.05


def test_deepsurv_learns_what_a_line_cannot():
    rng = np.random.default_rng(0)
    age = rng.normal(size=700)
    patients = Patients(np.arange(700), *outcomes(2 * np.abs(age) - 1.5, rng), pd.DataFrame({"age": age}))
    train, test = halves(patients, 400)
    assert concordance(fit("deepsurv", train), test) > 0.68


def test_published_preset_trains_from_random_weights(monkeypatch):
    monkeypatch.setitem(recipes.PRESETS, "published", replace(recipes.PRESETS["published"], max_epochs=6))
    _, train, test, _ = learnt("ridge")
    assert concordance(fit("max_mil", train, preset="published"), test) > 0.58


@pytest.mark.parametrize("name", IMAGE)
@pytest.mark.parametrize("spread", [0, 1])
def test_bags_of_one_vector_with_dead_or_only_dead_features(name, spread):
    patients, _ = simulate(30, patches=1, width=40, cores=1)
    patients.bags.features[:, :5] = 7
    patients.bags.features[:, 5:] *= spread
    fitted = fit(name, patients)
    assert np.isfinite(fitted.risk(patients)).all() and np.isfinite(fitted.inner_risk).all()
    assert (np.ptp(fitted.risk(patients)) > 0) == bool(spread)


def test_threads_do_not_change_the_numbers_and_the_seed_does():
    patients, _ = simulate(40)
    risks = []
    for threads, seed in ((1, 0), (2, 0), (1, 1)):
        torch.set_num_threads(threads)
        risks.append(fit("max_mil", patients, seed=seed).risk(patients).tolist())
    assert risks[0] == risks[1] != risks[2]


@pytest.mark.parametrize("name", DEFAULT)
def test_too_few_events_is_a_clear_message(name, tmp_path):
    patients = replace(simulate(20)[0], event=np.arange(20) < 6)
    with pytest.raises(InputError, match=r"Endpoint os.*fold_1: Too few events.*3 among 10"):
        stored_risks(name, patients, np.array(["1", "2"] * 10), tmp_path)


@pytest.mark.parametrize("name", [*CLINICAL, "combined"])
@pytest.mark.parametrize("columns", [["constant", "empty", "names"], ["age", "twin", "separates", "rare", "once"]])
def test_awkward_covariates_break_no_fit(name, columns):
    patients, _ = simulate(50)
    age = patients.covariates["age"].mask(np.arange(50) % 4 == 0)
    covariates = pd.DataFrame({"age": age, "twin": 2 * age, "constant": 0.1, "empty": np.nan, "names": patients.ids})
    covariates["separates"] = np.where(patients.event, "dead", "alive").astype(object)
    covariates["rare"] = ["x", None] + ["a", "b"] * 19 + ["unseen"] * 10
    covariates["once"] = np.eye(50)[3]
    train, test = halves(replace(patients, covariates=covariates[columns], image_risk=np.zeros(50)), 40)
    fitted = fit(name, train)
    assert np.abs(fitted.risk(test)).max() < 10 and np.isfinite([fitted.cutoff, *fitted.inner_risk]).all()


def test_imputation_comes_from_the_training_patients():
    coding = learn_coding(pd.DataFrame({"age": [1, 2, 3, 4, 50, 60, np.nan], "sex": [*"fffmmm", "x"]}))
    coded = coding.apply(pd.DataFrame({"age": [np.nan, 3.5, 1000], "sex": ["x", None, "new"]}))
    assert coded[0].tolist() == coded[1].tolist() and not coded[:, 1:].any()


def test_combined_leaves_out_an_image_risk_that_points_the_wrong_way():
    cph, train, test, _ = learnt("cph")
    assert fit("combined", replace(train, image_risk=-train.image_risk)).risk(test) == pytest.approx(cph.risk(test))


@pytest.mark.parametrize(("counts", "high"), [((4, 6), 6), ((6, 4), 4), ((4, 4, 2), 6), ((1,) * 10, 5), ((10,), 0)])
def test_cutoff_splits_tied_risks_as_evenly_as_they_allow(counts, high):
    risk = np.repeat(np.arange(len(counts), dtype=float), counts)
    assert np.sum(risk > median_cutoff(risk)) == high


def test_every_inner_fold_has_an_event():
    event = np.arange(43) % 9 == 0
    assert sorted(inner_folds(np.arange(43.0), event, 3)[event]) == [0, 1, 2, 3, 4]


def test_patches_are_drawn_from_the_whole_bag_and_no_other(tmp_path):
    np.save(tmp_path / "features.npy", np.arange(30.0)[:, None])
    ids, bags = as_bags(np.zeros((3, 10, 1)))
    bags = replace(bags, features=np.load(tmp_path / "features.npy", mmap_mode="r"))
    examples, rng = patient_bags(Patients(ids, np.ones(3), np.ones(3), bags=bags)), np.random.default_rng(0)
    draws = np.hstack([examples.sample(np.array([2, 0]), 3, rng)[0] for _ in range(50)])
    assert set(draws[:3].ravel()) == set(range(20, 30)) and set(draws[3:].ravel()) == set(range(10))


def test_training_a_network_imports_nothing_slow():
    code = (
        "import sys; from simulated_bags import simulate; from tmasurv.training import registry, splits\n"
        "from tmasurv.settings import FitSettings; registry.spec('amil').fit(simulate(20)[0], FitSettings(0))\n"
        "print(*sorted({'lifelines', 'sklearn', 'scipy'} & set(sys.modules)), end='')"
    )
    path = f"{Path(__file__).parent}:{Path(registry.__file__).parents[2]}"
    done = subprocess.run([sys.executable, "-c", code], env={"PYTHONPATH": path}, capture_output=True, check=True)
    assert done.stdout == b""
