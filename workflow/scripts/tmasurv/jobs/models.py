"""The settings of the jobs that train, save, apply and explain models."""

from dataclasses import dataclass
from typing import Any

from tmasurv.inputs.bags import Bag
from tmasurv.inputs.splits import Split
from tmasurv.settings import Cohort, FitSettings


@dataclass(frozen=True)
class TrainingJob:
    endpoint: str
    model: str
    splits: list[Split]
    settings: FitSettings


@dataclass(frozen=True)
class SavingJob:
    header: dict[str, Any]
    bag: Bag


@dataclass(frozen=True)
class PredictionJob:
    model_file: str
    times: list[float]
    bag: Bag
    kind_of_input: str
    endpoints: list[str]


@dataclass(frozen=True)
class ValidationJob:
    model_file: str
    cohort: Cohort


@dataclass(frozen=True)
class ScoringJob:
    model: str
    folds: list[str]  # of the first repeat, one for each of the job's states
    model_file: str | None  # in their place, a saved model


@dataclass(frozen=True)
class HeatmapJob:
    bag: Bag
    patch_size: int
    note: str  # after each title
