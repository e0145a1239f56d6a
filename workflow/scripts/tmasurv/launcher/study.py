"""All that the workflow must know to plan its jobs."""

import os
import zlib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from tmasurv.errors import InputError, Problems
from tmasurv.inputs.config import complete
from tmasurv.inputs.encoders import RESERVED, encoder_entry
from tmasurv.inputs.sheets import SlideRow, read_cores, read_features, read_slides
from tmasurv.inputs.splits import Split, splits
from tmasurv.launcher.check import check_tables
from tmasurv.models.registry import MODELS, default_models, runs
from tmasurv.predict.plan import plan_prediction

DEMO_SHEET = os.path.normpath("demo/slides.csv")
IMAGE_GROUPS = 16


@dataclass
class Study:
    config: dict[str, Any]
    demo_files: list[str] = field(default_factory=list)
    slides: dict[str, SlideRow] = field(default_factory=dict)
    image_groups: dict[str, list[dict[str, Any]]] = field(default_factory=dict)
    feature_files: list[dict[str, Any]] = field(default_factory=list)
    splits: list[Split] = field(default_factory=list)
    runs: list[tuple[str, str]] = field(default_factory=list)
    main_runs: list[tuple[str, str]] = field(default_factory=list)  # those that get heatmaps and are saved
    saved_model: dict[str, Any] | None = None  # its header, in a study that only applies it

    @property
    def demo(self) -> bool:
        return bool(self.demo_files)


def demo_sheet(config: dict[str, Any]) -> list[dict[str, str]]:
    return [
        {"slide": name, "path": f"slides/{name}.tiff", "map": f"maps/{name}.csv"} for name in config["demo"]["slides"]
    ]


def _plan_demo(study: Study) -> None:
    """Its sheet does not exist until a rule has drawn it."""
    sheet = demo_sheet(study.config)
    study.demo_files = [
        DEMO_SHEET,
        "demo/clinical.csv",
        *(f"demo/{row[key]}" for row in sheet for key in ("path", "map")),
    ]
    drawn = read_slides(study.config["cohort"]) if Path(DEMO_SHEET).exists() else {}
    unset: Any = dict.fromkeys(SlideRow.__annotations__) | {"orientation": "auto"}
    for row in sheet:
        planned = unset | row | {key: f"demo/{row[key]}" for key in ("path", "map")}
        study.slides[row["slide"]] = drawn.get(row["slide"], planned)


def group_images(images: list[dict[str, Any]]) -> dict[str, list[dict[str, Any]]]:
    """A job for each group. An image's group depends on its path alone, so a new image or ID moves no other."""
    groups: dict[str, list[dict[str, Any]]] = {}
    for image in sorted(images, key=lambda image: image["path"]):
        groups.setdefault(f"cores_{zlib.crc32(image['path'].encode()) % IMAGE_GROUPS:02d}", []).append(dict(image))
    return dict(sorted(groups.items()))


def _plan_tissue(study: Study) -> None:
    cohort = study.config["cohort"]
    if "demo" in study.config and os.path.normpath(cohort.get("slides") or "") == DEMO_SHEET:
        _plan_demo(study)
    elif cohort.get("slides"):
        study.slides = read_slides(cohort)
    elif cohort.get("cores"):
        study.image_groups = group_images(list(read_cores(cohort)))
    elif cohort.get("features"):
        study.feature_files = [dict(file) for file in read_features(cohort)]


def _plan_runs(config: dict[str, Any]) -> list[tuple[str, str]]:
    cohort, problems = config["cohort"], Problems()
    pixels, covariates = bool(cohort.get("slides") or cohort.get("cores")), bool(cohort.get("covariates"))
    images = pixels or bool(cohort.get("features"))
    for name in config["encoders"] if pixels else ():
        with problems.noting():
            if name in RESERVED:
                raise InputError(f"Config: `{name}` cannot be listed in `encoders`: results use that name otherwise.")
            encoder_entry(name, config)
    models = config.get("models") or default_models(images, covariates)
    planned = runs(models, config["encoders"] if pixels else ["features"], config["combined"])
    for name in dict(planned):
        needs = MODELS[name].needs
        if needs != "image" and not covariates:
            problems.add(f"Config: the model `{name}` needs `cohort.covariates`.")
        if needs != "clinical" and not (pixels if MODELS[name].encoder else images):
            ways = "`cohort.slides` or `cohort.cores`" + ("" if MODELS[name].encoder else " or `cohort.features`")
            problems.add(f"Config: the model `{name}` needs {ways}.")
    if not planned:
        problems.add("Config: there is nothing to model. Give `cohort.covariates`, or slides, cores or features.")
    problems.raise_any()
    return planned if cohort.get("endpoints") else []


def _main_runs(study: Study) -> list[tuple[str, str]]:
    image_models = [model for model, _ in study.runs if MODELS[model].needs == "image"]
    main = study.config.get("main_model") or next(iter(sorted(image_models, key=lambda name: name != "amil")), None)
    if study.runs and main and main not in image_models:
        raise InputError(f"Config: `main_model` is `{main}`, which is not among `models`.")
    return [run for run in study.runs if run[0] == main]


def read_study(user_config: dict[str, Any]) -> Study:
    study, problems = Study(complete(user_config)), Problems()
    with problems.noting():
        _plan_tissue(study)
    if study.config["predict"]["model"]:
        with problems.noting():
            study.config, study.saved_model = plan_prediction(user_config)
    else:
        with problems.noting():
            study.runs = _plan_runs(study.config)
            study.main_runs = _main_runs(study)
        with problems.noting():
            study.splits = splits(study.config) if study.runs else []
    if problems.found and not study.demo:
        with problems.noting():  # the run ends here, so show all else that is wrong too
            check_tables(study.config)
    problems.raise_any()
    return study
