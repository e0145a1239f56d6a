"""How well a disc of a given radius fits the tissue at each pixel, and the radius that fits a slide best."""

import numpy as np
from PIL import Image
from scipy import ndimage, signal
from skimage.draw import disk

from tmasurv.detect.tissue import absorbance, tissue_share

RADIUS_STEP = 1.15
TRIAL_RADIUS = 4.5  # pixels: each radius is tried on an image shrunk to this
ROUND = 0.45  # a square's rim is below this
WHOLE = 1.2  # a disc's fit is its cover plus its rim: near 2 for a perfect core, and 1 for half of one
CLOSEST = 1.7  # radii between two centres
OWN = 1.2  # radii within which tissue belongs to a centre


def offsets(reach: float) -> np.ndarray:
    """A kernel's pixels, as x + iy from its middle."""
    steps = np.arange(-np.ceil(reach), np.ceil(reach) + 1, dtype=np.float32)
    return steps[None, :] + 1j * steps[:, None]


def cover(tissue: np.ndarray, radius: float) -> np.ndarray:
    """The share of the disc around each pixel that is tissue."""
    disc = np.clip(radius + 0.5 - abs(offsets(radius)), 0, 1)
    return signal.fftconvolve(tissue, disc / disc.sum(), "same")


def rim(tissue: np.ndarray, radius: float) -> np.ndarray:
    """The share of the circle around each pixel along which tissue ends. It tells touching cores apart."""
    around = offsets(1.3 * radius)
    outward = around / np.maximum(abs(around), 1)
    band = np.clip(2 - abs(abs(around) / radius - 1) / 0.12, 0, 1) / (2 * np.pi * radius)
    dy, dx = np.gradient(ndimage.gaussian_filter(tissue, 0.08 * radius))
    slope = dx + 1j * dy
    # The first harmonic of an edge's direction is signed: the inside of a thin ring cancels its outside.
    # The third narrows the angle within which an edge counts, so that straight edges count for little.
    first = signal.fftconvolve(slope, band * outward.conj(), "same")
    third = signal.fftconvolve(slope * slope * slope / (dx**2 + dy**2 + 1e-9), band * outward.conj() ** 3, "same")
    return (first.real + third.real) / 2


def peaks(score: np.ndarray, distance: float, least: float) -> np.ndarray:
    """(row, column) of the local maxima above `least`, best first, none within `distance` of a better one."""
    rows, columns = np.nonzero(score > least)
    height, width = score.shape
    for down, across in np.ndindex(3, 3):
        beside = score[np.clip(rows + down - 1, 0, height - 1), np.clip(columns + across - 1, 0, width - 1)]
        top = score[rows, columns] >= beside
        rows, columns = rows[top], columns[top]
    taken = np.zeros(score.shape, bool)
    found = []
    for point in np.column_stack([rows, columns])[np.argsort(-score[rows, columns], kind="stable")]:
        if not taken[*point]:
            found.append(point)
            taken[disk(point, distance, shape=score.shape)] = True
    return np.array(found, int).reshape(-1, 2)


def within(centres: np.ndarray, distance: float, shape: tuple[int, ...]) -> np.ndarray:
    """A mask of the pixels within `distance` of any (row, column)."""
    mask = np.zeros(shape[:2], bool)
    for centre in centres:
        mask[disk(centre, distance, shape=mask.shape)] = True
    return mask


def shrink(image: np.ndarray, factor: float) -> np.ndarray:
    """Exactly `factor` times smaller, from the top left corner."""
    height, width = (max(int(side / factor), 2) for side in image.shape[:2])
    box = (0, 0, min(width * factor, image.shape[1]), min(height * factor, image.shape[0]))
    return np.asarray(Image.fromarray(image).resize((width, height), Image.Resampling.HAMMING, box, reducing_gap=3))


def typical_radius(pixels: np.ndarray, smallest: float, largest: float) -> float | None:
    """The radius at which the image holds the most round things, or None if nothing is round."""
    grey = pixels.mean(axis=2, dtype=np.float32)
    radii = np.exp(np.arange(np.log(smallest), np.log(largest), np.log(RADIUS_STEP)))
    votes = []
    for radius in radii:
        darkness = absorbance(shrink(grey, radius / TRIAL_RADIUS), TRIAL_RADIUS)
        score = rim(tissue_share(darkness, TRIAL_RADIUS), TRIAL_RADIUS)
        roundness = score[*peaks(score, 1.6 * TRIAL_RADIUS, ROUND).T] - ROUND
        # By number, dust would win; by area, one large bubble might. This lies between.
        votes.append((roundness**2).sum() * radius**1.5)
    if not any(votes):
        return None
    best = int(np.argmax(votes))
    near = slice(max(best - 2, 0), best + 3)
    return float(np.exp(np.average(np.log(radii[near]), weights=votes[near])))


def whole_discs(tissue: np.ndarray, radius: float) -> np.ndarray:
    """(row, column) of the discs that are mostly full and have much of their rim."""
    edge = rim(tissue, radius)
    centres = peaks(cover(tissue, radius) + edge, CLOSEST * radius, WHOLE)
    # A core that its neighbours hem in shows as little rim as the corner of a slab, or a stretch of a band. But
    # those go on to one side or to two, which are the first two harmonics of the tissue on a circle around them.
    turn = np.exp(2j * np.pi * np.arange(32) / 32)
    circles = centres[:, 1, None] + 1j * centres[:, 0, None] + OWN * radius * turn
    beyond = ndimage.map_coordinates(tissue, [circles.imag, circles.real], order=1) / len(turn)
    goes_on = np.maximum(abs(beyond @ turn), abs(beyond @ turn**2)) > 0.2
    return centres[edge[*centres.T] > np.where(goes_on, ROUND, 0.25)]
