"""Fills a folder of bags, from our feature files, from descriptors, or from files made elsewhere.

`cores` are always the rows of the table of cores that the bag uses.
"""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from tmasurv.bags.stored import write_index
from tmasurv.cache.store import joined_precisions
from tmasurv.drs.store import read_index
from tmasurv.features.foreign import read_foreign
from tmasurv.features.store import read_features


def _write_rows(parts: Iterable[tuple[int, np.ndarray]], shape: tuple[int, int], dtype: Any, path: Path) -> None:
    """Each part at its first row. Not through a memory map, which a full disk would crash."""
    with path.open("wb") as file:
        header = {"descr": np.dtype(dtype).str, "fortran_order": False, "shape": shape}
        np.lib.format.write_array_header_1_0(file, header)
        first = file.tell()
        for start, rows in parts:
            file.seek(first + start * shape[1] * np.dtype(dtype).itemsize)
            file.write(rows.astype(dtype).tobytes())


def _one_record(encoders: list[dict[str, Any]]) -> dict[str, Any]:
    """The sources' records differ in nothing but their precision."""
    return encoders[0] | {"precision": joined_precisions(encoder["precision"] for encoder in encoders)}


def gather_features(cores: pd.DataFrame, files: Mapping[str, str], folder: Path) -> None:
    """`files` has the feature file of each source. One slide is in memory at a time."""
    cores = cores.reset_index(drop=True)
    counts, width, largest = np.zeros(len(cores), int), 0, 0.0
    encoders = []
    for source, of_source in cores.groupby("source"):
        slide = read_features(files[source])
        counts[of_source.index] = np.bincount(slide.core)[of_source.core.to_numpy(int)]
        encoders.append(slide.encoder)
        width, largest = slide.features.shape[1], max(largest, np.abs(slide.features).max())
    starts, boxes = np.cumsum(counts) - counts, np.empty((counts.sum(), 3), np.float64)

    def parts() -> Iterable[tuple[int, np.ndarray]]:
        for source, of_source in cores.groupby("source"):
            slide = read_features(files[source])
            for index, number in of_source.core.items():
                rows = slide.core == number
                boxes[starts[index] :][: counts[index]] = np.column_stack([slide.coords[rows], slide.side[rows]])
                yield int(starts[index]), slide.features[rows]

    # Half precision halves what training reads, and rounds less than the encoders' own arithmetic does.
    dtype = np.float16 if largest < np.finfo(np.float16).max else np.float32
    _write_rows(parts(), (int(counts.sum()), width), dtype, folder / "features.npy")
    np.save(folder / "boxes.npy", boxes)
    write_index(cores, counts.tolist(), _one_record(encoders), folder)


def gather_descriptors(cores: pd.DataFrame, files: Mapping[str, str], folder: Path) -> None:
    """Descriptors are too many to copy, so the index points to their files."""
    cores = cores.reset_index(drop=True)
    indexes = {source: read_index(path) for source, path in files.items() if source in set(cores.source)}
    counts = [indexes[source][0][number] for source, number in zip(cores.source, cores.core, strict=True)]
    write_index(
        cores.assign(file=cores.source.map(files)),
        counts,
        _one_record([encoder for _, encoder in indexes.values()]),
        folder,
    )


def gather_foreign(cores: pd.DataFrame, encoder: dict[str, Any], folder: Path) -> None:
    cores = cores.reset_index(drop=True)
    counts = cores.patches.astype(int).tolist()
    starts = (np.cumsum(counts) - counts).tolist()
    parts = zip(starts, (read_foreign(path)[0] for path in cores["path"]), strict=True)
    dtype = np.float16 if (cores["dtype"] == "float16").all() else np.float32
    _write_rows(parts, (sum(counts), encoder["width"]), dtype, folder / "features.npy")
    write_index(cores, counts, encoder, folder)
