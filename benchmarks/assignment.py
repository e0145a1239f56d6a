"""Cores given to the right patient, to none, and to a wrong one, on arrays with a known answer.

PYTHONPATH=workflow/scripts:tests python benchmarks/assignment.py
PYTHONPATH=workflow/scripts:tests python benchmarks/assignment.py --centres FILE

The first simulates its arrays. The second thins and reorients real ones: a CSV of slide, x, y and radius.
"""

import argparse
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from simulated_arrays import Array, contradictions, random_array, run, scanned
from tmasurv.dearray.lattice import fit_lattice
from tmasurv.inputs.orientations import ORIENTATIONS


def simulated(first_seed: int, count: int) -> Iterator[tuple[str, Array]]:
    for seed in range(first_seed, first_seed + count):
        array = random_array(seed)
        yield ("undecidable", "on one fact", "decidable")[min(contradictions(array), 2)], array


def thinned(path: Path, seed: int) -> Iterator[tuple[str, Array]]:
    """The lists have no maps. Each one's own lattice stands in, so this measures stability and not truth."""
    rng = np.random.default_rng(seed)
    for number, (_, cores) in enumerate(pd.read_csv(path).groupby("slide")):
        centres = cores[["x", "y"]].to_numpy()
        lattice = fit_lattice(centres, 2 * cores.radius.median())
        crossings, distance = lattice.locate(centres)
        column, row = crossings[distance <= lattice.tolerance].T
        picture = np.full((row.max() + 1, column.max() + 1), ".")
        picture[row, column] = "#"
        cores = cores[distance <= lattice.tolerance].assign(cell=row * picture.shape[1] + column, doubtful=False)
        for loss in (0.1, 0.3):
            kept, orientation = cores[rng.random(len(cores)) > loss], ORIENTATIONS[number % 8]
            points = scanned((kept.x + 1j * kept.y).to_numpy(), orientation)
            kept = kept.assign(x=points.real, y=points.imag, core=range(len(kept))).reset_index(drop=True)
            yield f"{loss:.0%} removed", Array(picture, picture == "#", kept, [], orientation)


def score(array: Array) -> dict[str, float]:
    start = time.process_time()
    table = run(array)
    result = {"arrays": 1, "cores": array.cores.cell.map(array.positions.patient).count()}
    result["seconds"] = time.process_time() - start
    if isinstance(table, str):
        return result | {"stopped": 1, "right": 0, "wrong": 0}
    right = table[table.status == "assigned"].eval("patient == truth")
    return result | {"stopped": 0, "right": right.sum(), "wrong": (~right).sum()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--arrays", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=100_000)
    parser.add_argument("--centres", type=Path)
    args = parser.parse_args()
    arrays = thinned(args.centres, args.seed) if args.centres else simulated(args.seed, args.arrays)
    results = pd.DataFrame({"kind": kind, **score(array)} for kind, array in arrays)
    totals = results.groupby("kind")[["arrays", "stopped", "cores", "right", "wrong"]].sum()
    print(totals.assign(percent_right=(100 * totals.right / totals.cores).round(2)))
    print(f"CPU seconds an array: median {results.seconds.median():.2f}, most {results.seconds.max():.2f}")


if __name__ == "__main__":
    main()
