"""Every patch of a slide's cores, encoded once."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import Any, Protocol

import numpy as np

from tmasurv.errors import InputError
from tmasurv.features.store import SlideFeatures
from tmasurv.slides.cores import Core
from tmasurv.slides.patches import Grid, lay_grid, read_patches, tissue_cells
from tmasurv.slides.pool import progress
from tmasurv.slides.reader import made_with

STAIN_SAMPLE_ROWS = 24


class Runner(Protocol):
    precision: str

    def encode(self, rows: Sequence[Callable[[], np.ndarray]]) -> Iterator[np.ndarray]: ...


@dataclass(frozen=True)
class Row:
    """The unit of reading: the patches with tissue in one row of a core's grid."""

    core: Core
    grid: Grid
    cells: np.ndarray

    def read(self) -> np.ndarray:
        return read_patches(self.core, self.grid, int(self.cells[0, 0]), self.cells[:, 1])


def make_runner(entry: dict[str, Any], network: str, device: str, threads: int) -> Runner:
    """`network` is the weights for a GPU and the exported graph for a CPU. Each imports only what it needs."""
    if device == "cpu":
        from tmasurv.features.cpu import CpuRunner

        return CpuRunner(network, threads)
    from tmasurv.features.cuda import CudaRunner
    from tmasurv.features.network import Encoder, load_backbone

    return CudaRunner(Encoder(entry, load_backbone(entry, network)), threads)


def plan_rows(cores: list[Core], size: int, mpp: float, min_tissue: float) -> list[Row]:
    rows = []
    for core in cores:
        if core.tissue.any():
            grid = lay_grid(core, size, mpp)
            cells = tissue_cells(core, grid, min_tissue)
            rows += [Row(core, grid, cells[cells[:, 0] == row]) for row in np.unique(cells[:, 0])]
    return rows


def _restained(rows: list[Row], reference: str) -> Iterator[Callable[[], np.ndarray]]:
    from tmasurv.features.stain import fit_normaliser, reference_stains

    def read(row: Row, normalise: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
        return normalise(row.read())

    target = reference_stains(reference)
    for path, group in groupby(rows, lambda row: row.core.path):
        of_slide = list(group)
        sample = np.concatenate(
            [row.read()[:, ::4, ::4] for row in of_slide[:: 1 + len(of_slide) // STAIN_SAMPLE_ROWS]]
        )
        normalise = fit_normaliser(sample, target, path)
        yield from (partial(read, row, normalise) for row in of_slide)


def extract(
    cores: list[Core], entry: dict[str, Any], runner: Runner, min_tissue: float, stain_reference: str | None, name: str
) -> SlideFeatures:
    rows = plan_rows(cores, entry["size"], entry["mpp"], min_tissue)
    readers = list(_restained(rows, stain_reference)) if stain_reference else [row.read for row in rows]
    counts = [len(row.cells) for row in rows]
    parts = []
    with progress(f"Encoding {name}", sum(counts), "patches") as bar:
        for part in runner.encode(readers):
            parts.append(part)
            bar.update(len(part))
    features = np.concatenate(parts) if parts else np.empty((0, 0), np.float32)
    if not np.isfinite(features).all():
        raise InputError(f"`{entry['name']}` gave numbers that are not finite on {name}. Check its weights.")
    stain = hashlib.sha256(Path(stain_reference).read_bytes()).hexdigest() if stain_reference else None
    return SlideFeatures(
        features=features,
        coords=np.concatenate([np.empty((0, 2), np.int64), *(row.grid.coords(row.cells) for row in rows)]),
        core=np.repeat([row.core.number for row in rows], counts).astype(np.int32),
        side=np.repeat([row.grid.step for row in rows], counts).astype(np.float32),
        encoder=entry | {"min_tissue": min_tissue, "stain_reference_sha256": stain} | made_with(runner.precision),
    )
