"""Each core's features, less what it shares with its slide and its part of the slide."""

import numpy as np
import pandas as pd

COMPONENTS = 128  # principal components kept, so that the time does not grow with the encoder's width
POWER_ITERATIONS = 2  # of the randomised search for those components
CORES_FOR_PLANE = 12  # a section with fewer loses only its mean
CORES_FOR_SURFACE = 30  # a section with fewer loses only a plane
REWEIGHTINGS = 4  # rounds of iteratively reweighted least squares
ROUNDING = 1e-5  # a feature that varies by less than this share of its size is constant


def unit_length(vectors: np.ndarray) -> np.ndarray:
    """A vector of zeros stays as it is."""
    length = np.linalg.norm(vectors, axis=1, keepdims=True)
    return np.divide(vectors, length, out=np.zeros_like(vectors), where=length > ROUNDING)


def usable(vectors: np.ndarray) -> np.ndarray:
    """Identical vectors are placeholders or copies. They would look like one patient, and are no evidence."""
    contents = pd.Series([hash(vector.tobytes()) for vector in vectors], dtype="int64")
    return np.isfinite(vectors).all(axis=1) & ~contents.duplicated(keep=False).to_numpy()


def _trend_terms(cells: np.ndarray) -> list[np.ndarray]:
    """A smooth surface, and the array's edge, where tissue dries and stains differently."""
    if len(cells) < CORES_FOR_PLANE or np.isnan(cells).all():
        return []
    row, column = np.nan_to_num(cells - np.nanmean(cells, axis=0)).T
    if len(cells) < CORES_FOR_SURFACE:
        return [row, column]
    edge = np.isin(row, [row.min(), row.max()]) | np.isin(column, [column.min(), column.max()])
    return [row, column, row**2, column**2, row * column, edge]


def standardise(vectors: np.ndarray, cells: np.ndarray, tissue_types: np.ndarray) -> np.ndarray:
    """One section's vectors, less each tissue type's mean and the trend over `cells` (row and column, or NaN).

    The fit is robust. Otherwise one core of glass or ink would bend the trend, and so lend its look to all the rest.
    """
    vectors = vectors.astype(np.float64)
    means = [tissue_types == tissue_type for tissue_type in np.unique(tissue_types)]
    design = np.column_stack(means + _trend_terms(cells)).astype(np.float64)
    least_spread = ROUNDING * np.abs(vectors).max(axis=0)
    weights = np.ones((len(vectors), 1))
    for _ in range(REWEIGHTINGS):
        residuals = vectors - design @ (np.linalg.pinv(weights * design) @ (weights * vectors))
        spread = (weights * residuals).std(axis=0)
        residuals = np.divide(residuals, spread, out=np.zeros_like(residuals), where=spread > least_spread)
        length = np.maximum(np.linalg.norm(residuals, axis=1, keepdims=True), ROUNDING)
        weights = np.minimum(np.median(length) / length, 1)
    return unit_length(residuals)


def principal_components(vectors: np.ndarray) -> np.ndarray:
    """Unit vectors in the leading subspace, which is found as in a randomised SVD."""
    if vectors.shape[1] <= COMPONENTS:
        return vectors
    basis = np.random.default_rng(0).standard_normal((vectors.shape[1], COMPONENTS), dtype=np.float32)
    for _ in range(POWER_ITERATIONS):
        basis, _ = np.linalg.qr(vectors.T @ (vectors @ basis))
    return unit_length(vectors @ basis)
