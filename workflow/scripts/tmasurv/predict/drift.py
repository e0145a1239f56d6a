"""Whether new features lie where the training cohort's did. Another scanner or stain moves them, and the risks too."""

import numpy as np

from tmasurv.bags.stored import Bags, copy_rows

PATIENT_MARGIN = 1.25  # beyond the training patients' 99th percentile
COHORT_SHIFT = 0.5  # standard deviations, besides what chance gives a cohort of that size


def mean_features(bags: Bags, patients: np.ndarray) -> np.ndarray:
    """NaN for a patient with no features."""
    cores = bags.cores[bags.cores.patient.isin(patients) & (bags.cores.stop > bags.cores.start)]
    spans = zip(cores.start, cores.stop, strict=True)
    sums = np.array(
        [copy_rows(bags.features, slice(start, stop)).sum(axis=0, dtype=np.float64) for start, stop in spans]
    )
    owner = {patient: index for index, patient in enumerate(patients)}
    rows, total = cores.patient.map(owner).to_numpy(), np.zeros((len(patients), sums.shape[1]))
    np.add.at(total, rows, sums)
    counts = np.bincount(rows, cores.stop - cores.start, len(patients))
    return total / np.where(counts, counts, np.nan)[:, None]


def _distance(means: np.ndarray, centre: np.ndarray, scale: np.ndarray) -> np.ndarray:
    return np.sqrt((((means - centre) / scale) ** 2).mean(axis=-1))


def fit_drift(means: np.ndarray) -> dict[str, np.ndarray]:
    centre, spread = np.nanmean(means, axis=0), np.nanstd(means, axis=0)
    scale = np.maximum(spread, np.mean(spread) / 4 + 1e-12)  # a channel that is almost never on must not decide
    limit = PATIENT_MARGIN * np.nanquantile(_distance(means, centre, scale), 0.99)
    return {"drift_centre": centre, "drift_scale": scale, "drift_limit": np.array([limit])}


def measure_drift(means: np.ndarray, fitted: dict[str, np.ndarray]) -> tuple[np.ndarray, float, bool]:
    """Who is far from the training cohort; how far the cohort's centre has moved; whether that is too far."""
    centre, scale = fitted["drift_centre"], fitted["drift_scale"]
    shift = float(_distance(np.nanmean(means, axis=0), centre, scale))
    far = _distance(means, centre, scale) > fitted["drift_limit"]
    return far, shift, bool(shift > COHORT_SHIFT + 2 / np.sqrt(len(means)))
