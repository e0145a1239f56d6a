"""The mathematics of the models, against independent implementations."""

import numpy as np
import pandas as pd
import pytest
import torch
from lifelines import CoxPHFitter
from lifelines.datasets import load_lung
from statsmodels.duration.hazard_regression import PHReg

from simulated_bags import outcomes, simulate
from tmasurv.models.cph import cox_coefficients
from tmasurv.stats.concordance import c_index
from tmasurv.training import trainer
from tmasurv.training.examples import patient_bags
from tmasurv.training.loss import cox_loss
from tmasurv.training.networks import AttentionNetwork, Network, Start, initialise
from tmasurv.training.recipes import PRESETS
from tmasurv.training.ridge_cox import ridge_path


def tied_cohort():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(60, 3))
    time, event = outcomes(x[:, 0], rng)
    return x, np.ceil(time / 12), event


def test_loss_and_gradient_match_statsmodels_with_ties_in_any_order():
    x, time, event = tied_cohort()
    coef, reference = np.array([0.8, -0.3, 0.1]), PHReg(time, x, event, ties="breslow")
    for order in (np.arange(60), np.random.default_rng(1).permutation(60)):
        weights = torch.tensor(coef, requires_grad=True)
        loss = cox_loss(torch.tensor(x[order]) @ weights, torch.tensor(time[order]), torch.tensor(event[order]))
        loss.backward()
        assert loss.item() == pytest.approx(-reference.loglike(coef) / event.sum())
        assert weights.grad.numpy() == pytest.approx(-reference.score(coef) / event.sum())


def test_loss_without_events_is_zero_and_teaches_nothing():
    risk = torch.tensor([1.0, -2.0, 900.0], requires_grad=True)
    loss = cox_loss(risk, torch.arange(3.0), torch.zeros(3))
    loss.backward()
    assert loss == 0 and not risk.grad.any()


def test_loss_refuses_wrong_shapes_and_risks_that_are_not_finite():
    time, event = torch.arange(3.0), torch.ones(3)
    for risk, flags in ((torch.zeros(3, 1), event), (torch.zeros(3), event[:, None])):
        with pytest.raises(AssertionError):
            cox_loss(risk, time, flags)
    with pytest.raises(FloatingPointError):
        cox_loss(torch.tensor([0, torch.nan, 1]), time, event)


def test_cox_on_the_lung_data_gives_the_coefficients_of_r():
    lung = load_lung()
    x, event = lung[["age", "sex"]].to_numpy(float), (lung["status"] == lung["status"].max()).to_numpy()
    coef = cox_coefficients(x, lung["time"].to_numpy(), event, penalty=0)
    assert coef == pytest.approx([0.01705, -0.5132], rel=5e-4)
    assert c_index(lung["time"], event, x @ coef) == pytest.approx(0.6029, abs=5e-5)


def test_ridge_path_and_cph_agree_with_lifelines_on_what_a_penalty_means():
    x, time, event = tied_cohort()
    x = x / x.std(axis=0, ddof=1)
    table = pd.DataFrame(x, columns=["a", "b", "c"]).assign(time=time, event=event)
    expected = CoxPHFitter(penalizer=5 / 60).fit(table, "time", "event").params_.to_numpy()
    assert list(ridge_path(x, time, event, np.array([50, 5])))[-1] == pytest.approx(expected, abs=1e-3)
    x = x * [0.2, 1, 3]
    assert cox_coefficients(x, time, event, 5) == pytest.approx(next(ridge_path(x, time, event, [5])), abs=1e-3)


def test_attention_network_follows_the_papers_equations_whatever_else_is_in_the_batch():
    rng = np.random.default_rng(0)
    network, rows = AttentionNetwork(7), rng.normal(size=(9, 7))
    initialise(network, rng)
    w, pred, v, u, z = (layer.weight.detach().numpy() for layer in network.children())
    assert [a.shape for a in (w, v, u, z, pred)] == [(512, 7), (256, 512), (256, 512), (1, 256), (1, 512)]

    def risk(bag):
        h = np.maximum(bag @ w.T, 0)
        a = np.exp(z @ (np.tanh(v @ h.T) / (1 + np.exp(-u @ h.T))))
        return (pred @ (a / a.sum() @ h).T).item()

    expected = [risk(bag) for bag in np.split(rows, [1, 6])]
    assert network(*trainer.as_tensors(network, rows, np.array([1, 5, 3]))).detach().numpy() == pytest.approx(
        expected, abs=1e-5
    )


@pytest.mark.parametrize("sharpness", [0, 2, np.inf])
def test_a_network_starts_as_the_linear_model_with_sharpened_attention(sharpness):
    rng = np.random.default_rng(0)
    rows, mean, weights = rng.normal(size=(8, 5)), rng.normal(size=5), rng.normal(size=5)
    network = (Network if sharpness == np.inf else AttentionNetwork)(5)
    initialise(network, rng)
    network.start_at(Start(mean, rng.uniform(1, 3, 5), weights, 1.5, sharpness))
    score = (rows - mean) @ weights
    expected = (
        score.max() if sharpness == np.inf else np.average(score, weights=np.exp(2 * sharpness * np.tanh(score / 3)))
    )
    assert network(*trainer.as_tensors(network, rows, np.array([8]))).item() == pytest.approx(expected, abs=1e-4)


def test_a_step_is_adams_on_the_cox_loss_with_the_l1_term():
    patients, _ = simulate(20)
    recipe, examples = PRESETS["published"], patient_bags(patients)
    member, plain = (trainer.start_members(Network, examples, patients, recipe, 0, "cpu")[0] for _ in range(2))
    weights, bags = list(plain.network.parameters()), plain.fitted_bags
    optimiser = torch.optim.Adam(weights, 1e-4, weight_decay=1e-5)
    for _ in range(3):
        member.train_epoch()
        optimiser.zero_grad()
        risks = plain.network(*trainer.as_tensors(plain.network, *examples.sample(bags, None, plain.rng)))
        loss = cox_loss(risks, plain.time[bags], plain.event[bags])
        (loss + 1e-5 * sum(weight.abs().sum() for weight in weights)).backward()
        optimiser.step()
    assert torch.allclose(member.network.projection.weight, plain.network.projection.weight, atol=2e-6)
