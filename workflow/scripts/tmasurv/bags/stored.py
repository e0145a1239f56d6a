"""One bag's features from one encoder, in the order of the strips: each patient's bag is a run of rows."""

import mmap
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from tmasurv.tables import read_json, read_result, write_json, write_table


@dataclass(frozen=True)
class Bags:
    features: Any  # (patches, width), left on disk
    cores: pd.DataFrame  # core_id, patient, and its rows: start, and stop after the last


def write_index(cores: pd.DataFrame, counts: list[int], encoder: dict[str, Any], folder: Path) -> None:
    stop = np.cumsum(counts, dtype=np.int64)
    columns = cores.columns.intersection(["core_id", "patient", "core", "file"])
    write_table(cores[columns].assign(start=stop - counts, stop=stop), folder / "cores.csv")
    write_json(encoder, folder / "encoder.json")


def read_bags(folder: str | Path) -> Bags:
    cores = read_result(Path(folder) / "cores.csv")
    if "file" in cores:
        from tmasurv.drs.store import Descriptors  # spares the other models h5py's import

        return Bags(Descriptors(cores), cores)
    return Bags(np.load(Path(folder) / "features.npy", mmap_mode="r"), cores)


def read_encoder(folder: str | Path) -> dict[str, Any]:
    return read_json(Path(folder) / "encoder.json")


def read_boxes(folder: str | Path) -> np.ndarray:
    """(patches, 3): x, y and side of each row of the features, in its slide's level-0 pixels."""
    return np.load(Path(folder) / "boxes.npy")


def copy_rows(features: Any, rows: slice | np.ndarray) -> np.ndarray:
    """A copy, in the stored precision."""
    values = np.array(features[rows])
    # Pages of a mapped file count as the job's memory until they are handed back.
    if isinstance(features, np.memmap) and isinstance(features.base, mmap.mmap):
        features.base.madvise(mmap.MADV_DONTNEED)
    return values
