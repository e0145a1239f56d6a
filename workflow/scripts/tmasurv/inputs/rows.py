"""One row of a study's sheet."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Scan:
    """A slide or a core image. A stated `mpp` wins over the file's."""

    path: str
    mpp: float | None


@dataclass(frozen=True)
class MapSource:
    """Where a map is: its file, and the part of it that the slide sheet picks."""

    path: str
    sheet: str | None = None
    block: str | None = None
    cell_range: str | None = None
    sheets_block: str | None = None  # the slide's `block`, which picks from a list if `map_block` does not


@dataclass(frozen=True)
class SlideRow:
    slide: str
    path: str
    mpp: float | None = None
    map: MapSource | None = None
    orientation: str = "auto"
    corrections: str | None = None
    block: str | None = None
    attributes: dict[str, str] = field(default_factory=dict)  # stain, tissue_type and the user's own columns

    @property
    def scan(self) -> Scan:
        return Scan(self.path, self.mpp)


@dataclass(frozen=True)
class FileRow:
    """A core image, or a file of features that were made elsewhere."""

    patient: str
    path: str
    mpp: float | None = None
    attributes: dict[str, str] = field(default_factory=dict)  # as a slide's, and block and position

    @property
    def scan(self) -> Scan:
        return Scan(self.path, self.mpp)
