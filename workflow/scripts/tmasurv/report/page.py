"""Gathers a study's results into one page that works offline."""

from pathlib import Path
from typing import Any

import pandas as pd
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from tmasurv.bags.stored import read_encoder
from tmasurv.figures.runs import run_names
from tmasurv.inputs.names import file_name
from tmasurv.jobs.results import ReportJob
from tmasurv.report.flow import exclusion_list, patient_flow
from tmasurv.report.methods import methods, provenance
from tmasurv.report.pictures import MAX_BYTES, Picture, embed
from tmasurv.report.sentences import bag_comparison, result_sentences, result_warnings
from tmasurv.report.tables import as_text, result_tables
from tmasurv.report.tissue import describe_tissue
from tmasurv.tables import read_result

CAPTIONS = Path(__file__).resolve().parents[3] / "captions"
HEATMAPS_AT_EACH_END = 2


def _figures(folder: Path, names: tuple[str, ...]) -> list[Picture]:
    return [embed(folder / f"{name}.png", (CAPTIONS / f"{name}.rst").read_text()) for name in names]


def _analysis_figures(folder: Path, names: dict[tuple[str, str, str], str], job: ReportJob) -> list[Picture]:
    kinds = {"forest": "Table 2 as a forest plot", "subgroups": "Subgroups", "readers": "The readers' vote"}
    paths = {
        folder / kind / f"{run.model}_{run.features}.png": f"{title}: {names[run.model, run.encoder, run.bag]}"
        for run in job.runs
        for kind, title in kinds.items()
    }
    return [embed(path, caption, MAX_BYTES // 2) for path, caption in paths.items() if path.exists()]


def _endpoint(name: str, folder: Path, job: ReportJob, exclusions: pd.DataFrame, seen: int) -> dict[str, Any]:
    summary, titles = read_result(folder / "summary.csv"), {model: words.title for model, words in job.models.items()}
    sentences = result_sentences(summary, titles, job.main_model, job.clinical_model, job.cohort.covariates)
    tables = [table for table in job.tables if table != "table1_splits" or not job.saved_header]
    return {
        "name": name,
        "sentences": sentences + bag_comparison(read_result(folder / "differences.csv"), job.main_model),
        "warnings": result_warnings(summary, read_result(folder / "batches.csv"), titles),
        "flow": patient_flow(name, exclusions, read_result(folder / "cohort.csv"), seen),
        "figures": _figures(folder, ("c_index", "kaplan_meier")),
        "tables": result_tables(folder, tables, titles),
        "further": _figures(folder, ("calibration", "auc"))
        + _analysis_figures(folder, run_names(summary, titles), job),
    }


def _heatmaps(folder: Path, bag: str) -> dict[str, Any]:
    scores = read_result(folder.parents[1] / "patch_scores" / f"{folder.name}.csv")
    ranked = scores.groupby("patient").share.sum().sort_values(ascending=False).index
    shown = dict.fromkeys([*ranked[:HEATMAPS_AT_EACH_END], *ranked[-HEATMAPS_AT_EACH_END:]])
    pictures = [embed(folder / "patients" / f"{file_name(patient)}.png", "") for patient in shown]
    return {"folder": folder, "bag": bag, "pictures": [embed(folder / "gallery.png", ""), *pictures]}


def render(job: ReportJob) -> str:
    encoders = {name: read_encoder(folder) for name, folder in job.encoders.items()}
    page: dict[str, Any] = {"warnings": [], "predictions": None, "exclusions": None, "endpoints": []}
    seen = 0
    if job.saved_header:
        predictions = read_result("results/predict/predictions.csv")
        page["predictions"] = as_text(
            predictions, f"Risks of {len(predictions)} patients", "results/predict/predictions.csv"
        )
        page["groups"] = predictions.risk_group.value_counts().to_dict()
        page["warnings"] = Path("results/predict/warnings.txt").read_text().splitlines()
    if job.endpoints:
        exclusions = read_result("results/exclusions.csv")
        page["exclusions"] = exclusion_list(exclusions)
        for name, folder in job.endpoints.items():
            if job.saved_header:
                listed = exclusions[(exclusions.kind == "patient") & (exclusions.endpoint.fillna(name) == name)].patient
                seen = int((predictions.seen_in_training & ~predictions.patient.isin(listed)).sum())
            page["endpoints"].append(_endpoint(name, Path(folder), job, exclusions, seen))
    page |= describe_tissue(job)
    page["heatmaps"] = [_heatmaps(Path(folder), bag) for folder, bag in job.heatmaps.items()]
    page |= {"methods": methods(job, encoders), "provenance": provenance(job, encoders)}
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).parent), autoescape=True, undefined=StrictUndefined
    )
    return environment.get_template("page.html").render(page, synthetic=job.synthetic, compares_bags=len(job.bags) > 1)
