"""Gathers a study's results into one page that works offline."""

from pathlib import Path
from typing import Any

import pandas as pd
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from tmasurv.figures.style import model_name
from tmasurv.inputs.names import file_name
from tmasurv.report.flow import exclusion_list, patient_flow
from tmasurv.report.methods import methods, provenance
from tmasurv.report.pictures import MAX_BYTES, Picture, embed
from tmasurv.report.sentences import result_sentences, result_warnings
from tmasurv.report.tables import as_text, result_tables
from tmasurv.strips.bags import read_encoder
from tmasurv.tables import read_result

CAPTIONS = Path(__file__).resolve().parents[3] / "captions"
SLIDES_BYTES = 8_000_000  # for all slides together
HEATMAPS_AT_EACH_END = 2


def _figures(folder: Path, names: tuple[str, ...]) -> list[Picture]:
    return [embed(folder / f"{name}.png", (CAPTIONS / f"{name}.rst").read_text()) for name in names]


def _analysis_figures(folder: Path, summary: pd.DataFrame) -> list[Picture]:
    titles = {"forest": "Table 2 as a forest plot", "subgroups": "Subgroups", "readers": "The readers' vote"}
    paths = {
        folder / kind / f"{run.model}_{run.encoder}.png": f"{title}: {model_name(run.model)}"
        for run in summary.itertuples()
        for kind, title in titles.items()
    }
    return [embed(path, caption, MAX_BYTES // 2) for path, caption in paths.items() if path.exists()]


def _endpoint(name: str, folder: Path, settings: dict[str, Any], exclusions: pd.DataFrame, seen: int) -> dict[str, Any]:
    summary = read_result(folder / "summary.csv")
    return {
        "name": name,
        "sentences": result_sentences(summary, settings["main"], settings["config"]["cohort"]["covariates"]),
        "warnings": result_warnings(summary, read_result(folder / "batches.csv")),
        "flow": patient_flow(name, exclusions, read_result(folder / "cohort.csv"), seen),
        "figures": _figures(folder, ("c_index", "kaplan_meier")),
        "tables": result_tables(
            folder, [name for name in settings["tables"] if name != "table1_splits" or not settings["saved"]]
        ),
        "further": _figures(folder, ("calibration", "auc")) + _analysis_figures(folder, summary),
    }


def _heatmaps(folder: Path) -> dict[str, Any]:
    scores = read_result(folder.parents[1] / "patch_scores" / f"{folder.name}.csv")
    ranked = scores.groupby("patient").share.sum().sort_values(ascending=False).index
    shown = dict.fromkeys([*ranked[:HEATMAPS_AT_EACH_END], *ranked[-HEATMAPS_AT_EACH_END:]])
    pictures = [embed(folder / "patients" / f"{file_name(patient)}.png", "") for patient in shown]
    return {"folder": folder, "pictures": [embed(folder / "gallery.png", ""), *pictures]}


def render(settings: dict[str, Any]) -> str:
    encoders = {Path(folder).name: read_encoder(folder) for folder in settings["bags"]}
    page: dict[str, Any] = {"warnings": [], "predictions": None, "exclusions": None, "endpoints": []}
    seen = 0
    if settings["saved"]:
        predictions = read_result("results/predict/predictions.csv")
        page["predictions"] = as_text(
            predictions, f"Risks of {len(predictions)} patients", "results/predict/predictions.csv"
        )
        page["groups"] = predictions.risk_group.value_counts().to_dict()
        page["warnings"] = Path("results/predict/warnings.txt").read_text().splitlines()
    if settings["endpoints"]:
        exclusions = read_result("results/exclusions.csv")
        page["exclusions"] = exclusion_list(exclusions)
        for name, folder in settings["endpoints"].items():
            if settings["saved"]:
                listed = exclusions[(exclusions.kind == "patient") & (exclusions.endpoint.fillna(name) == name)].patient
                seen = int((predictions.seen_in_training & ~predictions.patient.isin(listed)).sum())
            page["endpoints"].append(_endpoint(name, Path(folder), settings, exclusions, seen))
    share = min(MAX_BYTES, SLIDES_BYTES // max(1, len(settings["slides"])))
    page["slides"] = [embed(Path(path), name, share) for name, path in settings["slides"].items()]
    page["heatmaps"] = [_heatmaps(Path(folder)) for folder in settings["heatmaps"]]
    page |= {"methods": methods(settings, encoders), "provenance": provenance(settings, encoders)}
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).parent), autoescape=True, undefined=StrictUndefined
    )
    return environment.get_template("page.html").render(page, synthetic=settings["synthetic"])
