"""All that the workflow must know of a study to plan its jobs. The modules beside this give each rule its part."""

import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Protocol

from tmasurv.demo.sheet import demo_files
from tmasurv.errors import InputError, Problems
from tmasurv.inputs.bags import Bag
from tmasurv.inputs.corrections import Correction
from tmasurv.inputs.encoders import FOREIGN
from tmasurv.inputs.rows import FileRow, Scan
from tmasurv.inputs.sections import corrections_by_slide
from tmasurv.inputs.sheets import Sheet
from tmasurv.inputs.splits import Split, splits
from tmasurv.jobs.results import ModelRun
from tmasurv.plan.check import check_tables
from tmasurv.plan.config import read_settings
from tmasurv.plan.prediction import bag_to_predict, plan_prediction
from tmasurv.plan.runs import encoder_of, features_name, main_model, plan_runs
from tmasurv.plan.stamps import Job, code_hash, content_stamp, status_stamp
from tmasurv.plan.tissue import drawn_demo, group_images, study_bags, study_sheet, with_sheet
from tmasurv.settings import Settings

# A saved model is applied once, to all patients.
EXTERNAL = Split("external", 1, "test")


class Wildcards(Protocol):
    """A job has those that its rule's outputs name."""

    slide: str
    source: str
    encoder: str
    features: str  # a bag and an encoder
    strips: str  # a bag's folder of strips
    study: str  # survival or predict
    endpoint: str
    model: str
    split: str


@dataclass(frozen=True)
class Plan:
    settings: Settings
    device: str
    sheet: Sheet
    corrections: dict[str, list[Correction]]  # by the slide's name in the sheet
    bags: list[Bag]
    runs: list[ModelRun]
    splits: list[Split]
    main_model: str | None
    saved_header: dict[str, Any] | None  # in a study that only applies a saved model

    @cached_property
    def demo_files(self) -> list[str]:
        demo = drawn_demo(self.settings)
        return demo_files(demo) if demo else []

    @property
    def synthetic(self) -> bool:
        return bool(self.demo_files)

    @cached_property
    def image_groups(self) -> dict[str, list[FileRow]]:
        return group_images(self.sheet.images)

    @cached_property
    def sources(self) -> dict[str, list[Scan]]:
        of_slides = {name: [row.scan] for name, row in self.sheet.slides.items()}
        return of_slides | {name: [row.scan for row in rows] for name, rows in self.image_groups.items()}

    @cached_property
    def image_runs(self) -> dict[str, ModelRun]:
        """A run for each `features` that a model sees."""
        return {run.features: run for run in self.runs if run.bag}

    @property
    def main_runs(self) -> list[ModelRun]:
        return [run for run in self.runs if run.model == self.main_model]

    @property
    def study(self) -> str:
        """The folder of results/ that holds the endpoints."""
        return "predict" if self.saved_header else "survival"

    @property
    def trained_endpoints(self) -> list[str]:
        endpoints = {} if self.saved_header else self.settings.cohort.endpoints
        return [name for name, endpoint in endpoints.items() if not endpoint.trained_on]

    def bag_of(self, features: str) -> Bag:
        for bag in self.bags:
            if features_name(self.bags, bag, encoder_of(features)) == features:
                return bag
        raise InputError(f"The study has no features named {features}. Name one of its bags and encoders.")

    def demo_inputs(self, paths: Iterable[str | None]) -> list[str]:
        """Those of the user's files that the demo draws. No other is a rule's input."""
        return [path for path in paths if path and self.synthetic and os.path.normpath(path) in self.demo_files]

    def job(
        self,
        script: str,
        settings: object,
        tables: Iterable[str | None] = (),
        large_files: Iterable[str | None] = (),
        code: Iterable[Path] = (),
    ) -> Job:
        """`tables` and `large_files` are the user's files that it reads. `code` is what it uses but does not import."""
        stamps: dict[str, Any] = {path: content_stamp(path) for path in tables if path}
        stamps |= {path: status_stamp(path) for path in large_files if path}
        for path in self.demo_inputs(stamps):
            del stamps[path]
        return {"settings": settings, "code": code_hash(script, tuple(code)), "files": stamps}


def make_plan(user_config: dict[str, Any], settle_device: Callable[[str], str]) -> Plan:
    """`settle_device` turns the `device` setting into cpu or cuda. Raises with every mistake at once."""
    settings, problems, saved_header = read_settings(user_config), Problems(), None
    sheet, corrections, bags, runs, planned_splits, main = Sheet(), {}, [], [], [], None
    if settings.predict.model:
        with problems.noting():
            settings, saved_header = plan_prediction(user_config, settings.predict.model)
    with problems.noting():
        sheet = study_sheet(settings)
        settings = with_sheet(settings, sheet)
        bags = study_bags(settings, sheet)
        corrections = corrections_by_slide(sheet.slides.values())
    if saved_header and not problems.found:
        with problems.noting():
            bags, main = [bag_to_predict(bags, saved_header)], saved_header["model"]
            features = FOREIGN if settings.tissue.kind == "features" else saved_header["encoder"]
            runs = [ModelRun(saved_header["model"], saved_header["encoder"], bags[0].name, features, False)]
            planned_splits = [EXTERNAL]
    elif not settings.predict.model:
        with problems.noting():
            runs = plan_runs(settings, bags)
            main = main_model(settings, runs) if bags or not settings.cohort.has_tissue else None
        with problems.noting():
            planned_splits = splits(settings.cohort, settings.splitting) if runs else []
    if problems.found and not drawn_demo(settings):
        with problems.noting():  # the run ends here, so show all else that is wrong too
            check_tables(settings)
    problems.raise_any()
    device = settle_device(settings.device)
    return Plan(settings, device, sheet, corrections, bags, runs, planned_splits, main, saved_header)
