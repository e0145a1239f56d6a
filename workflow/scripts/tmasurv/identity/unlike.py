"""Single cores that are unlike the rest of their patient's."""

import numpy as np
import pandas as pd
from scipy.stats import median_abs_deviation

from tmasurv.identity.arrangement import Arrangement
from tmasurv.identity.evidence import MIN_CORES
from tmasurv.identity.vectors import ROUNDING, unit_length

MIN_SCORE = 2.5  # robust standard deviations below the section's median likeness
MIN_MEDIAN = 1.0  # robust standard deviations above zero; below this, replicates are too unlike to single one out
STRANGER_QUANTILE = 0.9  # a core that is more like its donor than this share of the section is not listed


def _group_sums(vectors: np.ndarray, *groups: np.ndarray) -> np.ndarray:
    return pd.DataFrame(vectors).groupby(list(groups)).transform("sum").to_numpy()


def unlike_scores(study: Arrangement, trusted: np.ndarray) -> np.ndarray:
    """For each core, its score if it is to be listed, and NaN if not. Only the `trusted` sections take part."""
    vectors = np.where(trusted[study.section, None], study.vectors, 0).astype(np.float64)
    # A punch from the wrong patient resembles itself in every section, so only the donor's other punches count.
    rest = unit_length(_group_sums(vectors, study.donor) - _group_sums(vectors, study.donor, study.punch))
    likeness = (vectors * rest).sum(axis=1)
    compared = vectors.any(axis=1) & rest.any(axis=1)

    scores = np.full(len(vectors), np.nan)
    for section in study.sections:
        cores = section.members[compared[section.members]]
        if len(cores) < MIN_CORES:
            continue
        median = np.median(likeness[cores])
        spread = max(median_abs_deviation(likeness[cores], scale="normal"), ROUNDING)
        if median < MIN_MEDIAN * spread:
            continue
        score = (median - likeness[cores]) / spread
        for core, value in zip(cores[score >= MIN_SCORE], score[score >= MIN_SCORE], strict=True):
            if likeness[core] <= np.quantile(vectors[cores] @ rest[core], STRANGER_QUANTILE):
                scores[core] = value
    return scores
