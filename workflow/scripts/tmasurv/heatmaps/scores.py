"""Each patch's attention and its signed share of the risk."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from tmasurv.bags.stored import Bags, copy_rows


def _score_patient(model: Any, bags: Bags, cores: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    spans = list(zip(cores.start, cores.stop, strict=True))
    if not getattr(model, "by_core", False):
        spans = [(spans[0][0], spans[-1][1])]
    parts = [model.patch_scores(copy_rows(bags.features, slice(start, stop))) for start, stop in spans]
    attention, share = (np.concatenate(values) / len(parts) for values in zip(*parts, strict=True))
    # Measured from the cut-off, so that the sign means the same in every fold's model.
    return attention, share - attention * model.cutoff


def score_patches(
    models: Iterable[tuple[Any, Iterable[str]]], bags: Bags, boxes: np.ndarray, all_cores: pd.DataFrame
) -> pd.DataFrame:
    """`models` pairs each model with the patients that it did not train on.

    A patient's shares add up to their risk less the cut-off. `patch_risk` is the share times the number of patches,
    in standard deviations of that model's, so that large and small bags compare, and so do folds.
    """
    tables = []
    for number, (model, patients) in enumerate(models):
        for _, cores in bags.cores[bags.cores.patient.isin(list(patients))].groupby("patient"):
            attention, share = _score_patient(model, bags, cores)
            table = cores.loc[cores.index.repeat(cores.stop - cores.start), ["patient", "core_id"]]
            x, y, side = boxes[cores.start.min() : cores.stop.max()].T
            scores = {"attention": attention, "share": share, "patch_risk": share * len(share)}
            tables.append(table.assign(x=x.astype(int), y=y.astype(int), side=side.round(2), **scores, model=number))
    table = pd.concat(tables).sort_values("patient", kind="stable", ignore_index=True)
    of_core = all_cores.set_index("core_id").loc[table.core_id]
    table.insert(1, "slide", of_core.slide.to_numpy())
    table.insert(2, "core", of_core.core.to_numpy())
    spread = table.groupby(table.pop("model")).patch_risk.transform("std")
    return table.assign(patch_risk=table.patch_risk / spread.where(spread > 0, 1))
