from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from tmasurv.cohort.build import build_cohort, build_variables
from tmasurv.cohort.exclusions import build_exclusions
from tmasurv.cohort.settings import for_cohort, for_exclusions, for_folds, for_variables
from tmasurv.cohort.stored import read_cohort, read_covariates, write_cohort, write_covariates
from tmasurv.errors import InputError
from tmasurv.inputs.bags import Bag
from tmasurv.inputs.clinical import horizon, read_clinical
from tmasurv.inputs.splits import fold_column, splits
from tmasurv.plan.check import check_tables
from user_tables import OS, clinical_config, write_text


def patients(count=60):
    rng, number = np.random.default_rng(0), np.arange(count)
    columns = {
        "id": [f"{i:03}" for i in number + 1],
        "months": rng.integers(0, 90, count),
        "status": np.where(number % 3, "alive", "dead"),
        "age": rng.integers(50, 60, count),
        "site": number // 5,
    }
    return pd.DataFrame(columns).astype(object)


def tissue(ids, block="b"):
    cores = pd.DataFrame({"patient": list(ids), "block": block, "slide": "s", "position": "A1"})
    return cores.assign(used=True, reason_code=None, reason_detail=None, core_id=cores["patient"])


def study(folder, table, top=None, **cohort):
    return clinical_config(folder, table.to_csv(index=False), top, **cohort)


def cohort_of(config, cores=None, endpoint="os", bags=()):
    cohort = config.cohort
    return build_cohort(endpoint, cores, for_cohort(cohort, endpoint), for_folds(cohort, config.splitting), bags)


def splits_of(config):
    return splits(config.cohort, config.splitting)


def reseeded(config):
    return replace(config, splitting=replace(config.splitting, seed=1))


def read(folder, text, endpoint=None, **cohort):
    config = clinical_config(folder, text.replace("|", "\n"), endpoints={"os": OS | (endpoint or {})}, **cohort)
    return read_clinical(config.cohort)


@pytest.mark.parametrize(
    ("cells", "endpoint", "expected"),
    [
        ("2|1|2.0", {"event_values": [2]}, [1, 0, 1]),
        ("1.0|0.0|", {"event_values": [0]}, [0, 1, np.nan]),
        ("DEAD|Alive|[Not Available]|Unknown", {}, [1, 0, np.nan, np.nan]),
        ("Yes|no", {"event_values": [True]}, [1, 0]),
        ("dead|alive|lost", {"censored_values": ["alive"], "unknown_values": ["lost"]}, [1, 0, np.nan]),
        ("dead|", {"censored_values": [""]}, [1, 0]),
    ],
)
def test_events(tmp_path, cells, endpoint, expected):
    rows = [f"{i},0,{cell}" for i, cell in enumerate(cells.split("|"))]
    clinical = read(
        tmp_path,
        "|".join(["id,OS (months),Vital status", *rows]),
        {"time": "OS (months)", "event": "vital status"} | endpoint,
    )
    np.testing.assert_array_equal(clinical.outcomes["os"], np.column_stack([[0] * len(rows), expected]))


@pytest.mark.parametrize(
    ("rows", "settings", "message"),
    [
        ("1,5,dead,1|2,5,alive,1|3,5,lost,1", {}, "'alive', 'lost' has no stated meaning"),
        ("1,5,died,1|2,5,alive,1", {}, "never holds 'dead'. Its values are 'alive', 'died'"),
        ("1,5,dead,1|2,5,,1", {}, "nobody is censored"),
        ("1,-5,dead,1|2,5,alive,1", {}, "row 2, column 'months': '-5' is a negative time"),
        ("1,5,dead,1|2,5,alive,1|1,6,dead,1", {}, "row 2, 4, column 'months': the rows of patient 1 differ"),
        ("1,5,dead,61|2,5,alive,sixty|3,5,alive,70", {"covariates": ["x"]}, "row 3, column 'x': 'sixty' is not a num"),
        ("1,5,dead,|2,5,alive,NA", {"covariates": ["x"]}, "has no values"),
        ("1,5,dead,1|2,5,alive,1", {"covariates": ["Status"]}, "is an outcome"),
        ("1,5,dead,a|2,5,alive,a", {"keep": {"x": ["b"]}}, "never holds 'b'"),
        ("1,5,dead,a|2,5,alive,a", {"patient": None, "features": "f.csv"}, "Set cohort.patient"),
    ],
)
def test_mistakes_in_the_clinical_table(tmp_path, rows, settings, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, f"id,months,status,x|{rows}", **settings)


def test_time_from_dates_and_the_default_horizon(tmp_path):
    dates = {"time": None, "start": "from", "end": "to", "time_unit": "years"}
    clinical = read(tmp_path, "id,from,to,status|1,2016-01-01,2020-01-01,dead|2,2016-01-01,,alive", dates)
    np.testing.assert_array_equal(clinical.outcomes["os"]["time"], [4, np.nan])
    with pytest.raises(InputError, match="is before 'from'"):
        read(tmp_path, "id,from,to,status|1,2020-01-02,2020-01-01,dead", dates)
    endpoint = study(tmp_path, patients()).cohort.endpoints["os"]
    assert [horizon(endpoint), horizon(replace(endpoint, horizon=60))] == [pytest.approx(120), 60]


def test_variables_keep_their_types_when_stored(tmp_path):
    text = (
        "id;months;status;age;stage;=therapy;size;scan|007;1,5;dead;60,5;1;None;12 mm;a|"
        "007;1,50;Dead;60,5;1;none;12 mm;b|"
        "NA;2;alive;-99;2.0;-drug;3 mm;c|7;2;alive;;;;;d"
    )
    settings = {"covariates": ["age", "stage", "=therapy", "size"], "categorical": ["stage"], "missing_values": [-99]}
    write_covariates(read(tmp_path, text, **settings).variables, tmp_path / "covariates.csv")
    expected = pd.DataFrame(
        {
            "age": [60.5, np.nan, np.nan],
            "stage": ["1", np.nan, "2"],
            "=therapy": ["None", np.nan, "-drug"],
            "size": [12, np.nan, 3],
        },
        pd.Index(["007", "7", "NA"], name="patient"),
    )
    pd.testing.assert_frame_equal(read_covariates(tmp_path / "covariates.csv"), expected)


@pytest.mark.parametrize("patient", ["id", None])
def test_folds_are_stratified_and_ignore_the_order_of_rows(tmp_path, patient):
    results = []
    for table in (patients(), patients().sample(frac=1, random_state=1)):
        config = study(tmp_path, table, {"repeats": 2}, patient=patient, covariates=["age"])
        cohort = cohort_of(config)
        results.append(cohort.join(build_variables(cohort.index, for_variables(config.cohort))))
    pd.testing.assert_frame_equal(*(result.drop(columns="row", errors="ignore") for result in results))
    if patient is None:
        assert results[1]["age"].tolist() == table["age"].iloc[cohort["row"] - 2].tolist()
    write_cohort(cohort, tmp_path / "cohort.csv")
    stored = read_cohort(tmp_path / "cohort.csv")
    assert len({split.name for split in splits_of(config)}) == 20
    for split in splits_of(config):
        test = stored[stored[fold_column(split.repeat)] == split.fold]
        assert (len(test), test["event"].sum()) == (6, 2)
    assert (stored["fold"] != stored["fold_2"]).mean() > 0.5
    assert (cohort_of(reseeded(config))["fold"] != cohort["fold"]).mean() > 0.5


def test_holdout(tmp_path):
    config = study(tmp_path, patients(), {"holdout": 0.25})
    assert cohort_of(config).groupby("fold")["event"].agg(["size", "sum"]).loc["test"].tolist() == [15, 5]
    assert splits_of(config) == [("holdout", 1, "test")]


@pytest.mark.parametrize(
    ("values", "settings", "expected"),
    [
        (["2.0", "10", "1", "1"], {}, ["1", "2", "10"]),
        (["Train", "Validation"], {}, ["test"]),
        (["Oslo", "Turku", "Lund", "Oslo"], {"test_values": ["lund"]}, ["test"]),
    ],
)
def test_own_folds(tmp_path, values, settings, expected):
    table = patients().assign(set=["", *np.resize(values, 59)])
    config = study(tmp_path, table, fold_column="set", **settings)
    assert [split.fold for split in splits_of(config)] == expected
    assert set(cohort_of(config)["fold"]) - {"train"} == set(expected)
    assert build_exclusions(None, config.cohort)[["patient", "reason"]].to_numpy().tolist() == [
        ["001", "no value in 'set'"]
    ]


@pytest.mark.parametrize("top", [{"folds": 4}, {"holdout": 0.33}])
def test_folds_keep_groups_whole(tmp_path, top):
    cohort = cohort_of(study(tmp_path, patients(), top, fold_groups="site"))
    assert cohort.groupby(patients()["site"].to_numpy())["fold"].nunique().max() == 1
    assert sorted(cohort["fold"].value_counts()) == ([15] * 4 if "folds" in top else [20, 40])


def test_blocks_that_share_a_patient_stay_in_one_fold(tmp_path):
    ids = patients()["id"]
    cores = pd.concat([tissue(ids, [f"b{i // 15}" for i in range(60)]), tissue(["001", "001"], "b3")])
    with pytest.raises(InputError, match=r"3 separate group.*Set folds to 3"):
        cohort_of(study(tmp_path, patients(), {"folds": 4}, slides="s.csv", fold_groups="block"), cores)
    cohort = cohort_of(study(tmp_path, patients(), {"folds": 3}, slides="s.csv", fold_groups="block"), cores)
    assert sorted(cohort.groupby("fold")["block"].agg(lambda b: " ".join(sorted(set(b))))) == ["b0 b3", "b1", "b2"]
    assert cohort.loc["001", "block"] == "b3"


@pytest.mark.parametrize(
    ("count", "top", "cohort", "message"),
    [
        (18, {}, {}, "6 events, too few for 10 folds. Set folds to 6"),
        (9, {"folds": 2}, {}, "only 3 events"),
        (18, {"holdout": 0.1}, {}, "too few on one side"),
        (60, {"holdout": 0.3, "repeats": 2}, {}, "holdout and repeats do not go together"),
        (60, {}, {"endpoints": {"os": OS | {"trained_on": "os"}}}, "must name another endpoint"),
    ],
)
def test_splits_that_cannot_be_made(tmp_path, count, top, cohort, message):
    with pytest.raises(InputError, match=message):
        cohort_of(study(tmp_path, patients(count), top, **cohort))


def test_near_matches_are_joined_only_on_request(tmp_path):
    cores = tissue([*patients()["id"].drop(6), "7"])
    with pytest.raises(InputError, match=r"'7' and '007'.*cohort\.near_ids"):
        cohort_of(study(tmp_path, patients()), cores)
    assert len(cohort_of(study(tmp_path, patients(), near_ids="separate"), cores)) == 59
    config = study(tmp_path, patients(), near_ids="join", covariates=["age"])
    cohort = cohort_of(config, cores)
    assert cohort.loc["7", "time"] == patients()["months"][6]
    assert build_variables(cohort.index, config.cohort).loc["7", "age"] == patients()["age"][6]
    with pytest.raises(InputError, match="spells an ID in several ways: 007 / 7"):
        cohort_of(config, pd.concat([cores, tissue(["007"])]))


def test_case_alone_does_not_part_ids(tmp_path):
    table = patients().assign(id=lambda table: "p" + table["id"])
    assert cohort_of(study(tmp_path, table), tissue(table["id"].str.upper())).index[0] == "P001"


def test_a_join_that_matches_few_stops(tmp_path):
    cores = tissue([*patients()["id"][:20], *(f"P{i}_1" for i in range(40))])
    with pytest.raises(InputError, match="Only 20 of the tissue's 60 patients"):
        cohort_of(study(tmp_path, patients()), cores)
    assert len(cohort_of(study(tmp_path, patients(), {"folds": 4}, min_match=0.3), cores)) == 20


def test_everyone_is_in_a_cohort_or_listed_once(tmp_path):
    table = patients().assign(type="LUAD", cause=lambda table: table["status"])
    for row, name, value in [
        (0, "type", "KIRC"),
        (1, "months", ""),
        (2, "cause", "?"),
        (3, "status", ""),
        (59, "id", ""),
    ]:
        table.loc[row, name] = value
    cores = tissue([*patients()["id"][:57], "999", None, "010"])
    cores.loc[[56, 58, 59], ["used", "reason_code", "slide"]] = [False, "lost", "bad"]
    endpoints = {"dss": OS | {"event": "cause"}, "os": OS | {"trained_on": "dss"}}
    config = study(tmp_path, table, keep={"type": ["luad"]}, endpoints=endpoints)
    listed = build_exclusions(cores, for_exclusions(config.cohort))
    assert listed["kind"].value_counts()[["slide", "core"]].tolist() == [1, 3]
    listed = listed[listed["kind"] == "patient"].replace({np.nan: None})
    assert {(row.patient, row.endpoint): row.reason for row in listed.itertuples()} == {
        (None, None): "no ID in row 61 of the clinical table",
        ("001", None): "not picked by cohort.keep",
        ("057", None): "no usable core",
        ("058", None): "no tissue listed",
        ("059", None): "no tissue listed",
        ("999", None): "not in the clinical table",
        ("002", "dss"): "no time",
        ("002", "os"): "no time",
        ("003", "dss"): "status missing or unknown",
        ("003", "os"): "not in the cohort of dss",
        ("004", "os"): "status missing or unknown",
    }
    cohorts = {name: cohort_of(config, cores, name) for name in endpoints}
    for name, cohort in cohorts.items():
        left_out = listed["patient"][listed["endpoint"].isin([None, name])].dropna()
        assert sorted([*cohort.index, *left_out]) == [*patients()["id"][:59], "999"]
    assert cohorts["os"]["fold"].equals(cohorts["dss"]["fold"].drop("004"))


def test_bags_are_compared_on_the_patients_who_have_a_core_in_each(tmp_path):
    ids, config = patients()["id"], study(tmp_path, patients())
    cores = pd.concat([tissue(ids).assign(stain="H&E"), tissue(ids[2:]).assign(stain="CD8")], ignore_index=True)
    bags = [Bag(stain, {"stain": [stain]}) for stain in ("H&E", "CD8")]
    assert list(cohort_of(config, cores, bags=bags).index) == list(ids[2:])
    listed = build_exclusions(cores, config.cohort, bags)
    assert dict(zip(listed.patient, listed.reason, strict=True)) == dict.fromkeys(
        ids[:2], "no usable core in the bag CD8"
    )
    with pytest.raises(InputError, match="No patient has a core in each"):
        cohort_of(config, cores.assign(used=(cores.stain == "CD8") == (cores.patient > "030")), bags=bags)


def test_a_job_is_given_only_the_settings_that_it_reads(tmp_path):
    config = study(tmp_path, patients())
    more = {"os": OS | {"horizon": 60}, "dss": OS}
    other = study(tmp_path, patients(), covariates=["age"], endpoints=more, map_blanks=["x"])
    assert for_cohort(other.cohort, "os") == for_cohort(config.cohort, "os")
    assert for_folds(config.cohort, config.splitting) != for_folds(config.cohort, reseeded(config).splitting)
    assert for_variables(other.cohort) != for_variables(config.cohort)


def test_check_shows_the_counts(tmp_path):
    lines = check_tables(study(tmp_path, patients(), covariates=["age"]))
    assert any(line.startswith("os: 60 patients, 20 events ('status' is 'dead'), 40 censored") for line in lines)


def test_check_lists_every_problem_at_once(tmp_path):
    write_text(tmp_path / "a.svs", "")
    write_text(tmp_path / "two.csv", "position,patient\nA1,001\nA1,002\n")
    sheet = "slide,path,map\ns1,a.svs,one.csv\ns2,./a.svs,two.csv\ns3,b.svs,\n"
    table = patients().assign(months=-1, age=["old", *range(59)])
    with pytest.raises(InputError) as raised:
        check_tables(study(tmp_path, table, slides=write_text(tmp_path / "slides.csv", sheet), covariates=["age"]))
    parts = [
        "b.svs",
        "more than once, for s1, s2",
        "gives no map for s3",
        "one.csv is not",
        "different labels",
        "'old'",
        "negative",
    ]
    assert [part in problem for part, problem in zip(parts, raised.value.problems, strict=True)] == [True] * 7


def test_check_notices_a_patient_taken_for_a_control(tmp_path):
    table = patients().assign(id=["Abe", *patients()["id"][1:]])
    write_text(tmp_path / "a.svs", "")
    pd.DataFrame(table["id"].to_numpy().reshape(6, 10)).to_csv(tmp_path / "map.csv", header=False, index=False)
    slides = write_text(tmp_path / "slides.csv", "slide,path,map\ns1,a.svs,map.csv\n")
    with pytest.raises(InputError, match="'Abe' look like controls"):
        check_tables(study(tmp_path, table, slides=slides))
    assert "Tissue is listed for 60 patients." in check_tables(study(tmp_path, table, slides=slides, map_controls=[]))


def test_cores_that_drs_alone_leaves_out_are_listed(tmp_path):
    listed = build_exclusions(tissue(patients()["id"]), study(tmp_path, patients()).cohort, without_foreground={"001"})
    assert listed[["kind", "patient"]].to_numpy().tolist() == [["core", "001"]]


def test_a_study_that_applies_a_saved_model_needs_no_folds(tmp_path):
    lines = check_tables(study(tmp_path, patients(9), {"predict": {"model": "amil.safetensors"}}))
    assert "9 patients, 3 events" in lines[-1]


def test_a_misspelt_categorical_column_is_an_error(tmp_path):
    with pytest.raises(InputError, match="no column 'sight'"):
        check_tables(study(tmp_path, patients(), covariates=["site"], categorical=["sight"]))


def test_blocks_that_pick_the_same_cores_are_an_error(tmp_path):
    write_text(tmp_path / "m.csv", "001,002\n003,004\n")
    sheet = write_text(tmp_path / "s.csv", "slide,path,map,map_block\na,a.svs,m.csv,1\nb,b.svs,m.csv,2\n")
    with pytest.raises(InputError, match="same cores for different values of map_block"):
        check_tables(study(tmp_path, patients(), slides=sheet))
