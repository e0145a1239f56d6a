"""The settings of the jobs that make tables, figures and the report."""

from dataclasses import dataclass
from typing import Any

from tmasurv.inputs.bags import Bag
from tmasurv.inputs.splits import Split
from tmasurv.settings import Analysis, Cohort, Figures, Splitting


@dataclass(frozen=True)
class ModelRun:
    """One model, on one bag's features from one encoder."""

    model: str
    encoder: str
    bag: str  # empty for a model that sees no image
    features: str  # what paths call that bag and encoder together
    uses_covariates: bool


@dataclass(frozen=True)
class EvaluationJob:
    runs: list[ModelRun]
    splits: list[Split]
    random_folds: bool
    horizon: float
    time_unit: str
    covariates: list[str]
    analysis: Analysis


@dataclass(frozen=True)
class FigureJob:
    figures: Figures
    synthetic: bool
    titles: dict[str, str]  # by model
    runs: list[ModelRun]


@dataclass(frozen=True)
class ModelWords:
    """What the report says of a model, from its spec."""

    title: str
    methods: str
    cutoff: str | None
    is_network: bool


@dataclass(frozen=True)
class ReportJob:
    cohort: Cohort
    splitting: Splitting
    preset: str
    folds: list[str]
    bags: list[Bag]
    runs: list[ModelRun]
    models: dict[str, ModelWords]
    main_model: str | None
    clinical_model: str  # that the main one is compared with
    saved_header: dict[str, Any] | None
    saved_file: str | None
    endpoints: dict[str, str]  # each one's folder
    tables: list[str]
    slides: dict[str, str]  # each one's files in results/assign/, without their ending
    checks_identity: bool
    heatmaps: dict[str, str]  # each folder's bag
    encoders: dict[str, str]  # a folder of bags from each
    synthetic: bool
    device: str
    versions: dict[str, str]
