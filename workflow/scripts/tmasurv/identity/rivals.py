"""The other ways in which a map might lie on a section."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum, auto
from itertools import product

import numpy as np

from tmasurv.identity.arrangement import NONE, Arrangement
from tmasurv.inputs.orientations import ORIENTATIONS, as_scanned

MAX_SHIFT = 3  # rows, and columns
MAX_SHIFT_WHEN_TURNED = 2  # rows, and columns
AS_DRAWN = ORIENTATIONS[0]


class Fault(StrEnum):
    TURNED = auto()
    SHIFTED = auto()
    TURNED_AND_SHIFTED = auto()
    SLID_ROW = auto()
    SLID_COLUMN = auto()
    REVERSED_ROW = auto()
    OTHER_MAP = auto()


@dataclass(frozen=True)
class Rival:
    """Where the tissue lies, against the map as it was laid: turned first, and then moved down and to the right."""

    fault: Fault
    orientation: str = AS_DRAWN
    rows: int = 0
    columns: int = 0
    line: str | None = None  # the first and last position of the one row or column that moved
    block: str | None = None  # whose map it is, if another's


def corrected_orientation(used: str, better: str) -> str:
    """The orientation to state for a slide that was assigned as `used`, and whose better fit is turned by `better`."""
    asymmetric = np.arange(4).reshape(2, 2)
    scan = as_scanned(as_scanned(asymmetric, better), used)
    return next(name for name in ORIENTATIONS if np.array_equal(as_scanned(asymmetric, name), scan))


def _moved(grid: np.ndarray, rows: int, columns: int, shape: tuple[int, ...]) -> np.ndarray:
    """`grid` moved down and to the right, in a frame of this shape."""
    visible = grid[max(-rows, 0) :, max(-columns, 0) :]
    moved = np.full(shape, NONE, np.int32)
    target = moved[max(rows, 0) :, max(columns, 0) :][: visible.shape[0], : visible.shape[1]]
    target[:] = visible[: target.shape[0], : target.shape[1]]
    return moved


def _whole_map_moves(grid: np.ndarray) -> Iterator[tuple[Rival, np.ndarray]]:
    """The simplest come first, and so win a tie."""
    turned = {orientation: as_scanned(grid, orientation) for orientation in ORIENTATIONS}
    for orientation in ORIENTATIONS[1:]:
        yield Rival(Fault.TURNED, orientation), _moved(turned[orientation], 0, 0, grid.shape)
    shifts = sorted(product(range(-MAX_SHIFT, MAX_SHIFT + 1), repeat=2), key=lambda shift: sum(map(abs, shift)))
    shifts.remove((0, 0))
    for rows, columns in shifts:
        yield Rival(Fault.SHIFTED, AS_DRAWN, rows, columns), _moved(grid, rows, columns, grid.shape)
    for (rows, columns), orientation in product(shifts, ORIENTATIONS[1:]):
        if max(abs(rows), abs(columns)) <= MAX_SHIFT_WHEN_TURNED:
            rival = Rival(Fault.TURNED_AND_SHIFTED, orientation, rows, columns)
            yield rival, _moved(turned[orientation], rows, columns, grid.shape)


def _line_moves(grid: np.ndarray, positions: np.ndarray) -> Iterator[tuple[Rival, np.ndarray]]:
    """`positions` names each place."""

    def name(line: np.ndarray) -> str:
        places = line[line != NONE]
        return f"{positions[places[0]]} to {positions[places[-1]]}"

    for row in np.flatnonzero((grid != NONE).any(axis=1)):
        line = name(grid[row])
        for step in (1, -1):
            slid = grid.copy()
            slid[row] = _moved(grid, 0, step, grid.shape)[row]
            yield Rival(Fault.SLID_ROW, columns=step, line=line), slid
        backwards = grid.copy()
        backwards[row] = grid[row, ::-1]
        yield Rival(Fault.REVERSED_ROW, line=line), backwards
    for column in np.flatnonzero((grid != NONE).any(axis=0)):
        line = name(grid[:, column])
        for step in (1, -1):
            slid = grid.copy()
            slid[:, column] = _moved(grid, step, 0, grid.shape)[:, column]
            yield Rival(Fault.SLID_COLUMN, rows=step, line=line), slid


class Rivals:
    """Every map's rivals, made once for all its sections."""

    def __init__(self, study: Arrangement) -> None:
        positions = study.position[study.place_core]
        self.own: list[tuple[list[Rival], np.ndarray]] = []
        for own in study.maps:
            rivals, grids = zip(*_whole_map_moves(own.grid), *_line_moves(own.grid, positions), strict=True)
            self.own.append((list(rivals), np.stack(grids)))

        side = max((max(other.grid.shape) for other in study.maps), default=0)
        turns = list(product(study.maps, ORIENTATIONS))
        self.others = [Rival(Fault.OTHER_MAP, orientation, block=other.block) for other, orientation in turns]
        self.other_grids = np.array(
            [_moved(as_scanned(other.grid, orientation), 0, 0, (side, side)) for other, orientation in turns]
        )
        self.other_map = np.repeat(np.arange(len(study.maps)), len(ORIENTATIONS))

    def of(self, map_number: int, cells: np.ndarray) -> tuple[list[Rival], np.ndarray]:
        """The rivals, and the place that each gives to each of these cells."""
        rows, columns = cells.T
        rivals, grids = self.own[map_number]
        others = np.flatnonzero(self.other_map != map_number)
        places = np.vstack([grids[:, rows, columns], self.other_grids[:, rows, columns][others]])
        return rivals + [self.others[other] for other in others], places
