"""Where the whole cores of a slide lead one to expect others. It is local, so rows may bow and sectors shift."""

from dataclasses import dataclass

import numpy as np
from scipy import signal
from scipy.spatial import KDTree

from tmasurv.detect.discs import offsets


@dataclass(frozen=True)
class Spacing:
    """Two images. `agreement` runs from 1 on a position, through 0 a quarter pitch off, to -1 between two.
    `support` counts the cores nearby: a direct neighbour adds 0.6, and a full array about 5."""

    agreement: np.ndarray
    support: np.ndarray


def steps(centres: np.ndarray) -> tuple[complex, complex]:
    """From a position to its neighbours along both axes of the array, as x + iy."""
    points = centres[:, 1] + 1j * centres[:, 0]
    neighbours = KDTree(centres).query(centres, min(len(centres), 7))[1][:, 1:]
    links = points[neighbours] - points[:, None]
    nearest = links[:, 0]
    turn = np.exp(1j * np.angle(((nearest / abs(nearest)) ** 4).sum()) / 4)
    found = []
    for axis in (turn, 1j * turn):
        along = links / axis * np.where((links / axis).real < 0, -1, 1)
        along = along[abs(np.angle(along)) < np.pi / 8]
        if not len(along):  # a single row or column
            along = abs(nearest)
        # Lost cores make some links two pitches long, or more.
        single = along[abs(along) < 1.4 * np.quantile(abs(along), 0.25)]
        found.append(axis * complex(np.median(single.real), np.median(single.imag)))
    return found[0], found[1]


def fit_spacing(centres: np.ndarray, radius: float, shape: tuple[int, ...]) -> Spacing:
    """`centres` are (row, column). With a single core, or with cores far apart, nothing is expected anywhere."""
    nothing = np.zeros(shape, np.float32)
    if len(centres) < 2:
        return Spacing(nothing, nothing)
    first, second = steps(centres)
    pitch = float(np.sqrt(abs(first * second)))
    if pitch > 12 * radius:
        return Spacing(nothing, nothing)
    cores = nothing.copy()
    cores[*centres.T] = 1
    around = offsets(3 * pitch)
    weight = np.exp(-0.5 * (abs(around) / pitch) ** 2) * (abs(around) > radius)  # no core vouches for itself
    support = signal.fftconvolve(cores, weight, "same")
    # Each core sends a wave along each axis, with a crest at every whole step.
    waves = []
    for step, other in ((first, second), (second, first)):
        count = (around / complex(other)).imag / float((step / other).imag)
        waves.append(signal.fftconvolve(cores, weight * np.cos(2 * np.pi * count), "same"))
    return Spacing(np.minimum(*waves) / np.maximum(support, 0.1), support)
