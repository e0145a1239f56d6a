"""Cores given to the right patient, to none, and to a wrong one, on arrays with a known answer.

PYTHONPATH=workflow/scripts:tests python benchmarks/assignment.py [--moved] [--centres FILE]

The arrays are simulated, or with --centres they are real ones, thinned and reoriented: a CSV of slide, x, y and radius.
With --moved, a piece of each has slid or turned.
"""

import argparse
from collections.abc import Iterator
from dataclasses import replace
from itertools import count, cycle, islice
from pathlib import Path

import numpy as np
import pandas as pd

from moved_arrays import MOVES, NO_TRACE, random_move, visible_offsets
from simulated_arrays import Array, contradictions, random_array, run, scanned
from tmasurv.dearray.lattice import fit_lattice
from tmasurv.inputs.orientations import ORIENTATIONS

MOST_LOST = 0.3  # share of the cores, in arrays with a piece that has moved
DECIDABLE = 2  # contradictions of every wrong fit

Cases = Iterator[tuple[str, Array]]


def simulated(first_seed: int) -> Cases:
    for seed in count(first_seed):
        array = random_array(seed)
        yield ("undecidable", "on one contradiction", "decidable")[min(contradictions(array), DECIDABLE)], array


def simulated_and_moved(first_seed: int) -> Cases:
    """Only arrays that were decidable before the move: the others stop whether or not a piece has moved."""
    kinds = cycle(MOVES)
    for seed in count(first_seed):
        array = random_array(seed, MOST_LOST)
        if contradictions(array) >= DECIDABLE:
            kind = next(kinds)
            yield kind, random_move(array, kind, np.random.default_rng([seed, 1]))


def real_arrays(path: Path) -> Iterator[Array]:
    """The lists have no maps. Each one's own lattice stands in, so they measure stability and not truth."""
    for _, cores in pd.read_csv(path).groupby("slide"):
        centres = cores[["x", "y"]].to_numpy()
        lattice = fit_lattice(centres, 2 * cores.radius.median())
        crossings, distance = lattice.locate(centres)
        column, row = crossings[distance <= lattice.tolerance].T
        picture = np.full((row.max() + 1, column.max() + 1), ".")
        picture[row, column] = "#"
        cores = cores[distance <= lattice.tolerance].assign(cell=row * picture.shape[1] + column, doubtful=False)
        yield Array(picture, picture == "#", cores, lattice.spaced[::-1], "as_drawn")


def thin(array: Array, loss: float, orientation: str, rng: np.random.Generator) -> Array:
    kept = array.cores[rng.random(len(array.cores)) > loss]
    points = scanned((kept.x + 1j * kept.y).to_numpy(), orientation)
    kept = kept.assign(x=points.real, y=points.imag, core=range(len(kept))).reset_index(drop=True)
    return replace(array, cores=kept, orientation=orientation)


def thinned(path: Path, seed: int) -> Cases:
    rng = np.random.default_rng(seed)
    for array, orientation in zip(real_arrays(path), cycle(ORIENTATIONS)):
        for loss in (0.1, 0.3):
            yield f"{loss:.0%} removed", thin(array, loss, orientation, rng)


def thinned_and_moved(path: Path, seed: int) -> Cases:
    rng = np.random.default_rng(seed)
    for array, kind in zip(cycle(real_arrays(path)), cycle(MOVES)):
        yield kind, random_move(thin(array, rng.uniform(0, MOST_LOST), rng.choice(ORIENTATIONS), rng), kind, rng)


def outcomes(array: Array) -> pd.DataFrame:
    """A row for each core. Its `offset` is that of `visible_offsets`, and is missing if the core did not move."""
    table = run(array)
    cores = array.cores.assign(truth=array.cores.cell.map(array.positions.patient), stopped=isinstance(table, str))
    cores["offset"] = visible_offsets(array) if "piece" in cores else np.nan
    given = {} if isinstance(table, str) else table[table.status == "assigned"].set_index("core").patient
    patient = cores.core.map(given)
    cores["right"] = patient.notna() & (patient == cores.truth)
    cores["wrong"] = patient.notna() & ~cores.right
    return cores[["truth", "stopped", "offset", "right", "wrong"]]


def summary(cores: pd.DataFrame) -> pd.Series:
    patients = cores[cores.truth.notna()]
    still, moved = patients[patients.offset.isna()], patients[patients.offset.notna()]
    wrong = cores[cores.wrong]
    no_trace = wrong.offset <= NO_TRACE
    figures = {
        "arrays": cores.number.nunique(),
        "stopped": cores.number[cores.stopped].nunique(),
        "unmoved": len(still),
        "right": still.right.sum(),
        "% right": round(100 * still.right.mean(), 2),
        "moved": len(moved),
        "moved, % right": round(100 * moved.right.mean(), 2),
        "wrong": (~no_trace).sum(),
        "in arrays": wrong.number[~no_trace].nunique(),
        "moved, no trace": (moved.offset <= NO_TRACE).sum(),
        "of those, wrong": no_trace.sum(),
    }
    return pd.Series(figures, dtype=object)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--arrays", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=100_000)
    parser.add_argument("--centres", type=Path)
    parser.add_argument("--moved", action="store_true")
    args = parser.parse_args()
    if args.centres:
        cases = (thinned_and_moved if args.moved else thinned)(args.centres, args.seed)
    else:
        cases = (simulated_and_moved if args.moved else simulated)(args.seed)

    results = []
    for number, (kind, array) in enumerate(islice(cases, args.arrays)):
        results.append(cores := outcomes(array).assign(kind=kind, number=number))
        if cores.wrong.any():
            offsets = cores.offset[cores.wrong].round(2).unique()
            print(f"Array {number} ({kind}): {cores.wrong.sum()} of {len(cores)} wrong, at offsets {offsets}")
    cores = pd.concat(results, ignore_index=True)
    rows = {kind: summary(group) for kind, group in cores.groupby("kind")} | {"all": summary(cores)}
    print(pd.DataFrame(rows).T.to_string())


if __name__ == "__main__":
    main()
