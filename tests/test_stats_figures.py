"""The survival figures, drawn from tables that went through their files."""

from dataclasses import replace

import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.text import Text

from simulated_study import settings, study
from tmasurv.figures.analyses import save_analyses
from tmasurv.figures.auc import draw_auc
from tmasurv.figures.c_index import draw_c_index
from tmasurv.figures.calibration import draw_calibration
from tmasurv.figures.forest import draw_forest
from tmasurv.figures.kaplan_meier import draw_kaplan_meier
from tmasurv.figures.style import Style, interval_text
from tmasurv.report.sentences import bag_comparison, result_sentences
from tmasurv.stats.evaluation import evaluate
from tmasurv.tables import read_result, write_table
from tmasurv.training.registry import all_specs

STYLE = Style(**vars(settings("figures", dpi=100)), titles={model.name: model.title for model in all_specs()})


def stored_tables(base, folder):
    for name, table in evaluate(base).items():
        write_table(table, folder / f"{name}.csv")
    return {path.stem: read_result(path, text=["variable", "level"]) for path in folder.glob("*.csv")}


def main_figures(tables, style):
    return [
        draw_c_index(tables["summary"], tables["folds"], style),
        draw_kaplan_meier(tables["summary"], tables["kaplan_meier"], tables["at_risk"], style),
        draw_calibration(tables["accuracy"], tables["calibration"], style),
        draw_auc(tables["auc"], "months", style),
    ]


def texts(figure):
    """All of its text, after checking that nothing is cut off."""
    box = figure.get_tightbbox(FigureCanvasAgg(figure).get_renderer())
    assert min(box.min) >= 0 and (box.max <= figure.get_size_inches()).all()
    return [text.get_text() for text in figure.findobj(Text)]


def test_encoders_are_named_means_are_marked_and_synthetic_data_say_so(tmp_path):
    runs = [("amil", "resnet50"), ("amil", "uni"), ("cph", "clinical")]
    tables, style = stored_tables(study(runs=runs), tmp_path), replace(STYLE, synthetic=True)
    with style.applied():
        figures = main_figures(tables, style)
        for figure in figures:
            assert {"AMIL, resnet50", "AMIL, uni", "Clinical Cox", "Synthetic data"} <= set(texts(figure))
    means = [line.get_xdata()[0] for line in figures[0].axes[0].lines if line.get_marker() == "+"]
    assert means == pytest.approx(tables["summary"]["c_index"].tolist())


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"risk": 0.0, "inner_risk": 0.0, "risk_group": "low"}, "No logrank test is possible"),
        ({"risk_group": lambda risks: risks["risk_group"].map({"high": "low", "low": "high"})}, "Groups reversed"),
    ],
)
def test_one_held_out_model_that_failed_is_drawn_as_such(tmp_path, change, words):
    base = study(holdout=True, folds=2)
    base.runs[0] = replace(base.runs[0], risks=base.runs[0].risks.assign(**change))
    with STYLE.applied():
        found = " ".join(
            text for figure in main_figures(stored_tables(base, tmp_path), STYLE) for text in texts(figure)
        )
    assert words in found and "hold-out test set" in found and "Synthetic" not in found


def test_users_text_stays_text_in_each_runs_figures(tmp_path):
    name = r"=cost in $\x$"
    base = study(analysis={"variables": {name: {"column": "sex"}}, "subgroups": [name], "readers": {"columns": ["A"]}})
    base.characteristics["sex"] = base.characteristics["sex"].map({"male": "007", "female": "NA"})
    tables = stored_tables(base, tmp_path)
    folders = {kind: tmp_path / kind for kind in ("forest", "subgroups", "readers")}
    for folder in folders.values():
        folder.mkdir()
    with STYLE.applied():
        save_analyses(tables, folders, {("amil", "resnet50", "all"): "amil_resnet50"}, STYLE)
        found = texts(draw_forest(tables["table2"], "AMIL", STYLE))
    assert {name, "not estimable", "reference"} <= set(found) and any(text.startswith("007 (") for text in found)
    for folder in folders.values():
        assert sorted(path.name for path in folder.iterdir()) == ["amil_resnet50.pdf", "amil_resnet50.png"]


def test_figures_and_the_report_compare_bags(tmp_path):
    runs = [("amil", "resnet50", "H&E"), *(("amil", "resnet50", bag) for bag in "ABCD"), ("cph", "clinical")]
    tables = stored_tables(study(size=400, runs=runs), tmp_path)
    with STYLE.applied():
        for figure in main_figures(tables, STYLE):
            assert {"AMIL (H&E)", "AMIL (D)", "Clinical Cox"} <= set(texts(figure))
    assert tables["summary"].c_index.nunique() == tables["predictions"].groupby("bag", dropna=False).ngroups == 6
    (sentence,) = bag_comparison(tables["differences"], "amil")
    assert "H&E had a higher C-index than D" in sentence and "allowing for the 10 comparisons" in sentence
    assert bag_comparison(tables["differences"], "cph") == []


def test_cautions_are_read_from_their_columns_and_not_from_the_notes(tmp_path):
    tables = stored_tables(study(), tmp_path)
    for cautioned in (True, False):
        table2 = tables["table2"].assign(note="", few_events=cautioned, proportional_p=0.01 if cautioned else 0.5)
        with STYLE.applied():
            assert any("* †" in text for text in texts(draw_forest(table2, "AMIL", STYLE))) == cautioned
        summary = tables["summary"].assign(note="", adjusted_rough=cautioned)
        assert ("that test is rough" in " ".join(result_sentences(summary, {}, "amil", "cph", ["age"]))) == cautioned


def test_a_narrow_interval_gets_enough_digits():
    assert interval_text({"x": 1.0004, "x_low": 1.0001, "x_high": 1.0007}, "x") == "1.0004 (1.0001\N{EN DASH}1.0007)"
