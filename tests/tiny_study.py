"""A study small enough to run in seconds: coarse PNG slides of 21 cores, and a slice of a small network."""

import numpy as np
import pandas as pd
from PIL import Image

from runner import write_config
from slide_files import PINK, glass, paint_core

ROWS, COLUMNS, PITCH, RADIUS, MPP = 4, 6, 80, 26, 4
BLANKS = [(0, 0), (0, 1), (1, 0)]
CELLS = [cell for cell in np.ndindex(ROWS, COLUMNS) if cell not in BLANKS]
ENDPOINT = {"time": "months", "time_unit": "months", "event": "status", "event_values": ["dead"], "horizon": 40}
SETTINGS = {
    "models": ["ridge"],
    "folds": 2,
    "patches": {"size": 64, "mpp": 2},
    "encoders": ["small"],
    "encoder_entries": {"small": {"model": "resnet18.a1_in1k", "pooling": "stage", "stage": 1}},
    "drs": {"mpp": 2, "min_tissue_mm2": 0.005},
}


def centre(position):
    """x and y of a position such as B3."""
    return PITCH * int(position[1:]), PITCH * (ord(position[0]) - ord("A") + 1)


def slide_pixels(seed, colour=PINK):
    pixels = glass(PITCH * (ROWS + 1), PITCH * (COLUMNS + 2))
    for row, column in CELLS:
        paint_core(pixels, PITCH * (column + 1), PITCH * (row + 1), RADIUS, colour, seed)
    return pixels


def write_block(folder, name, seed):
    """Its slide and its map. Returns its patients, who have one core each."""
    (folder / "scans").mkdir(parents=True, exist_ok=True)
    Image.fromarray(slide_pixels(seed)).save(folder / f"scans/{name}.png")
    grid = np.full((ROWS, COLUMNS), "", object)
    for number, cell in enumerate(CELLS):
        grid[cell] = f"{name.upper()}{100 + number}"
    pd.DataFrame(grid).to_csv(folder / f"{name}_map.csv", header=False, index=False)
    return [grid[cell] for cell in CELLS]


def write_tiny_study(folder, blocks="pq", **settings):
    """Each slide names a corrections file, which is empty."""
    patients = [patient for seed, name in enumerate(blocks) for patient in write_block(folder, name, seed)]
    sheet = ["slide,path,map,orientation,corrections"]
    for name in blocks:
        sheet.append(f"{name},scans/{name}.png,{name}_map.csv,as_drawn,{name}_fixes.csv")
        (folder / f"{name}_fixes.csv").write_text("action,position,x,y,to_x,to_y,radius\n")
    (folder / "slides.csv").write_text("\n".join(sheet) + "\n")
    rng = np.random.default_rng(0)
    outcomes = {
        "months": rng.integers(1, 90, len(patients)),
        "status": rng.choice(["dead", "dead", "alive"], len(patients)),
    }
    pd.DataFrame({"id": patients, **outcomes}).to_csv(folder / "clinical.csv", index=False)
    cohort = {"slides": "slides.csv", "mpp": MPP, "clinical": "clinical.csv", "patient": "id"}
    write_config(folder, {"cohort": cohort | {"endpoints": {"os": ENDPOINT}}} | SETTINGS | settings)
