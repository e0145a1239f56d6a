from importlib.metadata import version

from tmasurv import __version__

REPORTED = {name: f"results/{'predict' if SAVED else 'survival'}/{name}" for name in ENDPOINTS}
REPORTED_ENCODERS = [SAVED["bags"]] if SAVED else sorted({encoder for _, encoder in RUNS} - {"clinical"})
REPORTED_BAGS = [f"results/bags/{encoder}" for encoder in REPORTED_ENCODERS]
REPORT_INPUTS = [
    *TARGETS["evaluate"],
    *HEATMAP_FOLDERS,
    *REPORTED_BAGS,
    *(f"results/assign/{slide}.png" for slide in SLIDES),
]

if RUNS or SAVED:
    TARGETS["report"] += ["results/report.html"]


def report_settings(wildcards):
    return tracked(
        "write_report",
        ["report", "figures.style", "stats.cautions", "inputs.names", "strips.bags", "drs.store"],
        [SCRIPTS.parent / "captions" / f"{name}.rst" for name in MAIN_FIGURES],
        config={key: config[key] for key in ("cohort", "predict", "repeats", "seed", "training")},
        endpoints=REPORTED,
        tables=EVALUATION_TABLES,
        slides={row["slide"]: f"results/assign/{slide}.png" for slide, row in SLIDES.items()},
        heatmaps=HEATMAP_FOLDERS,
        bags=REPORTED_BAGS,
        models=list(dict(RUNS)),
        main=[SAVED["model"]] if SAVED else list(dict(STUDY.main_runs)),
        folds=[split.fold for split in FIRST_REPEAT],
        saved=SAVED,
        synthetic=DEMO,
        device=DEVICE,
        version=__version__,
        snakemake=version("snakemake"),
    )
