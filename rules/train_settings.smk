# What each training job reads, and its settings.

import re

from tmasurv.inputs.clinical import horizon
from tmasurv.inputs.splits import fold_column
from tmasurv.models.registry import ALL, MODELS

MODEL_FOLDER = "results/survival/{endpoint}/models/{model}/{encoder}"
TEST_PATIENTS = {split.name: [fold_column(split.repeat), split.fold] for split in SPLITS}
TRAINING_CODE = [
    "cohort.stored",
    "cohort.risks",
    "strips.bags",
    "drs.store",
    *(f"models.{name}" for name in ("splits", "registry", "interface", "folds")),
]
IMAGE_MODELS = "|".join(name for name, model in MODELS.items() if model.needs == "image")
IMAGE_BASELINES = "|".join(name for name, model in MODELS.items() if model.needs == "image" and not model.per_fold)
OTHER_BASELINES = "|".join(name for name, model in MODELS.items() if model.needs != "image")


def each_split(suffix):
    return [f"{MODEL_FOLDER}/{split}.{suffix}" for split in TEST_PATIENTS]


def splits_of_job(wildcards):
    return [wildcards.split] if wildcards.get("split") else list(TEST_PATIENTS)


def training_inputs(wildcards):
    needs = MODELS[wildcards.model].needs
    folder = f"results/survival/{wildcards.endpoint}"
    image_folder = f"{folder}/models/{config['combined']['image_model']}/{wildcards.encoder}"
    return {
        "cohort": f"{folder}/cohort.csv",
        "covariates": [] if needs == "image" else f"{folder}/covariates.csv",
        "bags": f"results/bags/{wildcards.encoder}" if needs == "image" else [],
        "image_risks": [f"{image_folder}/{split}.csv" for split in splits_of_job(wildcards) if needs == "both"],
    }


def training_settings(wildcards):
    model = MODELS[wildcards.model]
    known = {**config, "device": DEVICE, "horizon": horizon(config["cohort"]["endpoints"][wildcards.endpoint])}
    return tracked(
        "train",
        code=[*TRAINING_CODE, model.module, *model.uses],
        endpoint=wildcards.endpoint,
        model=wildcards.model,
        splits=[[name, *TEST_PATIENTS.get(name, [None, None])] for name in splits_of_job(wildcards)],
        **{section: known[section] for section in ("seed", *model.sections)},
    )


def training_gpus(wildcards):
    return GPUS if "device" in MODELS[wildcards.model].sections else 0
