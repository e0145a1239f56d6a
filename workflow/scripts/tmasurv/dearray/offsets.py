"""How far a piece of the section lies from the lines of its neighbours, and how surprising that is.

Along each axis, the cores' offsets from their lines are taken to be normal: smooth bending, an error for each line,
and each core's own scatter. A piece that has moved adds a step, which is estimated by generalised least squares.
"""

from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import cdist
from scipy.special import ndtri

from tmasurv.dearray.lattice import BOWING, SECTOR_GAP, Bend, bending_covariance
from tmasurv.dearray.lines import OFF_MAP

# Lengths are in pitches.
# A piece's cores are matched to lines after each of these shifts. The halves keep together a piece that lies midway.
TRIAL_SHIFTS = np.array([0, -0.5, 0.5, -1, 1])
LEAST_SCATTER = 0.04
NEIGHBOURS, SCATTER_QUANTILE = 3, 0.7  # the scatter is read from so many neighbours of each core, at this quantile
FOLD_REACH = 3.0
FOLD_SIZE = 1.0  # times the scatter: rough slides also fold more
LINE_ERROR = 0.6  # times the scatter
GAP_ERROR = 1.0
UNEVEN_STEP = 0.25  # lines whose distance is further than this from the usual one have a gap between them
LOOSE_SCATTER = 0.12  # added for a doubtful core, whose centre is poorly known
STRAY_SCATTER = 0.04  # added for a core that is on no line
NEIGHBOURHOOD = 2.3
OUTLIER = 3.0  # times the scatter
MOVE_RANGE = 2.0  # a piece moves by up to a pitch either way
TURN = 0.08  # radians; how far a piece that turns usually does
LARGEST_TURN = 0.2  # radians; a steeper slope is that of lines which have each slid by their own amount
# Along one axis, the chances that a piece which has moved is in place, has shifted, and has also turned.
IN_PLACE, SHIFTED, TURNED = 0.45, 0.4, 0.15
NO_INFORMATION = 0.01  # the precision that keeps a division finite


@dataclass(frozen=True)
class Offsets:
    """One axis of the cores. Each array ends in a row of zeros, which pads the sweeps."""

    precision: np.ndarray  # (cores, cores): the inverse of the offsets' covariance
    offsets: np.ndarray
    changes: np.ndarray  # (cores, trial shifts): what the line found after each shift adds to the offset
    lever: np.ndarray  # the other coordinate, by which a turn is multiplied
    log_likelihood: float  # of the offsets, against cores that lie exactly on their lines


@dataclass(frozen=True)
class Steps:
    """For each (sweep, step, trial shift). A core has moved by `shift + turn * (lever - pivot)`."""

    log_ratio: np.ndarray  # of the likelihood, against a piece that has not moved
    log_prior: np.ndarray  # the part of it that is the price of fitting a shift and a turn
    shift: np.ndarray
    turn: np.ndarray
    pivot: np.ndarray


def nearest_lines(values: np.ndarray, lines: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each value's line and its place. Beyond the map and in its gaps: OFF_MAP, and where a line would follow."""
    nearest = abs(values[..., None] - lines).argmin(axis=-1)
    beyond = np.round(values - lines[nearest])
    return np.where(beyond == 0, nearest, OFF_MAP), lines[nearest] + beyond


def measure_offsets(
    upright: np.ndarray,
    straight: np.ndarray,
    lines: tuple[np.ndarray, np.ndarray],
    doubtful: np.ndarray,
    scatter: float,
) -> list[Offsets]:
    """Across, and down. `upright` and `straight` are the cores before and after the bending is taken out."""
    found = [nearest_lines(straight[:, axis], lines[axis]) for axis in (0, 1)]
    is_stray = (found[0][0] == OFF_MAP) | (found[1][0] == OFF_MAP)
    residuals = straight - np.column_stack([places for _, places in found])
    distance = cdist(straight, straight)
    np.fill_diagonal(distance, np.inf)
    is_alone = _lone_outliers(residuals, distance, scatter) & ~is_stray
    bending = bending_covariance(upright, upright, (BOWING, Bend(FOLD_SIZE * scatter, FOLD_REACH)))

    axes = []
    for axis, (line_of, places) in enumerate(found):
        variance = np.full(len(straight), scatter**2)
        variance[doubtful] += LOOSE_SCATTER**2
        variance[is_stray] += STRAY_SCATTER**2
        variance[is_alone] += residuals[is_alone, axis] ** 2
        nearest = abs(straight[:, [axis]] - lines[axis]).argmin(axis=1)
        unevenness, sector = (values[nearest] for values in _uneven_spacing(lines[axis]))
        covariance = bending + np.diag(variance)
        covariance[(line_of[:, None] == line_of) & (line_of != OFF_MAP)] += (LINE_ERROR * scatter) ** 2
        covariance[sector[:, None] == sector] += GAP_ERROR**2
        precision = np.linalg.inv(covariance)

        measured = upright[:, axis] - places + unevenness
        # A stray may be a marker, which can lie anywhere. Its offset counts only once it is part of a piece.
        offsets = _with_predictions(measured, is_stray, precision)
        _, shifted_places = nearest_lines(straight[:, [axis]] - TRIAL_SHIFTS, lines[axis])
        changes = (measured - offsets + places)[:, None] - shifted_places
        lever = upright[:, 1 - axis] - upright[:, 1 - axis].mean()
        log_likelihood = (np.linalg.slogdet(precision * scatter**2)[1] - offsets @ precision @ offsets) / 2
        padded = (np.pad(precision, (0, 1)), _padded(offsets), _padded(changes), _padded(lever))
        axes.append(Offsets(*padded, log_likelihood))
    return axes


def _padded(values: np.ndarray) -> np.ndarray:
    return np.concatenate([values, np.zeros_like(values[:1])])


def estimate_scatter(straight: np.ndarray, lines: tuple[np.ndarray, np.ndarray]) -> float:
    """From the differences between nearest neighbours, which a piece that has moved hardly changes."""
    residuals = straight - np.column_stack([nearest_lines(straight[:, axis], lines[axis])[1] for axis in (0, 1)])
    nearest = np.argsort(cdist(straight, straight), axis=1)[:, 1 : 1 + NEIGHBOURS]
    differences = abs(_within_half(residuals[:, None] - residuals[nearest]))
    in_standard_deviations = np.sqrt(2) * ndtri((1 + SCATTER_QUANTILE) / 2)
    return max(LEAST_SCATTER, float(np.quantile(differences, SCATTER_QUANTILE) / in_standard_deviations))


def _lone_outliers(residuals: np.ndarray, distance: np.ndarray, scatter: float) -> np.ndarray:
    """Cores that are out of line in a way that no neighbour shares. They say nothing of their neighbours."""
    size = np.linalg.norm(residuals, axis=1)
    difference = np.linalg.norm(_within_half(residuals[:, None] - residuals), axis=2)
    is_shared = ((distance < NEIGHBOURHOOD) & (difference < size[:, None] / 2)).any(axis=1)
    return (size > OUTLIER * scatter) & ~is_shared


def _within_half(lengths: np.ndarray) -> np.ndarray:
    return lengths - np.round(lengths)


def _uneven_spacing(lines: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """How far each line is from where even steps would put it, and which run of even steps it belongs to."""
    steps = np.diff(lines)
    usual = np.median([1, *steps[steps < SECTOR_GAP]])
    is_gap = abs(steps - usual) > UNEVEN_STEP
    return np.cumsum([0, *np.where(is_gap, 0, steps - usual)]), np.cumsum([0, *is_gap])


def _with_predictions(values: np.ndarray, unknown: np.ndarray, precision: np.ndarray) -> np.ndarray:
    """The values, with each unknown one replaced by its expectation given the others."""
    filled = values.copy()
    pull = precision[np.ix_(unknown, ~unknown)] @ values[~unknown]
    filled[unknown] = -np.linalg.solve(precision[np.ix_(unknown, unknown)], pull)
    return filled


def fit_steps(axis: Offsets, sweeps: np.ndarray) -> Steps:
    """Fits a shift and a turn to every piece of the sweeps, which are (sweeps, steps) of cores."""
    # A piece's quadratic form is that of the piece before it, plus the new core's terms with itself and all earlier.
    length = sweeps.shape[1]
    earlier = axis.precision[sweeps[:, :, None], sweeps[:, None, :]] * (np.tri(length) - np.eye(length) / 2)
    terms = {"change": axis.changes[sweeps], "shift": np.ones((*sweeps.shape, 1)), "turn": axis.lever[sweeps, None]}
    weighted = {name: earlier @ term for name, term in terms.items()}
    weighted_offsets = (axis.precision @ axis.offsets)[sweeps, None]

    def between(one: str, other: str) -> np.ndarray:
        return np.cumsum(terms[one] * weighted[other] + terms[other] * weighted[one], axis=1)

    def with_offsets(name: str) -> np.ndarray:
        return np.cumsum(terms[name] * weighted_offsets, axis=1)

    in_place = -with_offsets("change") - between("change", "change") / 2

    shift_precision = between("shift", "shift") + NO_INFORMATION
    shift = (with_offsets("shift") + between("change", "shift")) / shift_precision
    share_of_range = np.minimum(1, np.sqrt(2 * np.pi / shift_precision) / MOVE_RANGE)
    shifted = in_place + shift**2 * shift_precision / 2 + np.log(share_of_range)

    # About this pivot, the turn's estimate is independent of the shift's.
    overlap = between("shift", "turn")
    pivot = overlap / shift_precision
    turn_precision = between("turn", "turn") - pivot * overlap + 1 / TURN**2
    turn = (with_offsets("turn") + between("change", "turn") - shift * overlap) / turn_precision
    turned = shifted + turn**2 * turn_precision / 2 - np.log(turn_precision * TURN**2) / 2

    turned[abs(turn) > LARGEST_TURN] = -np.inf

    in_place, shifted, turned = in_place + np.log(IN_PLACE), shifted + np.log(SHIFTED), turned + np.log(TURNED)
    best = np.maximum(in_place, np.maximum(shifted, turned))
    shift, turn = np.where(best == in_place, 0, shift), np.where(best == turned, turn, 0)
    explained = (shift**2 * shift_precision + turn**2 * (turn_precision + 1 / TURN**2)) / 2
    log_prior = best - (in_place - np.log(IN_PLACE)) - explained
    return Steps(best, log_prior, shift, turn, np.broadcast_to(pivot, best.shape))
