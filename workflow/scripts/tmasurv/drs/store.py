"""A source's descriptors on disk: a byte for each value, compressed, since most are zero."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import h5py
import numpy as np
import pandas as pd

from tmasurv import formats

# A byte holds 16 times the square root: fine steps for the many small activations, and room up to 254.
VALUES = (np.arange(256, dtype=np.float32) / 16) ** 2
ROWS_IN_A_CHUNK = 1024


def as_bytes(descriptors: np.ndarray) -> np.ndarray:
    return np.minimum(np.rint(16 * np.sqrt(descriptors)), 255).astype(np.uint8)


class DescriptorWriter:
    """Takes a core at a time, since a slide's descriptors may not fit in memory."""

    def __init__(self, file: h5py.File) -> None:
        self._file = file

    def add(self, core: int, codes: np.ndarray) -> None:
        packing = {"compression": 1, "chunks": (min(len(codes), ROWS_IN_A_CHUNK), codes.shape[1])} if len(codes) else {}
        self._file.create_dataset(str(core), data=codes, **packing)

    def describe(self, encoder: dict[str, Any]) -> None:
        self._file.attrs.update(tmasurv_format=formats.DESCRIPTORS, encoder_entry=json.dumps(encoder))


@contextmanager
def write_descriptors(path: str | Path) -> Iterator[DescriptorWriter]:
    with h5py.File(path, "w") as file:
        yield DescriptorWriter(file)


def read_index(path: str | Path) -> tuple[dict[int, int], dict[str, Any]]:
    """The number of descriptors of each core, and how they were made."""
    with h5py.File(path) as file:
        formats.require_known_format(file.attrs["tmasurv_format"], formats.DESCRIPTORS, path)
        return {int(number): len(file[number]) for number in file}, json.loads(file.attrs["encoder_entry"])


def read_codes(path: str | Path, core: int) -> np.ndarray:
    with h5py.File(path) as file:
        return file[str(core)][:]


class Descriptors:
    """A cohort's descriptors, read from the sources' files a core at a time: a study's do not fit in memory."""

    def __init__(self, cores: pd.DataFrame) -> None:
        self._cores = cores[cores.stop > cores.start].set_index("start")

    def __getitem__(self, rows: slice) -> np.ndarray:
        """The rows must be one core's."""
        core = self._cores.loc[rows.start]
        assert core.stop == rows.stop
        return VALUES.take(read_codes(core.file, core.core))
