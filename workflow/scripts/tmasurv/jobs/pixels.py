"""The settings of the jobs that read slides and encode cores."""

from dataclasses import dataclass
from typing import Any

from tmasurv.inputs.corrections import Correction
from tmasurv.inputs.rows import Scan, SlideRow
from tmasurv.settings import MapSettings


@dataclass(frozen=True)
class DetectionJob:
    scan: Scan
    corrections: list[Correction]


@dataclass(frozen=True)
class DetectionPictureJob:
    scan: Scan
    slide: str
    synthetic: bool


@dataclass(frozen=True)
class DiameterJob:
    scan: Scan
    stated_um: float


@dataclass(frozen=True)
class AssignmentJob:
    slide: SlideRow
    maps: MapSettings
    corrections: list[Correction]
    synthetic: bool


@dataclass(frozen=True)
class SegmentationJob:
    scans: list[Scan]  # a slide, or a group of core images


@dataclass(frozen=True)
class WeightsJob:
    entry: dict[str, Any]


@dataclass(frozen=True)
class ExtractionJob:
    cache: str
    study: str  # as the cache knows it: if that changes, the job must tell the cache again what the study uses
    device: str
    min_tissue: float
    stain_reference: str | None
    corrected_slide: Scan | None  # if cores were moved or added, and the stain must be fitted as if none were


@dataclass(frozen=True)
class DescriptorJob:
    cache: str
    study: str
    device: str
    mpp: float
    min_tissue_mm2: float


@dataclass(frozen=True)
class CacheJob:
    cache: str


@dataclass(frozen=True)
class PruningJob:
    cache: str
    lists: list[str]  # of the keys that this study uses
