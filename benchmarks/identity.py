"""How often the identity check contradicts wrong maps and right ones, on blocks laid out from real features.

PYTHONPATH=workflow/scripts:tests python benchmarks/identity.py FOLDER

FOLDER has an .npz file for each stain, with two cores' vectors end to end for each patient, as in the HANCOCK data set
(github.com/ankilab/HANCOCK_MultimodalDataset). Each trial is a study of two blocks, the first of which has the fault.
"""

import argparse
import io
import time
from pathlib import Path

import numpy as np
import pandas as pd

from simulated_blocks import BLANK, features, lay_out, shifted, slid, spatial_pattern, table, turned
from tmasurv.identity.check import check_identity
from tmasurv.identity.picture import draw_section
from tmasurv.inputs.orientations import ORIENTATIONS

REPLICATES = 2
SHAPES = [(6, 8), (8, 8), (6, 12), (10, 12), (12, 15)]
LAYOUTS = ["adjacent", "stacked", "scattered"]
LOST = [0.0, 0.1, 0.25]
GRADIENTS = [0.0, 1.0]  # in each feature's standard deviations between cores
PATTERNS = ["gradient", "patches", "stripes", "edge", "chequered"]
FAULTS = ["turned", "shifted", "swapped", "slid_row"]
PARTS = ["wrong", "right", "no_signal", "speed"]
CODES = {"swapped": "other_map"}


def load(folder: Path) -> dict[str, np.ndarray]:
    """By stain: (patients, 2 cores, width)."""
    files = {path.stem: dict(np.load(path)) for path in sorted(folder.glob("*.npz"))}
    patients = sorted(set.intersection(*map(set, files.values())))
    return {
        stain: np.stack([vectors[patient].reshape(REPLICATES, -1) for patient in patients])
        for stain, vectors in files.items()
    }


def with_fault(maps: list[np.ndarray], fault: str, rng: np.random.Generator) -> list[np.ndarray]:
    """Where the punches of the two blocks really lie."""
    first, second = maps
    if fault == "turned":
        fitting = [name for name in ORIENTATIONS[1:] if turned(first, name).shape == first.shape]
        return [turned(first, rng.choice(fitting)), second]
    if fault == "shifted":
        step = rng.choice([-2, -1, 1, 2])
        return [shifted(first, *rng.permutation([step, 0])), second]
    if fault == "slid_row":
        return [slid(first, rng.integers(len(first)), rng.choice([-1, 1])), second]
    return [second, first] if fault == "swapped" else maps


def trial(data: dict[str, np.ndarray], stains: int, wrong: int, fault: str, rng: np.random.Generator) -> dict:
    """The first `wrong` of the stains have the fault. The fault `no_signal` shuffles each section's vectors."""
    shape, layout = SHAPES[rng.integers(len(SHAPES))], rng.choice(LAYOUTS)
    lost, gradient = rng.choice(LOST), rng.choice(GRADIENTS)
    patients = shape[0] * shape[1] // REPLICATES
    maps = [lay_out(shape, block * patients, REPLICATES, layout, rng) for block in range(2)]
    faulty = with_fault(maps, fault, rng)
    names = rng.choice(list(data), stains, replace=False).tolist()
    sections = [
        (f"B{block + 1}", stain, maps[block], faulty[block] if number < wrong else maps[block])
        for block in range(2)
        for number, stain in enumerate(names)
    ]
    cores = table(sections, REPLICATES)

    everyone, _, width = data[names[0]].shape
    chosen = rng.choice(everyone, 2 * patients, replace=False)
    kind, shared = "gradient", False
    if fault == "no_signal":
        kind, shared = rng.choice(PATTERNS), rng.random() < 0.5
    pattern = spatial_pattern(cores, kind, width, rng, shared)
    vectors = np.zeros((len(cores), width))
    for stain in names:
        rows = (cores["stain"] == stain).to_numpy()
        punches = data[stain][chosen].reshape(-1, width)
        if fault == "no_signal":
            punches = rng.permutation(punches)
        vectors[rows] = punches[cores["punch"][rows]] + gradient * punches.std(axis=0) * pattern[rows]
    vectors[(cores["punch"] == BLANK) | (rng.random(len(cores)) < lost)] = np.nan

    identity = check_identity(cores, vectors)
    found = identity.sections
    contradicted, first = found["verdict"] == "contradicted", found.iloc[0]
    code = CODES.get(fault, fault)
    limits = f"{first['untested']};{first['untested_in_block']}".split(";")
    return {
        "layout": layout,
        "positions": shape[0] * shape[1],
        "lost": lost,
        "gradient": gradient,
        "pattern": f"{kind}, {'the same on every slide' if shared else 'its own on each slide'}"
        if gradient
        else "none",
        "contradicted": contradicted[0],
        "fault_named": contradicted[0] and first["fit_code"] == code,
        "confirmed_without_caveat": first["verdict"] == "confirmed" and code not in limits,
        "other_stain_contradicted": contradicted[wrong:stains].any(),
        "sections": len(found),
        "sections_contradicted": contradicted.sum(),
        "sections_confirmed": (found["verdict"] == "confirmed").sum(),
        "any_alarm": contradicted.any(),
        "cores": found["cores"].sum(),
        "unlike_cores": len(identity.unlike_cores),
    }


def run(data: dict[str, np.ndarray], cases: list[tuple[int, int, str]], trials: int, seed: int) -> pd.DataFrame:
    rng = np.random.default_rng(seed)
    return pd.DataFrame(
        {"stains": stains, "wrong": wrong, "fault": fault, **trial(data, stains, wrong, fault, rng)}
        for stains, wrong, fault in cases
        for _ in range(trials)
    )


def wrong_maps(data: dict[str, np.ndarray], trials: int, seed: int) -> None:
    main = run(data, [(2, 1, fault) for fault in FAULTS], trials, seed)
    cases = [(stains, wrong, fault) for stains, wrong in [(1, 1), (2, 2), (3, 1)] for fault in FAULTS]
    results = pd.concat([main, run(data, cases, trials // 2, seed + 1)])
    outcomes = ["contradicted", "fault_named", "confirmed_without_caveat", "other_stain_contradicted"]
    groups = results.groupby(["stains", "wrong", "fault"], sort=False)
    print("Wrong maps, in percent")
    print((100 * groups[outcomes].mean()).round(1).assign(trials=groups.size()).to_string())
    for factor in ("layout", "positions", "lost", "gradient"):
        shares = results.pivot_table("contradicted", ["stains", "wrong", "fault"], factor)
        print(f"\nContradicted, in percent\n{(100 * shares).round(1).to_string()}")


def right_maps(data: dict[str, np.ndarray], trials: int, seed: int) -> None:
    groups = run(data, [(2, 0, "none"), (1, 0, "none")], trials, seed).groupby("stains", sort=False)
    counts = ["any_alarm", "sections", "sections_contradicted", "sections_confirmed", "cores", "unlike_cores"]
    print(f"Right maps, as counts in {trials} studies each\n{groups[counts].sum().to_string()}")


def no_signal(data: dict[str, np.ndarray], trials: int, seed: int) -> None:
    groups = run(data, [(2, 0, "no_signal"), (1, 0, "no_signal")], trials, seed).groupby("pattern")
    counts = groups[["any_alarm", "sections", "sections_contradicted", "sections_confirmed"]].sum()
    print(f"Features that say nothing of the patient, as counts\n{counts.assign(studies=groups.size()).to_string()}")


def speed(blocks: int, stains: int, width: int) -> None:
    rng = np.random.default_rng(0)
    maps = [lay_out((9, 12), 36 * block, 3, "adjacent", rng) for block in range(blocks)]
    cores = table([(f"B{n}", f"S{stain}", grid, grid) for n, grid in enumerate(maps) for stain in range(stains)], 3)
    vectors = features(cores, 3, rng, width=width).astype(np.float32)
    start = time.process_time()
    identity = check_identity(cores, vectors)
    checked = time.process_time()
    pictures = min(len(identity.sections), 27)
    for number in range(pictures):
        draw_section(identity, number).savefig(io.BytesIO(), format="png")
    each = (time.process_time() - checked) / pictures
    print(
        f"{blocks} blocks x {stains} stains, {len(cores)} cores of width {width}: "
        f"{checked - start:.1f} CPU seconds, and {each:.2f} for each picture"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--wrong-trials", type=int, default=400)
    parser.add_argument("--right-trials", type=int, default=1500)
    parser.add_argument("--seed", type=int, default=100_000)
    args = parser.parse_args()
    data = load(args.folder)
    if "wrong" in args.parts:
        wrong_maps(data, args.wrong_trials, args.seed)
    if "right" in args.parts:
        right_maps(data, args.right_trials, args.seed + 2)
    if "no_signal" in args.parts:
        no_signal(data, args.right_trials, args.seed + 3)
    if "speed" in args.parts:
        for blocks, stains in [(9, 3), (80, 3), (240, 1)]:
            speed(blocks, stains, width=1024)


if __name__ == "__main__":
    main()
