"""Which positions of the map have a core, as the pieces of a sweep are put back one core at a time."""

import numpy as np

from tmasurv.dearray.lines import OFF_MAP


def worth_gained(sweeps: np.ndarray, cells: np.ndarray, worth: np.ndarray) -> np.ndarray:
    """The change in the total worth of the occupied cells, for each (sweep, step, trial).

    `sweeps` are (sweeps, steps) of cores. `cells` are (cores, trials): where each core goes, and in the first trial
    where it is. A cell counts once, however many cores it has.
    """
    cells = np.pad(cells, ((0, 1), (0, 0)), constant_values=OFF_MAP)  # the last core pads the sweeps
    cells = np.where(cells == OFF_MAP, len(worth), cells)  # the last cell stands for off the map
    worth = np.append(worth, 0)
    sweep, step = np.ix_(*map(range, sweeps.shape))
    never = sweeps.shape[1]

    vacated = _steps_vacated(sweeps, cells[:, 0], len(worth))
    origins = cells[sweeps, 0]
    lost = np.where(vacated[sweep, origins] == step, worth[origins], 0)

    # A cell has a core again once it is vacant and the first core has arrived.
    targets = cells[sweeps]
    sweep, step, trial = np.ix_(*map(range, targets.shape))
    is_first = _first_arrivals(targets, len(worth))
    refilled = np.where(is_first, np.maximum(step, vacated[sweep, targets]), never)
    shape = (len(sweeps), never + 1, cells.shape[1])
    events = np.ravel_multi_index((sweep, refilled, trial), shape)
    gained = np.bincount(events.ravel(), worth[targets].ravel(), minlength=np.prod(shape)).reshape(shape)
    return np.cumsum(gained[:, :never] - lost[..., None], axis=1)


def _steps_vacated(sweeps: np.ndarray, origins: np.ndarray, cell_count: int) -> np.ndarray:
    """For each (sweep, cell), the step that takes its last core: 0 if it is empty, and past the end if a core stays."""
    count, never = sweeps.shape
    sweep = np.arange(count)[:, None]
    taken = np.full((count, len(origins)), never)
    taken[sweep, sweeps] = np.arange(never)
    vacated = np.zeros((count, cell_count), int)
    np.maximum.at(vacated, (sweep, origins), taken)
    return vacated


def _first_arrivals(targets: np.ndarray, cell_count: int) -> np.ndarray:
    """Whether no earlier core of the sweep goes to the same cell, for each (sweep, step, trial)."""
    count, never, trials = targets.shape
    sweep, step, trial = np.ix_(*map(range, targets.shape))
    # Flat indices and small integers, because ufunc.at is several times faster with them.
    arrivals = np.ravel_multi_index((sweep, targets, trial), (count, cell_count, trials))
    steps = np.broadcast_to(step, targets.shape).astype(np.int16)
    first = np.full(count * cell_count * trials, never, np.int16)
    np.minimum.at(first, arrivals.ravel(), steps.ravel())
    return first[arrivals] == steps
