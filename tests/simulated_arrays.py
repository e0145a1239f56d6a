"""Arrays with a known answer: a map, and the centres that a distorted section of its block would show."""

from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
import pandas as pd

from tmasurv.dearray.assign import assign_cores
from tmasurv.dearray.decide import Match, objection
from tmasurv.inputs.orientations import ORIENTATIONS, as_scanned

PITCH = 1500
KINDS = {"#": "patient", ".": "blank", "c": "control", "?": "unknown"}


@dataclass
class Array:
    picture: np.ndarray  # the map, in the characters of KINDS
    kept: np.ndarray  # where the section has a core
    cores: pd.DataFrame  # with each core's true `cell`, -1 for a marker
    places: list  # of the map's rows and columns in the block, in pitches
    orientation: str
    stated: str = "auto"

    @property
    def positions(self):
        return positions_of(self.picture)


def picture_of(text):
    return np.array([list(line) for line in text.split()])


def positions_of(picture):
    row, column = np.indices(picture.shape).reshape(2, -1)
    kind = pd.Series(picture.ravel()).map(KINDS)
    position = [f"{chr(65 + r)}{c + 1}" for r, c in zip(row, column, strict=True)]
    patient = pd.Series([f"P{cell:03d}" for cell in range(picture.size)]).where(kind == "patient")
    label = patient.mask(kind == "control", "liver")
    return pd.DataFrame(
        {"row": row, "column": column, "position": position, "label": label, "patient": patient, "kind": kind}
    )


def scanned(points, orientation):
    """Points are x + iy. As y points down, i turns them clockwise."""
    points = -points.conj() if orientation.startswith("mirror") else points
    return points * 1j ** (int(orientation.partition("rot")[2] or 0) // 90)


def section(picture, kept=None, orientation="as_drawn", rng=None, places=None, markers=(), distort=None, jitter=0.04):
    """`places` are the rows' and the columns', and `markers` are (x, y), all in pitches as the map is drawn."""
    rng = rng or np.random.default_rng(0)
    kept = np.isin(picture, ["#", "c"]) if kept is None else kept
    rows, columns = places or map(np.arange, picture.shape)
    row, column = np.nonzero(kept)
    points = np.array([*(columns[column] + 1j * rows[row]), *(complex(*marker) for marker in markers)])
    points += rng.normal(0, jitter, (len(points), 2)) @ [1, 1j]
    points = distort(points) if distort else points
    points = scanned(points, orientation) * PITCH
    cells = [*np.flatnonzero(kept), *[-1] * len(markers)]
    x, y = (part - part.min() + 2 * PITCH for part in (points.real, points.imag))
    cores = pd.DataFrame({"x": x, "y": y, "radius": 0.35 * PITCH, "doubtful": False, "cell": cells})
    cores = cores.sample(frac=1, random_state=rng).reset_index(drop=True)
    return Array(picture, kept, cores.assign(core=cores.index), [rows, columns], orientation)


def warp(rng):
    """Up to: a turn of 12 degrees, a shear of 3, pitches 16% apart, and bows of 1.2 pitches from end to middle."""
    turn, shear = np.radians(rng.uniform(-1, 1, 2) * [12, 3])
    stretch, bows, fan = 1.16 ** rng.uniform(-1, 1), rng.uniform(-1, 1, 2) * [1.2, 0.6], rng.uniform(-0.05, 0.05)
    waves, phases = rng.uniform(-0.15, 0.15, 2), rng.uniform(0, 2 * np.pi, 2)

    def distort(points):
        x, y = (part - (part.min() + part.max()) / 2 for part in (points.real, points.imag))
        u, v = x / max(x.max(), 7), y / max(y.max(), 7)
        across = x * (1 + fan * v) + np.tan(shear) * y + bows[1] * v**2 + waves[0] * np.sin(y / 2 + phases[0])
        down = y * stretch + bows[0] * u**2 + waves[1] * np.sin(x / 2 + phases[1])
        return (across + 1j * down) * np.exp(1j * turn)

    return distort


def random_array(seed, most_lost=None):
    """Up to 45% of the positions are empty, or else up to `most_lost` of the cores are lost one by one."""
    rng = np.random.default_rng(seed)
    shape = rng.integers(5, [15, 21])
    picture = np.full(shape, "#")
    style = rng.choice(["full", "corner", "scattered", "both"], p=[0.2, 0.3, 0.2, 0.3])
    if style in ("corner", "both"):
        picture[0, : rng.integers(2, 4)] = picture[1, 0] = "."
        picture[-1, rng.integers(shape[1] // 2, shape[1] + 1) :] = "."
    if style in ("scattered", "both"):
        picture[rng.random(shape) < rng.uniform(0.04, 0.15)] = "."
    picture[(rng.random(shape) < 0.03) & (picture == "#")] = "c"
    most_lost = most_lost or 0.45 - (picture == ".").mean().clip(max=0.4)
    kept = (picture != ".") & (rng.random(shape) > rng.uniform(0, most_lost))
    if rng.random() < 0.2:
        picture[rng.random(shape) < 0.05] = "?"

    places, separators = [], rng.choice([0, 1, 2], p=[0.3, 0.5, 0.2])
    for axis, count in enumerate(shape):
        steps, gaps = np.ones(count), np.arange(0, count - 2, rng.integers(4, 8))[1:] if rng.random() < 0.5 else []
        # A gap of a whole pitch that the map omits looks exactly like a lost line.
        steps[gaps] = rng.uniform(1.6, 2.1 if separators else 1.75, len(gaps))
        for line, chance in ((rng.integers(1, count - 1), 0.15), (rng.choice([0, -1]), 0.12)):
            np.moveaxis(kept, axis, 0)[line] &= rng.random() > chance
        before = np.repeat(gaps, separators).astype(int)
        picture, kept = np.insert(picture, before, ".", axis), np.insert(kept, before, False, axis)
        places.append(np.insert(np.cumsum(steps), before, 0))

    ends = np.array([[1, places[1][-1]], [1, places[0][-1]]])
    sides = [(0, 0), (0, 1), (1, 0), (1, 1)]
    markers = [
        [
            ends[axis, side] + (2 * side - 1) * rng.uniform(low, 2.5)
            for axis, side, low in zip((0, 1), sides[corner], (1.2, -1), strict=True)
        ]
        for corner in rng.choice(4, rng.choice(3, p=[0.6, 0.3, 0.1]), replace=False)
    ]
    orientation = ORIENTATIONS[seed % 8]
    array = section(picture, kept, orientation, rng, places, markers, warp(rng), rng.uniform(0.02, 0.07))
    return replace(array, stated=orientation if rng.random() < (0.6 if style == "full" else 0.2) else "auto")


def composed_array(patients, seed):
    """Three cores a patient, row by row, around a blank corner and a blank column. One core in twenty is lost."""
    rng = np.random.default_rng(seed)
    picture = np.full((10, 13), "#")
    picture[:, 5] = picture[0, :2] = picture[1, 0] = "."
    picture.ravel()[np.flatnonzero(picture == "#")[3 * patients :]] = "."
    picture = picture[(picture == "#").any(axis=1)]
    kept, turn = (picture == "#") & (rng.random(picture.shape) > 0.05), np.exp(1j * rng.uniform(-0.1, 0.1))
    return section(picture, kept, rng=rng, distort=lambda points: points * turn)


def contradictions(array):
    """From the truth alone: the fewest facts that speak against any other placing of the section on the map.

    A fact is a core on a blank or off the map, or a distance between lines that the map does not explain. Three or
    more extra gaps in the lines that the section has are one fact together. Placings that move only a few cores do not
    count. With 0 the array is undecidable, and with 2 or more it is decidable.
    """
    blank = array.picture == "."
    cells = np.arange(blank.size).reshape(blank.shape)
    lines = [np.flatnonzero(array.kept.any(axis=1 - axis)) for axis in (0, 1)]
    gaps = [np.diff(places[kept]) for places, kept in zip(array.places, lines, strict=True)]
    row, column = np.nonzero(array.kept[np.ix_(*lines)])
    truth = cells[np.ix_(*lines)][row, column]
    separated = blank.all(axis=0).any() or blank.all(axis=1).any()
    omits_gaps = not separated and any((np.diff(places) > 1.1).any() for places in array.places)
    fewest = np.inf
    for orientation in ORIENTATIONS if array.stated == "auto" else ["as_drawn"]:
        room = as_scanned(np.where(blank, -1, cells), orientation)
        (rows, row_faults), (columns, column_faults) = (
            _placings(gaps[axis], np.flatnonzero((room >= 0).any(axis=1 - axis)), omits_gaps) for axis in (0, 1)
        )
        placed = np.pad(room, (0, 1), constant_values=-1)[rows[:, None, row], columns[None, :, column]]
        faults = (placed == -1).sum(axis=2) + row_faults[:, None] + column_faults
        filled = np.pad(room >= 0, (0, 1))
        expected = filled[rows].sum(axis=1)[:, columns].sum(axis=2)
        faults += expected >= (~blank[np.ix_(*lines)]).sum() + 3
        other = (placed != truth).sum(axis=2) > max(2, 0.05 * len(truth))
        fewest = min(fewest, faults[other].min(initial=99))
    return int(fewest)


def _placings(gaps, drawn, omits_gaps):
    """The rising choices of map lines (or -1, beyond an end) for the section's, with under three unexplained gaps."""
    count = len(gaps) + 1
    if not 0 <= len(drawn) + 2 - count <= 7:
        return np.empty((0, count), int), np.empty(0, int)
    chosen = np.array(list(combinations(range(len(drawn) + 2), count)))
    steps = np.diff(chosen)
    separated = np.diff(np.array([drawn[0] - 1, *drawn, drawn[-1] + 1])[chosen]) > steps
    extra = gaps - steps
    explained = np.where(extra > 0.25, separated | omits_gaps, (extra > -0.25) & ~separated)
    faults = (~explained).sum(axis=1)
    return np.array([-1, *drawn, -1])[chosen][faults < 3], faults[faults < 3]


def run(array):
    """The reason why the array stops, or its table with each core's `truth`."""
    positions = array.positions
    match = Match(array.cores.assign(pin=array.cores.get("pin", -1)), positions, array.stated)
    if reason := objection(match):
        return reason
    table = assign_cores(match, match.best, array.cores[:0]).table
    return table.assign(truth=table.core.map(array.cores.set_index("core").cell.map(positions.patient)))
