# The files and settings of an evaluation, be it of the study (`survival`) or of a saved model (`predict`).

from tmasurv.inputs.clinical import horizon
from tmasurv.models.registry import MODELS

EVALUATED = "results/{study}/{endpoint}"
HAS_READERS = bool(config["analysis"]["readers"]["columns"])
EVALUATION_TABLES = [
    *("predictions", "summary", "folds", "differences", "batches", "accuracy", "auc", "calibration", "horizon"),
    *("table1", "table1_splits", "table2", "subgroups", "kaplan_meier", "at_risk"),
    *(f"readers_{name}" for name in ("votes", "agreement", "survival", "morphology") if HAS_READERS),
]
MAIN_FIGURES = {
    "c_index": "C-index",
    "kaplan_meier": "Kaplan-Meier curves",
    "calibration": "Calibration",
    "auc": "AUC over time",
}
FIGURE_FOLDERS = ["forest", "subgroups", *(["readers"] if HAS_READERS else [])]


def evaluation_tables(folder, names=EVALUATION_TABLES):
    return {name: f"{folder}/{name}.csv" for name in names if name in EVALUATION_TABLES}


def evaluation_targets(folder):
    figures = [f"{name}.{suffix}" for name in MAIN_FIGURES for suffix in ("png", "pdf")]
    return [*evaluation_tables(folder).values(), *(f"{folder}/{name}" for name in (*figures, *FIGURE_FOLDERS))]


def main_figures():
    files = {f"{name}_pdf": f"{EVALUATED}/{name}.pdf" for name in MAIN_FIGURES}
    for name, title in MAIN_FIGURES.items():
        files[name] = report(
            f"{EVALUATED}/{name}.png",
            caption=str(SCRIPTS.parent / "captions" / f"{name}.rst"),
            category="{study}",
            labels={"endpoint": "{endpoint}", "figure": title},
        )
    return files


def risks_of_endpoint(wildcards):
    trained = config["cohort"]["endpoints"][wildcards.endpoint]["trained_on"] or wildcards.endpoint
    folders = [f"results/survival/{trained}/models/{model}/{encoder}" for model, encoder in RUNS]
    return [f"{folder}/{split.name}.csv" for folder in folders for split in SPLITS]


def evaluation_settings(wildcards, runs=RUNS, splits=None):
    """`splits` holds a (repeat, fold) for each of a run's files of risks."""
    cohort = config["cohort"]
    endpoint = cohort["endpoints"][wildcards.endpoint]
    return tracked(
        "evaluate",
        code=["stats", "cohort.stored", "cohort.risks", "inputs.values", "inputs.files"],
        runs=[[model, encoder, MODELS[model].needs != "image"] for model, encoder in runs],
        splits=splits or [[split.repeat, split.fold] for split in SPLITS],
        random_folds=not (cohort["fold_column"] or cohort["fold_groups"]),
        horizon=horizon(endpoint),
        time_unit=endpoint["time_unit"],
        covariates=cohort["covariates"],
        analysis=config["analysis"],
    )


def figure_settings(script, *modules):
    code = [f"figures.{module}" for module in ("style", "kaplan_meier", *modules)]
    return tracked(script, code=[*code, "stats.cautions"], style={**config["figures"], "synthetic": DEMO})


TARGETS["evaluate"] += [path for name in ENDPOINTS if RUNS for path in evaluation_targets(f"results/survival/{name}")]
