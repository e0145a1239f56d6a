"""A core's pixels, wherever they lie: on a TMA slide or in an image of its own. All later pixel work starts here."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass
from pathlib import Path

import h5py
import numpy as np

from tmasurv.slides.glass import Colour

MASKS = ("own", "tissue")


@dataclass(frozen=True)
class Core:
    number: int
    path: str
    mpp: float  # of level 0
    origin: tuple[int, int]  # of the masks, in level-0 pixels
    downsample: float  # of the masks
    glass: Colour
    fingerprint: str  # of its pixels at low power
    own: np.ndarray  # false where the pixels may be a neighbour's, or were not scanned
    tissue: np.ndarray
    # The files of release 0.1.0 have neither of these.
    scan_sha256: str = ""
    colour: str = ""  # what its stain looks like

    @property
    def tissue_mm2(self) -> float:
        return float(self.tissue.sum() * (self.mpp * self.downsample / 1000) ** 2)


def write_cores(cores: Iterable[Core], path: str | Path) -> None:
    with h5py.File(path, "w") as file:
        for core in cores:
            group, fields = file.create_group(str(core.number)), asdict(core)
            for name in MASKS:
                group.create_dataset(name, data=fields.pop(name), compression="gzip")
            group.attrs.update(fields)


def read_cores(path: str | Path) -> list[Core]:
    with h5py.File(path) as file:
        return [_read_core(file[number]) for number in sorted(file, key=int)]


def _read_core(group: h5py.Group) -> Core:
    fields = {name: np.asarray(value).tolist() for name, value in group.attrs.items()}
    fields |= {name: tuple(fields[name]) for name in ("origin", "glass")}
    return Core(**fields, **{name: group[name][:] for name in MASKS})


def read_all_cores(files: Mapping[str, str]) -> dict[tuple[str, int], Core]:
    """By source (a slide, or a group of images) and number."""
    return {(source, core.number): core for source, path in files.items() for core in read_cores(path)}
