# Only our own features say where each patch lies, and `drs` has no patches.
HEATMAP_RUNS = [
    run for run in ([(SAVED["model"], SAVED["bags"])] if SAVED else STUDY.main_runs) if SOURCES and run[0] != "drs"
]
HEATMAP_FOLDERS = [
    f"results/{study}/heatmaps/{encoder}"
    for study in (["predict"] if SAVED else [f"survival/{name}" for name in TRAINED_ENDPOINTS])
    for _, encoder in HEATMAP_RUNS
]
FIRST_REPEAT = [split for split in SPLITS if split.repeat == 1]

TARGETS["predict" if SAVED else "heatmaps"] += HEATMAP_FOLDERS


def scoring_inputs(wildcards):
    if SAVED:  # after the model has accepted the features
        return {"accepted": "results/predict/predictions.csv"}
    folder = f"results/{wildcards.study}"
    states = [
        f"{folder}/models/{HEATMAP_RUNS[0][0]}/{wildcards.encoder}/{split.name}.safetensors" for split in FIRST_REPEAT
    ]
    return {"cohort": f"{folder}/cohort.csv", "states": states}


def scoring_settings(wildcards):
    model = HEATMAP_RUNS[0][0]
    folds = [split.fold for split in FIRST_REPEAT]
    return tracked("score_patches", ["heatmaps.scores", *model_code(model)], model=model, folds=folds, saved=SAVED_FILE)


def heatmap_settings(wildcards):
    code = ["heatmaps.draw", "heatmaps.geojson", "figures.heatmaps", "strips.draw", "strips.pyramid", "inputs.names"]
    return tracked("draw_heatmaps", [*code, *CORE_READING], tissue=TISSUE, note=" (synthetic data)" * DEMO)
