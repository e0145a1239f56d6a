"""Each core's mean features, whether or not a bag selects it."""

from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd

from tmasurv.cores.table import usable_cores
from tmasurv.drs.store import VALUES, read_codes
from tmasurv.features.foreign import read_foreign
from tmasurv.features.store import read_features
from tmasurv.inputs.encoders import DESCRIPTORS, FOREIGN


def _features(cores: pd.DataFrame, encoder: str, files: Mapping[str, str]) -> Iterator[tuple[int, np.ndarray]]:
    if encoder == FOREIGN:
        yield from ((row, read_foreign(path)[0]) for row, path in cores["path"].items())
        return
    for source, of_source in cores.groupby("source"):
        if encoder == DESCRIPTORS:
            yield from ((row, VALUES.take(read_codes(files[source], core))) for row, core in of_source["core"].items())
        else:
            slide = read_features(files[source])
            yield from ((row, slide.features[slide.core == core]) for row, core in of_source["core"].items())


def core_means(cores: pd.DataFrame, encoder: str, files: Mapping[str, str]) -> np.ndarray:
    """A row for each of `cores`, with NaN for one that is not usable. `files` has each source's features."""
    found = _features(usable_cores(cores), encoder, files)
    means = {row: features.mean(axis=0, dtype=np.float32) for row, features in found if len(features)}
    width = max(map(len, means.values()), default=1)
    return np.array([means.get(row, np.full(width, np.nan, np.float32)) for row in cores.index])
