"""Rows and columns from the cores' centres alone.

The centres are turned upright and scaled to pitches. A smooth field then takes out shear and bowing, after which each
row and each column is one number. Lines may lie any distance apart: what a gap means is for the map to say.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.spatial.distance import cdist


class Bend(NamedTuple):
    """A smooth distortion: how far it moves cores, and over what distance it changes."""

    size: float
    reach: float


# Lengths are in pitches.
JITTER = 0.08  # a core's scatter about its place
BOWING, FOLDS = Bend(0.8, 14.0), Bend(0.08, 3.0)
SHEAR = 0.05
# Two ways to fit, as each round's reach along a line and how supple the field is. Neighbours first follows a bowed
# line without jumping; stiff first is not led astray on a sparse, rough slide.
SCHEDULES = (
    [(reach, 1.0) for reach in (1.5, 1.5, 2.5, 2.5, 4, 6, 10, np.inf, np.inf)],
    [(4, 0.01), (4, 0.01), (6, 0.03), (np.inf, 0.03), (np.inf, 0.1), (np.inf, 0.3), (np.inf, 1.0), (np.inf, 1.0)],
)
SAME_LINE = 0.2
LINE_SPACING = 0.62  # lines are never closer
SECTOR_GAP = 1.25
TOLERANCE = (0.3, 0.35)  # how far a core may lie from its place, on the neatest and the roughest slides
TOLERANCE_IN_MEDIANS = 4.5  # of the cores' distances from their places
USUAL_STEPS = (0.73, 1.17)  # between two lines with no gap
OWN_PLACE, NEXT_PLACE = 0.5, 1.5  # along a line, how far a core's own place and its neighbour's extend
LINE_WIDTH = 0.7 * SAME_LINE  # of the kernel that finds lines

# The first guess at the pitch. Lengths are in usual distances from a core to its nearest neighbour.
NEAREST_QUANTILE = 0.4  # below the median, since lost cores only lengthen these distances
NEIGHBOUR_REACH = 1.22  # short of a diagonal
LEAST_AHEAD, MOST_ASIDE = 0.6, 0.4  # where the next core of a line lies
LONGEST_PITCH = 1.5  # lines further apart may have a lost one between them
LONGEST_STEP = 1.3  # times the lower quartile of the steps along a line
LONE_CORE_PITCH = 1.5  # diameters

INVERSION_ROUNDS, PEAK_ROUNDS = 6, 10
SD_PER_MEAN_DEVIATION = 1.25  # of a normal distribution
STRAY_DENSITY = 0.01  # for each pitch
NEXT_LINE_WEIGHT = 0.25  # of a pair of cores in neighbouring lines, against a pair in one line


@dataclass(frozen=True)
class Lattice:
    """Straight coordinates are (across, down), in pitches."""

    upright: np.ndarray  # (2, 2): pixels to pitches
    anchors: np.ndarray  # (cores, 2): the upright centres that the field was fitted on
    weights: np.ndarray  # (cores, 2)
    lines: tuple[np.ndarray, np.ndarray]  # where the columns are, and where the rows are
    tolerance: float

    @property
    def pitch(self) -> float:
        """The smaller pitch, in pixels."""
        return float(1 / np.linalg.norm(self.upright, axis=0).max())

    @property
    def spaced(self) -> list[np.ndarray]:
        """The lines, scaled so that their usual step is 1. The field shrinks a rough slide by some percent."""
        steps = [np.diff(lines) for lines in self.lines]
        usual = [np.median([1, *step[(step > USUAL_STEPS[0]) & (step < USUAL_STEPS[1])]]) for step in steps]
        return [lines / step for lines, step in zip(self.lines, usual, strict=True)]

    def straighten(self, pixels: np.ndarray) -> np.ndarray:
        points = pixels @ self.upright
        return points - bending_covariance(points, self.anchors) @ self.weights

    def to_pixels(self, straight: np.ndarray) -> np.ndarray:
        points = straight
        for _ in range(INVERSION_ROUNDS):
            points = straight + bending_covariance(points, self.anchors) @ self.weights
        return points @ np.linalg.inv(self.upright)

    def locate(self, pixels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each point's nearest (column, row), and its distance from their crossing."""
        return _nearest_crossing(self.straighten(pixels), self.lines)


def fit_lattice(centres: np.ndarray, diameter: float) -> Lattice:
    upright = _upright(centres, diameter)
    points = centres @ upright
    covariance = bending_covariance(points, points)
    weights = np.column_stack([_fit_field(points[:, axis], points[:, 1 - axis], covariance) for axis in (0, 1)])
    straight = points - covariance @ weights
    lines = _find_lines(straight[:, 0]), _find_lines(straight[:, 1])
    crossing, distance = _nearest_crossing(straight, lines)
    tolerance = float(np.clip(TOLERANCE_IN_MEDIANS * np.median(distance), *TOLERANCE))
    # Drop rows and columns that only off-grid cores support.
    held = crossing[distance <= max(tolerance, distance.min())]
    lines = lines[0][np.unique(held[:, 0])], lines[1][np.unique(held[:, 1])]
    return Lattice(upright, points, weights, lines, tolerance)


def _upright(centres: np.ndarray, diameter: float) -> np.ndarray:
    """The turn, of under 45 degrees, and the two scales that put neighbours one unit apart along the axes."""
    if len(centres) == 1:
        return np.eye(2) / (LONE_CORE_PITCH * diameter)
    points = centres @ [1, 1j]
    steps = (points - points[:, None])[~np.eye(len(points), dtype=bool)].reshape(len(points), -1)
    nearest = np.quantile(abs(steps).min(axis=1), NEAREST_QUANTILE)
    # Four times the angle is the same for a step along a row and along a column, in either direction.
    angles = np.angle(steps[abs(steps) < NEIGHBOUR_REACH * nearest])
    turn = np.angle(np.exp(4j * angles).sum()) / 4
    steps = steps * np.exp(-1j * turn)
    pitches = np.array([_pitch(steps.real, steps.imag, nearest), _pitch(steps.imag, steps.real, nearest)])
    pitches[pitches > LONGEST_PITCH * nearest] = nearest
    return np.array([[np.cos(turn), -np.sin(turn)], [np.sin(turn), np.cos(turn)]]) / pitches


def _pitch(along: np.ndarray, aside: np.ndarray, nearest: float) -> float:
    in_line = (along > LEAST_AHEAD * nearest) & (abs(aside) < MOST_ASIDE * nearest)
    ahead = np.where(in_line, along, np.inf).min(axis=1)
    ahead = ahead[np.isfinite(ahead)]
    if not len(ahead):
        return nearest
    return float(np.median(ahead[ahead <= LONGEST_STEP * np.quantile(ahead, 0.25, method="lower")]))


def bending_covariance(
    points: np.ndarray, anchors: np.ndarray, bends: tuple[Bend, ...] = (BOWING, FOLDS)
) -> np.ndarray:
    """The field's Gaussian-process prior: a shear, and Matern 5/2 terms for the bends."""
    middle, distance = np.median(anchors, axis=0), cdist(points, anchors)
    covariance = SHEAR**2 * (points - middle) @ (anchors - middle).T
    for size, reach in bends:
        scaled = np.sqrt(5) * distance / reach
        covariance += size**2 * (1 + scaled + scaled**2 / 3) * np.exp(-scaled)
    return covariance


def _fit_field(across: np.ndarray, along: np.ndarray, covariance: np.ndarray) -> np.ndarray:
    """Weights of the field that brings the cores of each line to one value of `across`."""

    def log_posterior(weights: np.ndarray) -> float:
        straight = across - covariance @ weights
        offsets = straight[:, None] - _find_lines(straight)
        shares = np.bincount(abs(offsets).argmin(axis=1), minlength=offsets.shape[1]) / len(across)
        scatter = max(JITTER, SD_PER_MEAN_DEVIATION * abs(offsets).min(axis=1).mean())
        fit = np.log(np.exp(-0.5 * (offsets / scatter) ** 2) @ shares / scatter + STRAY_DENSITY).sum()
        return fit - 0.5 * weights @ covariance @ weights

    return max((_follow_lines(across, along, covariance, schedule) for schedule in SCHEDULES), key=log_posterior)


def _follow_lines(
    across: np.ndarray, along: np.ndarray, covariance: np.ndarray, schedule: list[tuple[float, float]]
) -> np.ndarray:
    """Reweighted least squares on pairs of cores that seem to share a line."""
    apart = abs(along - along[:, None])
    weights = np.zeros(len(across))
    for reach, supple in schedule:
        straight = across - covariance @ weights
        offset = straight[:, None] - straight
        step = np.clip(np.round(offset), -1, 1)
        agreement = np.clip(1 - ((offset - step) / (2 * SAME_LINE)) ** 2, 0, None) ** 2
        links = np.where((step == 0) & (apart > OWN_PLACE) & (apart < reach), agreement, 0)
        # However many cores share its line, each is one observation.
        count = 1 + links.sum(axis=1)
        links /= np.sqrt(np.outer(count, count))
        # Neighbouring lines are held a pitch apart, or squeezing the whole array would fit best.
        links += np.where((step != 0) & (apart < NEXT_PLACE), NEXT_LINE_WEIGHT * agreement, 0)
        laplacian = np.diag(links.sum(axis=1)) - links
        misfit = laplacian @ across - (links * step).sum(axis=1)
        weights = np.linalg.solve(laplacian @ covariance + JITTER**2 / supple * np.eye(len(across)), misfit)
    return weights


def _find_lines(values: np.ndarray) -> np.ndarray:
    """The peaks of the values' density, strongest first, with none close to a stronger one."""
    peaks = np.sort(values)
    for _ in range(PEAK_ROUNDS):
        near = np.exp(-0.5 * ((peaks[:, None] - values) / LINE_WIDTH) ** 2)
        peaks = near @ values / near.sum(axis=1)
    lines: list[float] = []
    for peak in peaks[np.argsort(-near.sum(axis=1), kind="stable")]:
        if all(abs(peak - line) > LINE_SPACING for line in lines):
            lines.append(peak)
    return np.sort(lines)


def _nearest_crossing(straight: np.ndarray, lines: tuple[np.ndarray, np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    offsets = [abs(straight[:, [axis]] - lines[axis]) for axis in (0, 1)]
    crossing = np.column_stack([offset.argmin(axis=1) for offset in offsets])
    return crossing, np.hypot(*(offset.min(axis=1) for offset in offsets))
