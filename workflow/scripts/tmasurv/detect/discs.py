"""How well a disc of a given radius fits the tissue at each pixel, and the radius that fits a slide best."""

import numpy as np
from PIL import Image
from scipy import ndimage, signal
from skimage.draw import disk


def _offsets(reach: float) -> np.ndarray:
    steps = np.arange(-np.ceil(reach), np.ceil(reach) + 1, dtype=np.float32)
    return steps[None, :] + 1j * steps[:, None]


def cover(tissue: np.ndarray, radius: float) -> np.ndarray:
    """The share of the disc around each pixel that is tissue."""
    disc = np.clip(radius + 0.5 - abs(_offsets(radius)), 0, 1)
    return signal.fftconvolve(tissue, disc / disc.sum(), "same")


def rim(tissue: np.ndarray, radius: float) -> np.ndarray:
    """The share of the circle around each pixel along which tissue ends. Unlike cover, it tells touching cores apart."""
    offsets = _offsets(1.4 * radius)
    distance = abs(offsets)
    outward = offsets / np.maximum(distance, 1)
    band = np.clip(2 - abs(distance / radius - 1) / 0.12, 0, 1) / np.float32(2 * np.pi * radius)
    dy, dx = np.gradient(ndimage.gaussian_filter(tissue, 0.08 * radius, mode="nearest"))
    slope = dx + 1j * dy
    steepness = abs(slope)
    # The first harmonic of the edge's direction is signed: the inside of a ring cancels its outside.
    # The third narrows the angle within which an edge counts, so that straight edges count for little.
    first = signal.fftconvolve(slope, band * outward.conj(), "same").real
    third = signal.fftconvolve(slope**3 / (steepness**2 + 1e-9), band * outward.conj() ** 3, "same").real
    return (first + third) / 2


def peaks(score: np.ndarray, distance: float, least: float) -> np.ndarray:
    """(x, y) of local maxima above `least`, best first, none within `distance` of a better one."""
    rows, columns = np.nonzero((score > least) & (score == ndimage.maximum_filter(score, 3)))
    taken = np.zeros(score.shape, bool)
    found = []
    for i in np.argsort(-score[rows, columns], kind="stable"):
        if not taken[rows[i], columns[i]]:
            found.append((columns[i], rows[i]))
            taken[disk((rows[i], columns[i]), distance, shape=score.shape)] = True
    return np.array(found, int).reshape(-1, 2)


def shrink(image: np.ndarray, factor: float) -> np.ndarray:
    """Means over boxes of `factor` pixels, from the top left corner."""
    height, width = (max(int(side / factor), 1) for side in image.shape[:2])
    box = (0, 0, min(width * factor, image.shape[1]), min(height * factor, image.shape[0]))
    return np.asarray(Image.fromarray(image).resize((width, height), Image.Resampling.BOX, box))


def typical_radius(tissue: np.ndarray, smallest: float, largest: float) -> float | None:
    """The radius whose round objects hold the most area, or None if nothing is round."""
    radii = smallest * 1.12 ** np.arange(np.log(largest / smallest) / np.log(1.12))
    areas = []
    for radius in radii:
        factor = max(radius / 6, 1)
        score = rim(shrink(tissue, factor), radius / factor)
        x, y = peaks(score, 1.6 * radius / factor, 0.5).T
        areas.append(((score[y, x] - 0.5) ** 2).sum() * radius**1.5)
    if not any(areas):
        return None
    near = slice(max(int(np.argmax(areas)) - 2, 0), int(np.argmax(areas)) + 3)
    return float(np.exp(np.average(np.log(radii[near]), weights=areas[near])))
