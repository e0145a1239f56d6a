"""The tables of an evaluation, from stored risks."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from lifelines import CoxPHFitter, KaplanMeierFitter
from lifelines.statistics import logrank_test
from safetensors.numpy import save_file
from scipy.stats import chi2
from sksurv.metrics import concordance_index_censored, concordance_index_ipcw, cumulative_dynamic_auc
from sksurv.util import Surv

from simulated_study import patients, settings, stored_risks, study
from tmasurv.cohort.risks import write_risks
from tmasurv.cohort.stored import write_cohort, write_covariates
from tmasurv.errors import InputError
from tmasurv.inputs.splits import Split
from tmasurv.jobs.results import EvaluationJob, ModelRun
from tmasurv.stats.columns import analysis_columns
from tmasurv.stats.concordance import concordance_within
from tmasurv.stats.curves import fit_curves
from tmasurv.stats.evaluation import evaluate
from tmasurv.stats.kaplan_meier import time_ticks
from tmasurv.stats.readers import majority_vote
from tmasurv.stats.stored import read_study
from tmasurv.stats.study import Run
from tmasurv.stats.variables import check_analysis, variable

RUNS = [("amil", "resnet50"), ("cph", "clinical")]
ANALYSIS = {
    "variables": {"age": {"bands": [55, 65], "reference": ">= 65"}, "stage": {"merge": {"late": ["ii", "III"]}}},
    "multivariable": ["stage", "sex"],
    "readers": {"columns": ["A", "B", "C"], "morphology": ["stage"]},
}


def with_risks(base, change):
    return replace(base, runs=[replace(run, risks=change(run.risks.copy())) for run in base.runs])


def first_model(base, tables):
    predictions = tables["predictions"].query("model == 'amil'").set_index("patient")
    return predictions.join(base.cohort).join(base.characteristics).assign(high=lambda t: t["risk_group"] == "high")


@pytest.fixture(scope="module")
def crossed():
    base = study(runs=RUNS, analysis=ANALYSIS)
    return base, evaluate(base)


@pytest.fixture(scope="module")
def held_out():
    base = study(360, analysis=ANALYSIS, folds=3, holdout=True)
    return base, evaluate(base)


def test_summary_has_the_mean_of_folds_and_a_logrank_with_doubled_variance(crossed):
    table, row = first_model(*crossed), crossed[1]["summary"].iloc[0]
    folds = [concordance_index_censored(t["event"] == 1, t["time"], t["risk"])[0] for _, t in table.groupby("fold")]
    assert [row["c_index"], row["c_index_sd"], row["c_index_median"]] == pytest.approx(
        [np.mean(folds), np.std(folds, ddof=1), np.median(folds)]
    )
    high, low = table[table["high"]], table[~table["high"]]
    textbook = logrank_test(high["time"], low["time"], high["event"], low["event"])
    assert row["logrank_p_naive"] == pytest.approx(textbook.p_value, rel=1e-6, abs=0)
    assert row["logrank_p"] == pytest.approx(chi2.sf(textbook.test_statistic / 2, 1), rel=1e-6, abs=0)
    assert (row["patients"], row["events"], row["adds_to_covariates"]) == (150, table["event"].sum(), True)


def test_a_clinical_model_gets_no_adjusted_test_and_no_clinical_tables(crossed):
    row = crossed[1]["summary"].iloc[1]
    assert np.isnan(row["adjusted_p"]) and "made from the covariates" in row["note"]
    assert set(crossed[1]["table2"]["model"]) == {"amil"}
    assert set(evaluate(study(runs=RUNS[1:]))["table2"]["model"]) == {"cph"}


def test_nothing_depends_on_the_folds_offsets_and_scales_or_on_row_order(crossed):
    def move(risks):
        fold = risks["fold"].astype(int)
        risks[["risk", "inner_risk"]] = risks[["risk", "inner_risk"]].mul(3.0**fold, axis=0).add(10 * fold, axis=0)
        return risks.sample(frac=1, random_state=0)

    base, tables = crossed
    moved = evaluate(
        replace(with_risks(base, move), cohort=base.cohort[::-1], characteristics=base.characteristics[::-1])
    )
    for name, table in tables.items():
        pd.testing.assert_frame_equal(
            *(t.drop(columns="risk", errors="ignore") for t in (table, moved[name])), obj=name
        )


def test_repeating_the_same_folds_makes_nothing_more_certain(crossed):
    base, tables = crossed
    repeated = evaluate(with_risks(base, lambda risks: pd.concat([risks.assign(repeat=r) for r in (1, 2, 3)])))
    assert len(repeated["predictions"]) == 3 * len(tables["predictions"])
    for name in ("summary", "differences", "batches", "accuracy", "table2", "subgroups", "readers_survival"):
        pd.testing.assert_frame_equal(
            *(t[name].drop(columns="c_index_sd", errors="ignore") for t in (tables, repeated))
        )


def test_folds_that_are_sites_are_not_compared_with_each_other():
    base = study(400, folds=2)
    site = base.runs[0].risks.query("test").set_index("patient")["fold"] == "1"
    cohort = base.cohort.assign(time=base.cohort["time"] / (1 + 5 * site))
    rng = np.random.default_rng(0)
    by_site = with_risks(
        replace(base, cohort=cohort),
        lambda risks: risks.assign(
            risk_group=np.where(rng.random(800) < 0.2 + 0.6 * risks["patient"].map(site), "high", "low")
        ),
    )
    row = evaluate(replace(by_site, random_folds=False))["summary"].iloc[0]
    assert row["logrank_p_naive"] < 1e-6 and row["logrank_p"] > 0.05


def test_a_reversed_model_is_reported_as_it_is_and_not_as_a_success(crossed):
    def reverse(risks):
        return risks.assign(risk=-risks["risk"], risk_group=risks["risk_group"].map({"high": "low", "low": "high"}))

    tables = evaluate(with_risks(crossed[0], reverse))
    row = tables["summary"].iloc[0]
    assert row["c_index"] == pytest.approx(1 - crossed[1]["summary"]["c_index"][0])
    assert (row["direction"], row["adjusted_direction"], row["adds_to_covariates"]) == ("reversed", "reversed", False)
    assert all(
        "Reversed" in note for note in (row["note"], tables["table2"]["note"][1], tables["subgroups"]["note"][0])
    )


def test_a_hold_out_uses_the_ordinary_tests(held_out):
    table, row = first_model(*held_out), held_out[1]["summary"].iloc[0]
    assert (row["patients"], row["validation"], row["logrank_p"]) == (120, "hold-out", row["logrank_p_naive"])
    known = pd.get_dummies(table[["time", "event", "risk", "age", "stage", "sex"]].dropna(), drop_first=True)
    assert row["adjusted_patients"] == len(known)
    assert row["adjusted_p"] == pytest.approx(
        CoxPHFitter().fit(known, "time", "event").summary["p"]["risk"], rel=0.01, abs=0
    )
    assert held_out[1]["table1_splits"].loc[0, ["training set", "test set"]].tolist() == ["240", "120"]


def test_table_2_against_lifelines(held_out):
    table, found = first_model(*held_out), held_out[1]["table2"].set_index(["analysis", "level"])
    table = table.assign(late=table["stage"] != "I", male=table["sex"] == "male")
    table = table.assign(**{"< 55": table["age"] < 55, "55 to < 65": table["age"].between(55, 64)})
    for analysis, rows, terms in (
        ("univariable", table, ["< 55", "55 to < 65"]),
        ("univariable", table, ["high"]),
        ("multivariable", table.dropna(subset="sex"), ["high", "late", "male"]),
    ):
        expected = CoxPHFitter().fit(rows[["time", "event", *terms]], "time", "event").summary
        expected = expected[["exp(coef)", "exp(coef) lower 95%", "exp(coef) upper 95%", "p"]].assign(n=len(rows))
        own = found.loc[[(analysis, term) for term in terms]]
        columns = ["hazard_ratio", "hazard_ratio_low", "hazard_ratio_high", "p", "patients"]
        assert own[columns].to_numpy() == pytest.approx(expected.to_numpy(), rel=0.01)
    assert found.loc[("univariable", ">= 65"), "reference"]
    assert "age" not in set(found.loc["multivariable", "variable"])


def test_table_2_marks_a_level_without_events_and_hazards_that_cross():
    base = study(300)
    time, event = base.cohort["time"], base.cohort["event"] == 1
    table = base.characteristics.assign(
        stage=base.characteristics["stage"].mask(~event & (base.characteristics["age"] > 70), "IV"),
        sex=np.where((time < 10) | (time > 70), "female", "male"),
    )
    rows = evaluate(replace(base, characteristics=table))["table2"].set_index(["analysis", "level"])
    for analysis in ("univariable", "multivariable"):
        assert np.isnan(rows.loc[(analysis, "IV"), "hazard_ratio"])
        assert "not estimable" in rows.loc[(analysis, "IV"), "note"]
        assert rows.loc[(analysis, "III"), "hazard_ratio"] > 1
    assert "not seem proportional" in rows.loc[("univariable", "male"), "note"]


def test_measures_at_the_horizon_against_the_libraries(held_out):
    base, tables = held_out
    table, row = first_model(base, tables), tables["accuracy"].iloc[0]
    training = base.runs[0].risks.query("not test").join(base.cohort, on="patient")
    everyone, test, train = (Surv.from_arrays(t["event"] == 1, t["time"]) for t in (base.cohort, table, training))
    assert row["uno_c"] == pytest.approx(concordance_index_ipcw(everyone, test, table["risk"], tau=60)[0])
    assert row["auc"] == pytest.approx(cumulative_dynamic_auc(everyone, test, table["risk"], 60)[1])
    assert row["auc_training"] == pytest.approx(cumulative_dynamic_auc(everyone, train, training["risk"], 60)[1])
    assert row["group_c_index"] == pytest.approx(
        concordance_index_censored(test["event"], test["time"], table["high"] * 1.0)[0]
    )
    assert row["integrated_brier"] < row["integrated_brier_null"] < 0.25
    high = table[table["high"]]
    found = tables["horizon"].set_index("risk_group").loc["high"]
    assert found["survival"] == pytest.approx(KaplanMeierFitter().fit(high["time"], high["event"]).predict(60))
    assert found["survival_low"] < found["survival"] < found["survival_high"]


def test_predicted_survival_is_calibrated_and_comes_from_inner_risks():
    base = study(1000, folds=2)
    groups = evaluate(base)["calibration"]
    assert groups["predicted"].to_numpy() == pytest.approx(groups["survival"].to_numpy(), abs=0.08)
    assert np.ptp(groups["predicted"]) > 0.4
    noise = np.random.default_rng(1).normal(size=2000)
    assert (
        np.ptp(evaluate(with_risks(base, lambda risks: risks.assign(inner_risk=noise)))["calibration"]["predicted"])
        < 0.1
    )


def test_a_horizon_beyond_follow_up_gives_reasons_and_an_earlier_tau():
    base = study(horizon=500)
    last = base.cohort["time"].max()
    # The last patients die and are censored at one time, where the censoring curve reaches zero.
    base.cohort.loc[["0000", "0001"], ["time", "event"]] = [[last + 1, 1], [last + 1, 0]]
    tables = evaluate(base)
    row = tables["accuracy"].iloc[0]
    assert np.isnan(row["auc"]) and tables["horizon"]["survival"].isna().all()
    assert all("horizon of 500 months" in note for note in (row["note"], *tables["horizon"]["note"]))
    assert row["tau"] < last and row["uno_c"] > 0.6 and row["integrated_brier"] > 0


def test_an_external_cohort_is_read_from_files_and_uses_the_saved_curves(tmp_path):
    earlier, _, earlier_risk = patients(seed=5)
    cohort, table, risk = patients()
    files = [tmp_path / name for name in ("cohort.csv", "characteristics.csv", "risks.csv", "model.safetensors")]
    write_cohort(cohort.assign(fold="test"), files[0])
    write_covariates(table, files[1])
    write_risks(files[2], risk.index, np.ones(150, bool), risk.to_numpy(), np.array([]), 0.0)
    save_file(fit_curves(earlier["time"], earlier["event"], earlier_risk), files[3])
    run = ModelRun("amil", "resnet50", "all", "resnet50", uses_covariates=False)
    job = EvaluationJob([run], [Split("external", 1, "test")], False, 60, "months", [], settings("analysis"))
    tables = evaluate(read_study(files[0], files[1], [files[2]], [files[3]], job))
    summary, accuracy = tables["summary"].iloc[0], tables["accuracy"].iloc[0]
    assert (summary["validation"], summary["patients"]) == ("external", 150)
    assert summary["logrank_p"] == summary["logrank_p_naive"]
    assert accuracy["integrated_brier"] < accuracy["integrated_brier_null"] and np.isnan(accuracy["auc_training"])


def test_an_endpoint_may_lack_patients_of_the_one_that_trained():
    base = study()
    assert evaluate(replace(base, cohort=base.cohort.iloc[20:]))["summary"]["patients"].tolist() == [130]


def test_a_model_that_sees_only_the_block_is_flagged(crossed):
    base = study(300)
    level = base.cohort["block"].map({"A": 0, "B": 1, "C": 2})
    risk = level + np.random.default_rng(3).normal(0, 0.2, 300)
    cohort = base.cohort.assign(time=base.cohort["time"] / 3.0**level)
    tables = evaluate(replace(base, cohort=cohort, runs=[Run("amil", "resnet50", stored_risks(risk))]))
    row = tables["batches"].iloc[0]
    assert row["flagged"] and row["c_index"] > 0.65 and row["c_within_low"] < 0.5 < row["c_within_high"]
    assert "same TMA block" in tables["summary"]["note"][0]
    assert not crossed[1]["batches"]["flagged"].any()


def test_numbers_at_risk_count_those_whose_time_is_the_tick():
    base = study(30)
    tables = evaluate(replace(base, cohort=base.cohort.assign(time=np.repeat([0.0, 12, 24], 10), event=1)))
    counts = tables["at_risk"].query("figure == 'main'").groupby("time")["at_risk"].sum()
    assert counts[[0, 12, 24]].tolist() == [30, 20, 10]
    assert time_ticks(4000, "days").iloc[1].tolist() == [730.5, 2, "years"]


def test_votes_and_subgroups(crossed):
    scores = pd.DataFrame([["high"] * 3 + ["low"], ["high", "low"] * 2, ["low"] * 3 + [None], ["low"] * 4])
    assert majority_vote(scores)["vote"].tolist() == ["high", "not evaluable", "not evaluable", "low"]
    table, tables = first_model(*crossed), crossed[1]
    scored = table[(table[["A", "B", "C"]] != "not evaluable").all(axis=1)]
    scored = scored.assign(vote=(scored[["A", "B", "C"]] == "high").sum(axis=1) >= 2)
    rows = tables["readers_survival"].set_index(["analysis", "term"])
    assert set(rows["patients"]) == {len(scored)}
    expected = CoxPHFitter().fit(scored[["time", "event", "vote", "high"]], "time", "event").hazard_ratios_
    assert rows.loc["together", "hazard_ratio"].to_numpy() == pytest.approx(expected.to_numpy(), rel=1e-3)
    sizes = tables["subgroups"].set_index("level")["patients"]
    assert (sizes["late"], sizes["male"]) == ((table["stage"] != "I").sum(), (table["sex"] == "male").sum())


def test_a_constant_risk_has_one_curve_and_no_tests():
    tables = evaluate(with_risks(study(), lambda risks: risks.assign(risk=1.0, inner_risk=1.0, risk_group="low")))
    row = tables["summary"].iloc[0]
    assert row["c_index"] == 0.5 and row[["c_index_low", "logrank_p", "adjusted_p"]].isna().all()
    assert "all patients are in one" in row["note"]
    assert set(tables["kaplan_meier"]["risk_group"]) == {"low"}


@pytest.mark.parametrize("seed", range(12))
def test_tiny_cohorts_give_a_reason_for_each_missing_result(seed):
    rng = np.random.default_rng(seed)
    size = int(rng.integers(6, 30))
    analysis = {"readers": ANALYSIS["readers"], "batches": ["sex"], "subgroups": ["age", "stage"]}
    base = study(size, RUNS, analysis=analysis, seed=seed, folds=int(rng.integers(2, 6)), holdout=seed % 3 == 0)
    base.cohort["event"] *= rng.random(size) < rng.choice([0, 0.2, 1])
    base.cohort["time"] //= rng.choice([1, 40, 1000])
    base.characteristics.loc[rng.random(size) < rng.choice([0, 0.5, 1]), ["sex", "A"]] = None
    tables = evaluate(base)
    tables["table2"] = tables["table2"].query("not reference")
    for name, columns in {
        "summary": ["c_index", "c_index_low", "logrank_p", "hazard_ratio", "adjusted_p"],
        "accuracy": ["uno_c", "auc", "integrated_brier"],
        "differences": ["p"],
        "batches": ["gap_p"],
        "horizon": ["survival_low"],
        "table2": ["hazard_ratio"],
        "subgroups": ["logrank_p"],
        "readers_survival": ["p", "c_index"],
    }.items():
        assert (tables[name]["note"][tables[name][columns].isna().any(axis=1)] != "").all(), name


def test_levels_are_found_however_they_are_spelt():
    table = pd.DataFrame({"grade": [1.0, 2, 3, 10, np.nan], "treated": ["Yes", "No", "No", "Yes", None]})
    variables = {
        "g": {"column": "grade", "merge": {"2 or 3": [2, "3"]}, "reference": 10},
        "treated": {"reference": True},
    }
    analysis = settings("analysis", variables=variables, subgroups=["g", "er"])
    assert variable(table, "g", analysis).cat.categories.tolist() == ["1", "2 or 3", "10"]
    assert variable(table, "treated", analysis).attrs == {"reference": "Yes"}
    assert analysis_columns(analysis) == ["grade", "treated", "er"]


def test_mistakes_in_the_settings_are_all_named():
    variables = {"stage": {"reference": "IV"}, "sex": {"bands": [1]}}
    analysis = settings("analysis", models=["drs"], variables=variables, readers={"columns": ["A"], "low": ["good"]})
    with pytest.raises(InputError) as raised:
        check_analysis(patients()[1], analysis, ["amil"])
    for words in ("'drs' is not run", "'IV'. Use one of: 'I', 'II', 'III'", "sex.bands", "score 'low' has no meaning"):
        assert words in str(raised.value)


def test_with_fold_groups_the_groups_are_the_strata_and_a_batch():
    base = study()
    fold = base.runs[0].risks.query("test").set_index("patient")["fold"]
    cohort = base.cohort.assign(group=fold + base.cohort["block"]).drop(columns="block")
    grouped = replace(base, cohort=cohort, random_folds=False)
    assert len(set(grouped.tested.strata(0))) == 15
    assert list(evaluate(grouped)["batches"]["batch"]) == ["fold group"]


def test_a_tiny_fold_hardly_moves_the_mean_c():
    fold, time = np.repeat([0, 1], [100, 3]), np.arange(103.0)
    assert 0.5 < concordance_within(time, np.ones(103, bool), -time * fold, fold).value < 0.56
