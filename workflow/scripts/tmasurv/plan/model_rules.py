"""The files and settings of the rules that train, save, apply and explain models."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from tmasurv.cohort.settings import for_cohort
from tmasurv.folders import DONE
from tmasurv.inputs.clinical import horizon
from tmasurv.inputs.splits import Split
from tmasurv.jobs import models as jobs
from tmasurv.jobs.results import ModelRun
from tmasurv.plan.core_rules import CoreRules
from tmasurv.plan.plan import Plan, Wildcards
from tmasurv.plan.runs import encoder_of, fit_settings
from tmasurv.plan.stamps import Job, module_file
from tmasurv.training import registry
from tmasurv.training.spec import ModelSpec

EVERY_PATIENT = Split(registry.ALL, 1, "")


def model_folder(endpoint: str, model: str, features: str) -> str:
    return f"results/survival/{endpoint}/models/{model}/{features}"


def _one_of(names: Iterable[str]) -> str:
    """A wildcard's constraint. With no name, it matches nothing."""
    return "|".join(map(re.escape, names)) or "(?!)"


def _models(wanted: Callable[[ModelSpec], bool]) -> str:
    return _one_of(model.name for model in registry.all_specs() if wanted(model))


def _code_of(model: str) -> list[Path]:
    """The registry imports it by name."""
    return [module_file(registry.module_of(model))]


@dataclass(frozen=True)
class ModelRules:
    plan: Plan

    @property
    def image_models(self) -> str:
        return _models(lambda model: model.needs == "image")

    @property
    def image_baselines(self) -> str:
        return _models(lambda model: model.needs == "image" and not model.per_fold)

    @property
    def other_baselines(self) -> str:
        return _models(lambda model: model.needs != "image")

    @property
    def split_names(self) -> str:
        return _one_of(split.name for split in [EVERY_PATIENT, *self.plan.splits])

    @property
    def first_repeat(self) -> list[Split]:
        return [split for split in self.plan.splits if split.repeat == 1]

    def each_split(self, ending: str) -> list[str]:
        folder = model_folder("{endpoint}", "{model}", "{features}")
        return [f"{folder}/{split.name}.{ending}" for split in self.plan.splits]

    def _splits(self, wildcards: Wildcards) -> list[Split]:
        """A baseline's job has no such wildcard, and fits every split."""
        name = getattr(wildcards, "split", None)
        return [split for split in [EVERY_PATIENT, *self.plan.splits] if split.name == name] or self.plan.splits

    def training_inputs(self, wildcards: Wildcards) -> dict[str, str | list[str]]:
        needs, folder = registry.spec(wildcards.model).needs, f"results/survival/{wildcards.endpoint}"
        image_folder = model_folder(wildcards.endpoint, self.plan.settings.combined_image_model, wildcards.features)
        return {
            "cohort": f"{folder}/cohort.csv",
            "covariates": [] if needs == "image" else f"{folder}/covariates.csv",
            "bags": f"results/bags/{wildcards.features}/{DONE}" if needs == "image" else [],
            "image_risks": [f"{image_folder}/{split.name}.csv" for split in self._splits(wildcards) if needs == "both"],
        }

    def training(self, wildcards: Wildcards) -> Job:
        settings = fit_settings(self.plan.settings, wildcards.model, wildcards.endpoint, self.plan.device)
        job = jobs.TrainingJob(wildcards.endpoint, wildcards.model, self._splits(wildcards), settings)
        return self.plan.job("train", job, code=_code_of(wildcards.model))

    def training_gpus(self, wildcards: Wildcards) -> int:
        return int(self.plan.device == "cuda" and "device" in registry.spec(wildcards.model).reads)

    def saving(self, wildcards: Wildcards) -> Job:
        settings, bag, encoder = (
            self.plan.settings,
            self.plan.bag_of(wildcards.features),
            encoder_of(wildcards.features),
        )
        endpoint = settings.cohort.endpoints[wildcards.endpoint]
        header = {
            "endpoint": wildcards.endpoint,
            "model": wildcards.model,
            "encoder": encoder,
            "bag": bag.name,
            "time_unit": endpoint.time_unit,
            "horizon": horizon(endpoint),
            "event": {"event": endpoint.event, "event_values": endpoint.event_values},
            "way_in": settings.tissue.kind,
            "stated": sorted(settings.encoder_entries.get(encoder, {})),
        }
        return self.plan.job("save_model", jobs.SavingJob(header, bag))

    @property
    def _model_file(self) -> str:
        assert self.plan.settings.predict.model is not None
        return self.plan.settings.predict.model

    def prediction(self, wildcards: Wildcards) -> Job:
        settings = self.plan.settings
        kind, endpoints = str(settings.tissue.kind), list(settings.cohort.endpoints)
        job = jobs.PredictionJob(self._model_file, settings.predict.times, self.plan.bags[0], kind, endpoints)
        return self.plan.job("predict", job, [self._model_file], code=_code_of(self.plan.runs[0].model))

    def validation(self, wildcards: Wildcards) -> Job:
        job = jobs.ValidationJob(self._model_file, for_cohort(self.plan.settings.cohort, wildcards.endpoint))
        return self.plan.job("join_outcomes", job, [*CoreRules(self.plan).clinical, self._model_file])

    @property
    def heatmap_runs(self) -> list[ModelRun]:
        """Only our own features say where each patch lies."""
        return [run for run in self.plan.main_runs if self.plan.sources and registry.spec(run.model).has_heatmaps]

    @property
    def heatmap_studies(self) -> list[str]:
        """The folders under results/ that have heatmaps."""
        return ["predict"] if self.plan.saved_header else [f"survival/{name}" for name in self.plan.trained_endpoints]

    def scoring_inputs(self, wildcards: Wildcards) -> dict[str, str | list[str]]:
        if self.plan.saved_header:  # after the model has accepted the features
            return {"accepted": "results/predict/predictions.csv"}
        folder = f"results/{wildcards.study}/models/{self.plan.main_model}/{wildcards.features}"
        states = [f"{folder}/{split.name}.safetensors" for split in self.first_repeat]
        return {"cohort": f"results/{wildcards.study}/cohort.csv", "states": states}

    def scoring(self, wildcards: Wildcards) -> Job:
        model = self.heatmap_runs[0].model
        job = jobs.ScoringJob(model, [split.fold for split in self.first_repeat], self.plan.settings.predict.model)
        return self.plan.job("score_patches", job, code=_code_of(model))

    def strips_of(self, wildcards: Wildcards) -> str:
        return f"results/{CoreRules(self.plan).strips_folder(self.plan.bag_of(wildcards.features))}/{DONE}"

    def heatmaps(self, wildcards: Wildcards) -> Job:
        note = " (synthetic data)" if self.plan.synthetic else ""
        job = jobs.HeatmapJob(self.plan.bag_of(wildcards.features), self.plan.settings.patches.size, note)
        return self.plan.job("draw_heatmaps", job)
