"""The statistics against independent implementations, with ties and without."""

import numpy as np
import pandas as pd
import pytest
from lifelines import CoxPHFitter, KaplanMeierFitter
from lifelines.datasets import load_lung
from lifelines.statistics import logrank_test
from lifelines.utils import concordance_index
from sksurv.linear_model import CoxPHSurvivalAnalysis
from sksurv.metrics import concordance_index_censored
from sksurv.util import Surv
from statsmodels.duration.hazard_regression import PHReg
from statsmodels.duration.survfunc import survdiff

from tmasurv.stats.concordance import c_index, concordance_within
from tmasurv.stats.cox import RiskSets, fit_cox
from tmasurv.stats.curves import fit_curves, survival_at
from tmasurv.stats.inference import logrank
from tmasurv.stats.kaplan_meier import kaplan_meier
from tmasurv.stats.proportional import proportional_hazards_test
from tmasurv.stats.readers import agreement
from tmasurv.stats.table1 import association


@pytest.fixture(params=["distinct", "tied"])
def data(request):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(400, 2)) * [1, 30]
    time = rng.exponential(10 * np.exp(-0.7 * x[:, 0]))
    if request.param == "tied":
        time, x = np.ceil(time / 2), x.round()
    return x, time, rng.random(400) < 0.75, rng.integers(3, size=400)


def test_lung_data_gives_the_figures_of_r():
    lung = load_lung()
    x, time, event = lung[["age", "sex"]].to_numpy(), lung["time"].to_numpy(), lung["status"].to_numpy() == 1
    fit = fit_cox(x, time, event)
    assert (round(fit.coef[0], 5), round(fit.coef[1], 4)) == (0.01705, -0.5132)
    assert round(c_index(time, event, x @ fit.coef), 4) == 0.6029
    test = logrank(time, event, x[:, 1] == 1)
    assert round((test.value / test.standard_error) ** 2, 3) == 10.327


def test_c_index(data):
    x, time, event, _ = data
    assert c_index(time, event, x[:, 0]) == pytest.approx(concordance_index(time, -x[:, 0], event))
    assert c_index(time, event, x[:, 0]) == pytest.approx(concordance_index_censored(event, time, x[:, 0])[0])


def test_c_index_has_one_sign_and_is_missing_without_pairs():
    time = np.arange(1.0, 9)
    assert (c_index(time, time > 0, -time), c_index(time, time > 0, time)) == (1, 0)
    assert np.isnan(c_index(time, time < 0, time))
    assert np.isnan(c_index([5, 5], [1, 1], [0, 1]))


def test_influences_give_the_jackknife_variance(data):
    x, time, event = (each[:120] for each in data[:3])
    left_out = [c_index(*(np.delete(each, i) for each in (time, event, x[:, 0]))) for i in range(120)]
    influence = concordance_within(time, event, x[:, 0], np.zeros(120, int)).influence
    assert influence @ influence == pytest.approx(119 * np.var(left_out), rel=0.05)


def test_logrank(data):
    x, time, event, strata = data
    high = x[:, 0] > 0
    plain, stratified = logrank(time, event, high), logrank(time, event, high, strata)
    expected = logrank_test(time[high], time[~high], event[high], event[~high])
    assert plain.value > 0
    assert ((plain.value / plain.standard_error) ** 2, plain.p) == pytest.approx(
        (expected.test_statistic, expected.p_value)
    )
    assert (stratified.value / stratified.standard_error) ** 2 == pytest.approx(
        survdiff(time, event, high, strata=strata)[0]
    )


@pytest.mark.parametrize("stratified", [False, True])
def test_cox(data, stratified):
    x, time, event, strata = data
    table = pd.DataFrame(x, columns=["a", "b"]).assign(time=time, event=event, stratum=strata * stratified)
    expected = CoxPHFitter().fit(table, "time", "event", strata="stratum")
    fit = fit_cox(x, time, event, strata if stratified else None)
    assert fit.estimable.all()
    assert fit.coef == pytest.approx(expected.params_.to_numpy(), rel=1e-3)
    assert fit.covariance == pytest.approx(expected.variance_matrix_.to_numpy(), rel=1e-3)
    assert fit.log_likelihood == pytest.approx(expected.log_likelihood_)


def test_ridge_penalty_has_the_scale_of_each_library(data):
    x, time, event, _ = data
    x = (x - x.mean(axis=0)) / x.std(axis=0, ddof=1)
    coef = fit_cox(x, time, event, alpha=0.1 * len(x)).coef
    table = pd.DataFrame(x, columns=["a", "b"]).assign(time=time, event=event)
    assert coef == pytest.approx(CoxPHFitter(penalizer=0.1).fit(table, "time", "event").params_.to_numpy(), abs=1e-4)
    other = CoxPHSurvivalAnalysis(alpha=0.1 * len(x), ties="efron").fit(x, Surv.from_arrays(event, time))
    assert coef == pytest.approx(other.coef_, abs=1e-5)


def test_cox_says_which_columns_cannot_be_estimated(data):
    x, time, event, strata = data
    no_events, constant = ~event & (strata == 0), np.ones(len(x))
    fit = fit_cox(np.column_stack([x, no_events, constant, 2 * x[:, 1]]), time, event)
    assert fit.estimable.tolist() == [True, False, False, False, False]
    assert np.isfinite(fit.coef).all()
    assert fit.coef[0] == pytest.approx(fit_cox(x[~no_events], time[~no_events], event[~no_events]).coef[0], rel=1e-4)
    assert not fit_cox(-time[:, None], time, event).estimable[0]


def test_proportional_hazards_is_the_score_test_of_a_time_dependent_term():
    rng = np.random.default_rng(1)
    x = rng.normal(size=(60, 2))
    time, event = rng.exponential(np.exp(-x[:, 0])), rng.random(60) < 0.8
    fit = fit_cox(x, time, event)
    # Each event's risk set as a stratum of its own, in which the second column also acts with the event's rank.
    sets = [
        (rank, i, np.flatnonzero(time >= time[i]))
        for rank, i in enumerate(sorted(np.flatnonzero(event), key=time.item))
    ]
    rows = np.concatenate([members for _, _, members in sets])
    rank = np.concatenate([np.full(len(members), rank) for rank, _, members in sets])
    status = np.concatenate([members == i for _, i, members in sets])
    model = PHReg(np.ones(len(rows)), np.column_stack([x[rows], x[rows, 1] * rank]), status, strata=rank)
    score, hessian = model.score(np.append(fit.coef, 0)), model.hessian(np.append(fit.coef, 0))
    found = proportional_hazards_test(x, RiskSets(time, event), fit, [np.array([1])])
    assert found[0] == pytest.approx(score @ np.linalg.solve(-hessian, score), rel=1e-4)


def test_kaplan_meier_and_its_band(data):
    _, time, event, _ = data
    curve, expected = kaplan_meier(time, event), KaplanMeierFitter().fit(time, event)
    assert curve["survival"] == pytest.approx(expected.survival_function_.iloc[:, 0].to_numpy())
    band = np.column_stack([curve["survival_low"], curve["survival_high"]])
    assert band[:-1] == pytest.approx(expected.confidence_interval_.to_numpy()[:-1])
    assert curve["censored"].sum() == (~event).sum()


def test_curves_are_those_of_a_cox_model_whatever_the_scale_of_the_risk(data):
    x, time, event, _ = data
    risk, times = x[:, 0], np.sort(time[event])[[50, 150, 250]]
    survival = survival_at(fit_curves(time, event, risk), risk[:5], times)
    model = PHReg(time, risk[:, None], event, ties="efron").fit()
    other = CoxPHSurvivalAnalysis(ties="efron").fit(risk[:, None], Surv.from_arrays(event, time))
    assert fit_curves(time, event, risk)["curve_slope"][0] == pytest.approx(model.params[0], rel=0.01)
    # scikit-survival's baseline is Breslow's even with Efron's ties, which is a little higher.
    expected = [curve(times) for curve in other.predict_survival_function(risk[:5, None])]
    assert survival == pytest.approx(np.array(expected), abs=0.002 if len(set(time)) == len(time) else 0.06)
    assert survival == pytest.approx(survival_at(fit_curves(time, event, 50 * risk + 9), 50 * risk[:5] + 9, times))


def test_curves_end_with_follow_up_and_never_turn_a_model_round(data):
    x, time, event, _ = data
    survival = survival_at(fit_curves(time, event, -x[:, 0]), [-1, 1], [0, np.median(time), time.max() + 1])
    assert survival[:, 0].tolist() == [1, 1]
    assert 0 < survival[0, 1] == survival[1, 1] < 1
    assert np.isnan(survival[:, 2]).all()


# Turkki et al. 2019, Table 1: low and high risk groups of the test set. The last count is of unknowns.
@pytest.mark.parametrize(
    ("low", "high", "p"),
    [
        pytest.param([150, 54, 15, 2, 16], [103, 45, 23, 5, 18], 0.057, id="nodes"),
        pytest.param([175, 62, 0], [158, 36, 0], 0.079, id="type"),
        pytest.param([21, 64, 49, 47, 56, 0], [9, 39, 45, 44, 57, 0], 0.140, id="age"),
        pytest.param([60, 155, 22], [56, 119, 19], 0.442, id="ER"),
        pytest.param([86, 132, 19], [91, 83, 20], 0.015, id="PR"),
        pytest.param([181, 32, 24], [140, 38, 16], 0.136, id="HER2"),
    ],
)
def test_table_1_gives_the_published_p_values(low, high, p):
    levels = [*"abcde"[: len(low) - 1], None]
    values = pd.Series([*np.repeat(levels, low), *np.repeat(levels, high)])
    assert round(association(values, np.repeat(["low", "high"], [sum(low), sum(high)]))["p"], 3) == p


def test_kappa_of_a_table_worked_by_hand():
    first, second = np.repeat([[0, 0], [0, 1], [1, 0], [1, 1]], [20, 5, 10, 15], axis=0).T == 1
    found = agreement(first, second)
    # In a 2 x 2 table the test of kappa is Pearson's, here with chi-square 25/3.
    assert (found["agreement"], found["kappa"], found["p"]) == pytest.approx((70, 0.4, 0.0038924), rel=1e-4)
