"""A slide's descriptors on disk: a byte for each value, compressed, since most are zero."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import h5py
import numpy as np
import pandas as pd

FORMAT_VERSION = 1
# A byte holds 16 times the square root: fine steps for the many small activations, and room up to 254.
VALUES = (np.arange(256, dtype=np.float32) / 16) ** 2


def write_descriptors(cores: Iterable[tuple[int, np.ndarray]], encoder: dict[str, Any], path: str | Path) -> None:
    with h5py.File(path, "w") as file:
        file.attrs.update(tmasurv_format=FORMAT_VERSION, encoder_entry=json.dumps(encoder))
        for number, descriptors in cores:
            codes = np.minimum(np.rint(16 * np.sqrt(descriptors)), 255).astype(np.uint8)
            packing = {"compression": 1, "chunks": (min(len(codes), 1024), codes.shape[1])} if len(codes) else {}
            file.create_dataset(str(number), data=codes, **packing)


def read_index(path: str | Path) -> tuple[dict[int, int], dict[str, Any]]:
    """The number of descriptors of each core, and how they were made."""
    with h5py.File(path) as file:
        return {int(number): len(file[number]) for number in file}, json.loads(file.attrs["encoder_entry"])


class Descriptors:
    """A cohort's descriptors, read from the slides' files a core at a time: a study's do not fit in memory."""

    def __init__(self, cores: pd.DataFrame) -> None:
        self._cores = cores[cores.stop > cores.start].set_index("start")

    def __getitem__(self, rows: slice) -> np.ndarray:
        """The rows must be one core's."""
        core = self._cores.loc[rows.start]
        assert core.stop == rows.stop
        with h5py.File(core.file) as file:
            return VALUES.take(file[str(core.core)][:])
