"""Where each core lies in its patient's strip."""

from collections.abc import Sequence

import pandas as pd

from tmasurv.inputs.bags import Bag


def strip_layout(cores: pd.DataFrame, bag: Bag, size: int) -> pd.DataFrame:
    """The bag's cores, with `left`: where each starts in the strip, whose patches have this size."""
    cores = bag.used_cores(cores)
    width = cores["columns"] * size
    return cores.assign(left=width.groupby(cores["patient"]).cumsum() - width)


def with_strip_places(cores: pd.DataFrame, bags: Sequence[Bag], size: int) -> pd.DataFrame:
    """A core that is in several bags gets its place in the first one's strip."""
    left = pd.concat([strip_layout(cores, bag, size)["left"] for bag in bags])
    return cores.assign(left=left[~left.index.duplicated()])
