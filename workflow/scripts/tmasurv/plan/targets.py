"""The files that each target asks for, and all that the study makes on the way."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from tmasurv.errors import InputError
from tmasurv.folders import DONE
from tmasurv.inputs.encoders import DESCRIPTORS
from tmasurv.jobs.results import ModelRun
from tmasurv.plan.core_rules import CoreRules
from tmasurv.plan.identity_rules import IdentityRules
from tmasurv.plan.model_rules import ModelRules, model_folder
from tmasurv.plan.pixel_rules import PixelRules
from tmasurv.plan.plan import Plan, Wildcards
from tmasurv.plan.result_rules import ResultRules
from tmasurv.training import registry

# Every target asks for this file. It is made again when the list of results changes, so that a run starts even if the
# study has only shrunk, and moves aside what is no longer made.
PLANNED = "results/.planned"
IMPORTED = "results/.imported"


def _each(stems: Iterable[str], *endings: str) -> list[str]:
    return [f"{stem}.{ending}" for stem in stems for ending in endings]


def _saved_model(endpoint: str, run: ModelRun) -> str:
    return f"results/survival/{endpoint}/final/{run.model}/{run.features}.safetensors"


@dataclass(frozen=True)
class Targets:
    plan: Plan

    @cached_property
    def _always(self) -> list[str]:
        return [PLANNED, *PixelRules(self.plan).diameter_verdicts]

    @property
    def detect(self) -> list[str]:
        return self._always + _each((f"results/detect/{slide}" for slide in self.plan.sheet.slides), "csv", "png")

    @property
    def assign(self) -> list[str]:
        """With the pictures of `detect`, from which a correction's coordinates are read."""
        return self.detect + CoreRules(self.plan).assigned

    @property
    def stitch(self) -> list[str]:
        bags = self.plan.bags if self.plan.sources else []
        return self._always + [f"results/{CoreRules(self.plan).strips_folder(bag)}/{DONE}" for bag in bags]

    @property
    def features(self) -> list[str]:
        return self._always + PixelRules(self.plan).feature_files(self.plan.settings.encoders)

    @property
    def identity(self) -> list[str]:
        rules = IdentityRules(self.plan)
        return self._always + rules.verdicts + rules.passed

    @property
    def evaluate(self) -> list[str]:
        results, files = ResultRules(self.plan), self._always + IdentityRules(self.plan).before_models
        if self.plan.saved_header:
            files.append("results/predict/predictions.csv")
        if results.endpoint_folders:
            files += ["results/exclusions.csv", *results.evaluations]
        return files

    @property
    def _report(self) -> list[str]:
        heatmaps = [f"{folder}/{DONE}" for folder in ResultRules(self.plan).heatmap_folders]
        return [*heatmaps, "results/report.html"] if self.plan.runs else []

    def predict(self, wildcards: Wildcards) -> list[str]:
        if not self.plan.saved_header:
            raise InputError("`predict` needs a saved model. Set `predict.model` in the config.")
        return self.evaluate + self._report

    @cached_property
    def _saved_models(self) -> list[str]:
        """The main model's, and any other that the user has once asked for, which must not go stale."""
        files = {
            _saved_model(endpoint, run): run.model == self.plan.main_model
            for endpoint in self.plan.trained_endpoints
            for run in self.plan.runs
        }
        return [path for path, is_main in files.items() if is_main or Path(path).exists()]

    @cached_property
    def all(self) -> list[str]:
        targets = [
            self.detect,
            self.assign,
            self.stitch,
            self.features,
            self.identity,
            self.evaluate,
            self._saved_models,
            self._report,
        ]
        return list(dict.fromkeys(path for target in targets for path in target))

    def _pixel_files(self) -> list[str]:
        plan, pixels = self.plan, PixelRules(self.plan)
        files = _each((f"results/assign/{slide}" for slide in plan.sheet.slides), "png", "qptma", "geojson")
        files += [IMPORTED, *CoreRules(plan).tissue, *pixels.feature_files(pixels.encoders)]
        for encoder in pixels.encoders:
            files += _each([f"results/weights/{encoder}"], "safetensors", "json")
            if plan.device == "cpu" and encoder != DESCRIPTORS:
                files += _each([f"results/weights/{encoder}"], "xml", "bin")
        models = ModelRules(plan)
        for study in models.heatmap_studies:
            files += [f"results/{study}/patch_scores/{run.features}.csv" for run in models.heatmap_runs]
        return files

    def _model_files(self) -> list[str]:
        files = []
        for endpoint in self.plan.trained_endpoints:
            for run in self.plan.runs:
                folder = model_folder(endpoint, run.model, run.features)
                stems = [f"{folder}/{split.name}" for split in self.plan.splits]
                if _saved_model(endpoint, run) in self._saved_models:
                    stems.append(f"{folder}/{registry.ALL}")
                if run.uses_covariates:
                    files += [*_each(stems, "csv"), f"results/survival/{endpoint}/covariates.csv"]
                else:
                    files += _each(stems, "csv", "safetensors")
        return files

    @cached_property
    def results(self) -> set[str]:
        """Every output of every job behind `all`. A test holds this to Snakemake's own graph."""
        plan = self.plan
        files = [*self.all, *self._model_files(), *CoreRules(plan).table]
        files += [f"results/bags/{features}/{DONE}" for features in plan.image_runs]
        if plan.sources:
            files += self._pixel_files()
        if plan.sheet.feature_files:
            files.append("results/feature_files.json")
        if plan.saved_header:
            files.append("results/predict/warnings.txt")
        for folder in ResultRules(plan).endpoint_folders.values():
            files += [f"{folder}/cohort.csv", f"{folder}/characteristics.csv"]
            if plan.saved_header:
                files += [f"{folder}/risks.csv", f"{folder}/curves.safetensors"]
        return set(files)

    def results_hash(self, wildcards: Wildcards) -> str:
        return hashlib.sha256("\n".join(sorted(self.results)).encode()).hexdigest()[:16]
