"""Every patch of a source's cores. Only the cores that the cache lacks are encoded."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import Any, Protocol

import numpy as np

from tmasurv.cache.keys import core_key, stain_fit_key
from tmasurv.cache.store import Cache, Entry, joined_precisions
from tmasurv.errors import InputError
from tmasurv.features.store import SlideFeatures
from tmasurv.inputs.rows import Scan
from tmasurv.inputs.scan_files import file_sha256
from tmasurv.slides.cores import Core
from tmasurv.slides.patches import Grid, lay_grid, read_patches, tissue_cells
from tmasurv.slides.pool import progress
from tmasurv.slides.reader import Slide, made_with

STAIN_SAMPLE_ROWS = 24
Reader = Callable[[], np.ndarray]


class Runner(Protocol):
    precision: str

    def encode(self, rows: Sequence[Reader]) -> Iterator[np.ndarray]: ...


@dataclass(frozen=True)
class Row:
    """The unit of reading: the patches with tissue in one row of a core's grid."""

    core: Core
    grid: Grid
    cells: np.ndarray

    def read(self) -> np.ndarray:
        return read_patches(self.core, self.grid, int(self.cells[0, 0]), self.cells[:, 1])


@dataclass(frozen=True)
class StainNormalisation:
    reference: str
    # The fit of each scan is made on these. They are the cores as detected, so that a correction changes no other core.
    cores: list[Core]

    def cores_of(self, core: Core) -> list[Core]:
        return [other for other in self.cores if other.path == core.path]


def stain_normalisation(reference: str, cores: list[Core], corrected_slide: Scan | None) -> StainNormalisation:
    """`corrected_slide` is the cores' slide, if some of them were moved or added."""
    if corrected_slide is None:
        return StainNormalisation(reference, cores)
    from tmasurv.detect.cores import detect_cores
    from tmasurv.slides.tissue import segment_slide

    with Slide(corrected_slide.path, corrected_slide.mpp) as slide:
        return StainNormalisation(reference, list(segment_slide(slide, detect_cores(slide))))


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


def _restained(rows: list[Row], stain: StainNormalisation, plan: Callable[[list[Core]], list[Row]]) -> list[Reader]:
    from tmasurv.features.stain import fit_normaliser, reference_stains

    target = reference_stains(stain.reference)

    @cache
    def normaliser(path: str) -> Callable[[np.ndarray], np.ndarray]:
        of_scan = plan([core for core in stain.cores if core.path == path])
        sample = [row.read()[:, ::4, ::4] for row in of_scan[:: 1 + len(of_scan) // STAIN_SAMPLE_ROWS]]
        return fit_normaliser(np.concatenate(sample), target, path)

    def read(row: Row, normalise: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
        return normalise(row.read())

    return [partial(read, row, normaliser(row.core.path)) for row in rows]


def _regrouped(parts: Iterable[np.ndarray], counts: list[int]) -> Iterator[np.ndarray]:
    """The same rows, in arrays of these lengths. A runner's batches do not end where cores do."""
    remaining = iter(parts)
    held: list[np.ndarray] = []
    for count in counts:
        while sum(map(len, held)) < count:
            held.append(next(remaining))
        joined = np.concatenate(held)
        yield joined[:count]
        held = [joined[count:]]


def _encode(readers: list[Reader], counts: list[int], runner: Runner, encoder: str, source: str) -> Iterator[Entry]:
    with progress(f"Encoding {source}", sum(counts), "patches") as bar:
        for features in _regrouped(runner.encode(readers), counts):
            if not np.isfinite(features).all():
                raise InputError(f"`{encoder}` gave numbers that are not finite on {source}. Check its weights.")
            yield Entry(features, runner.precision)
            bar.update(len(features))


def extract(
    source: str,
    cores: list[Core],
    entry: dict[str, Any],
    min_tissue: float,
    stain: StainNormalisation | None,
    store: Cache,
    start_runner: Callable[[], Runner],
) -> tuple[SlideFeatures, int]:
    """The features, and the number of cores that had to be encoded. With none, no network is loaded."""
    cores = [core for core in cores if core.tissue.any()]
    plan = partial(plan_rows, size=entry["size"], mpp=entry["mpp"], min_tissue=min_tissue)
    rows_of_core = [plan([core]) for core in cores]
    encoder = entry | {"min_tissue": min_tissue, "stain_reference_sha256": stain and file_sha256(stain.reference)}
    keys = [
        core_key("features", core, encoder, stain_fit_key(stain.cores_of(core)) if stain else None) for core in cores
    ]

    def encode(missing: list[int]) -> Iterator[Entry]:
        rows = [row for place in missing for row in rows_of_core[place]]
        readers = _restained(rows, stain, plan) if stain else [row.read for row in rows]
        counts = [sum(len(row.cells) for row in rows_of_core[place]) for place in missing]
        return _encode(readers, counts, start_runner(), entry["name"], source)

    encoded = store.fill(f"{entry['name']}/{source}", keys, encode)
    entries = [store.fetch(key) for key in keys]
    rows = [row for own in rows_of_core for row in own]
    counts = [len(row.cells) for row in rows]
    features = SlideFeatures(
        features=np.concatenate([one.values for one in entries]) if entries else np.empty((0, 0), np.float32),
        coords=np.concatenate([np.empty((0, 2), np.int64), *(row.grid.coords(row.cells) for row in rows)]),
        core=np.repeat([row.core.number for row in rows], counts).astype(np.int32),
        side=np.repeat([row.grid.step for row in rows], counts).astype(np.float32),
        encoder=encoder | made_with(joined_precisions(one.precision for one in entries)),
    )
    return features, encoded
