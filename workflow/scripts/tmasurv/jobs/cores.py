"""The settings of the jobs that make and read the table of cores, and join it to the clinical table."""

from dataclasses import dataclass

from tmasurv.inputs.bags import Bag
from tmasurv.inputs.rows import FileRow, SlideRow
from tmasurv.inputs.sheets import Sheet
from tmasurv.settings import Cohort, MapSettings, Splitting


@dataclass(frozen=True)
class CheckJob:
    sheet: Sheet
    maps: MapSettings
    bags: list[Bag]
    found: list[str]  # the problems of the tables


@dataclass(frozen=True)
class CoreListJob:
    slides: dict[str, SlideRow]
    image_groups: dict[str, list[FileRow]]
    maps: MapSettings
    bags: list[Bag]
    patch_size: int
    patch_mpp: float


@dataclass(frozen=True)
class FeatureListJob:
    files: list[FileRow]
    bags: list[Bag]


@dataclass(frozen=True)
class StripsJob:
    bag: Bag
    patch_size: int
    patch_mpp: float
    lossless: bool


@dataclass(frozen=True)
class GatheringJob:
    bag: Bag
    encoder: str


@dataclass(frozen=True)
class CohortJob:
    cohort: Cohort
    splitting: Splitting
    bags: list[Bag]


@dataclass(frozen=True)
class VariablesJob:
    cohort: Cohort
    further: list[str]  # columns besides the covariates


@dataclass(frozen=True)
class ExclusionsJob:
    cohort: Cohort
    bags: list[Bag]


@dataclass(frozen=True)
class IdentityJob:
    encoder: str


@dataclass(frozen=True)
class IdentityStopJob:
    accepted: list[str]
    stated_orientations: dict[str, str]  # by slide
