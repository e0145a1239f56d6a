"""The config, once its schema has checked it. workflow/schemas/ gives each setting's meaning and default."""

from dataclasses import dataclass
from typing import Any, Literal

KindOfInput = Literal["slides", "cores", "features"]
# What a user writes for a table's cell. YAML reads some of these as numbers or booleans.
Value = str | float | bool


@dataclass(frozen=True)
class MapLookup:
    path: str
    label: str
    patient: str
    sheet: str | None


@dataclass(frozen=True)
class MapSettings:
    columns: dict[str, str | None]
    lookup: MapLookup | None
    pattern: str | None
    controls: list[Value] | None
    blanks: list[Value]
    skipped_letters: list[str]


@dataclass(frozen=True)
class TissueSettings:
    """The part of `cohort` that says where the tissue is."""

    kind: KindOfInput | None
    sheet: str | None
    mpp: float | None
    orientation: str
    maps: MapSettings


@dataclass(frozen=True)
class Endpoint:
    time: str | None
    start: str | None
    end: str | None
    time_unit: str
    event: str
    event_values: list[Value]
    censored_values: list[Value]
    unknown_values: list[Value]
    horizon: float | None
    trained_on: str | None


@dataclass(frozen=True)
class Cohort:
    """The part of `cohort` that says how to read the clinical table, and how to join it to the tissue."""

    clinical: str | None
    sheet: str | None
    keep: dict[str, list[Value]]
    patient: str | None
    near_ids: str
    min_match: float
    covariates: list[str]
    categorical: list[str]
    missing_values: list[Value]
    decimal: str | None
    date_order: str | None
    fold_column: str | None
    test_values: list[Value]
    fold_groups: str | None
    endpoints: dict[str, Endpoint]
    has_tissue: bool
    has_blocks: bool  # if so, `fold_groups: block` means the tissue's blocks, and no clinical column


@dataclass(frozen=True)
class Splitting:
    folds: int
    holdout: float | None
    repeats: int
    seed: int


@dataclass(frozen=True)
class Patches:
    size: int
    mpp: float
    min_tissue: float


@dataclass(frozen=True)
class DrsSettings:
    mpp: float
    min_tissue_mm2: float
    descriptor_width: int
    components: int
    samples: int
    vector_width: int


@dataclass(frozen=True)
class FitSettings:
    """A model gets the seed, and the study's value of what its spec `reads`."""

    seed: int
    preset: str = "default"
    device: str = "cpu"
    horizon: float | None = None
    drs: DrsSettings | None = None


@dataclass(frozen=True)
class Variable:
    column: str | None = None
    bands: list[float] | None = None
    merge: dict[str, list[Value]] | None = None
    reference: Value | None = None


@dataclass(frozen=True)
class Readers:
    columns: list[str]
    high: list[Value]
    low: list[Value]
    not_evaluable: list[Value]
    morphology: list[str]


@dataclass(frozen=True)
class Analysis:
    models: list[str]
    variables: dict[str, Variable]
    multivariable: list[str] | None
    subgroups: list[str] | None
    batches: list[str]
    readers: Readers

    def variable(self, name: str) -> Variable:
        return self.variables.get(name, Variable())


@dataclass(frozen=True)
class Figures:
    dpi: int
    font_size: float
    high_colour: str
    low_colour: str


@dataclass(frozen=True)
class Demo:
    slides: list[str]
    patients_per_slide: int
    core_um: float


@dataclass(frozen=True)
class Prediction:
    model: str | None
    times: list[float]


@dataclass(frozen=True)
class Settings:
    tissue: TissueSettings
    cohort: Cohort
    bags: dict[str, dict[str, list[Value] | str]]
    accepted_sections: list[str]
    splitting: Splitting
    models: list[str] | None
    main_model: str | None
    combined_image_model: str
    training_preset: str
    encoders: list[str]
    encoder_entries: dict[str, dict[str, Any]]
    patches: Patches
    stain_reference: str | None
    lossless_strips: bool
    core_diameter_um: float | None
    drs: DrsSettings
    analysis: Analysis
    figures: Figures
    predict: Prediction
    demo: Demo | None
    device: str
    cache: str
