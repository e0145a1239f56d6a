"""The demo's patients, maps and slides. A patient's hazard rises with the planted pattern and with stage."""

from math import ceil
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image

from tmasurv.demo.tissue import GLASS, MPP, draw_core, textures
from tmasurv.strips.pyramid import write_pyramid
from tmasurv.tables import write_table

COLUMNS, GAP, CORES = 11, 4, 2
BLANK_CORNER = {(0, 0), (0, 1), (0, 2), (1, 0)}  # shows which way up the block is
LOST = 0.04
TILE = 256
TRUTH_SHRINK = 16


def simulate_patients(count: int, rng: np.random.Generator) -> pd.DataFrame:
    tissue_risk, stage = rng.normal(size=count), rng.integers(0, 3, count)
    cancer = rng.exponential(110 * np.exp(-1.4 * tissue_risk - 0.6 * stage))
    other, last_contact = rng.exponential(700, count), rng.uniform(48, 180, count)
    times = np.stack([cancer, other, last_contact])

    def score() -> np.ndarray:
        group = np.where(tissue_risk + rng.normal(0, 1.2, count) > 0, "high", "low")
        return np.where(rng.random(count) < 0.04, "not evaluable", group)

    return pd.DataFrame(
        {
            "patient_id": [f"P{number + 1:03d}" for number in range(count)],
            "months": np.ceil(times.min(axis=0)).astype(int),
            "status": np.array(["died of cancer", "died of other cause", "alive"])[times.argmin(axis=0)],
            "age": rng.integers(45, 85, count),
            "sex": rng.choice(["female", "male"], count),
            "stage": np.where(rng.random(count) < 0.04, "NA", np.array(["I", "II", "III"])[stage]),
            **{f"reader_{number}": score() for number in (1, 2, 3)},
            "pleomorphism": np.where(tissue_risk + rng.normal(size=count) > 0, "marked", "mild"),
            "tissue_risk": tissue_risk,
        }
    )


def lay_block(patients: pd.DataFrame) -> pd.DataFrame:
    cores = patients.loc[patients.index.repeat(CORES)].reset_index(drop=True)
    cells = (divmod(index, COLUMNS) for index in range(2 * len(cores) + 2 * COLUMNS))
    cores[["row", "column"]] = [cell for cell in cells if cell[1] != GAP and cell not in BLANK_CORNER][: len(cores)]
    return cores


def draw_slide(
    block: pd.DataFrame, kinds: tuple[Image.Image, Image.Image], core_um: float, path: Path, rng: np.random.Generator
) -> None:
    """Also writes where the pattern lies, as a mask TRUTH_SHRINK times smaller, for checking the heatmaps."""
    side, cores = round(core_um / MPP), block[rng.random(len(block)) > LOST]
    points = (cores.column + 1j * cores.row).to_numpy() + rng.normal(0, 0.03, (len(cores), 2)) @ [1, 1j]
    points *= 1.4 * side * np.exp(1j * rng.uniform(-0.06, 0.06))
    corners = np.column_stack([axis - axis.min() + side for axis in (points.real, points.imag)]).astype(int)
    width, height = (ceil((extent + 2 * side) / TILE) * TILE for extent in corners.max(axis=0))
    slide, truth = Image.new("RGB", (width, height), GLASS), Image.new("1", (width, height))
    shares = 1 / (1 + np.exp(0.4 - 1.6 * cores.tissue_risk - rng.normal(0, 0.4, len(cores))))
    for (left, top), share in zip(corners.tolist(), shares, strict=True):
        core, outline, pattern = draw_core(kinds, side, share, rng)
        slide.paste(core, (left, top), outline)
        truth.paste(Image.fromarray(pattern), (left, top), outline)
    bands = (np.asarray(slide.crop((0, top, width, top + TILE))) for top in range(0, height, TILE))
    write_pyramid(bands, (height, width), TILE, MPP, path)
    truth.resize((width // TRUTH_SHRINK, height // TRUTH_SHRINK)).save(path.with_suffix(".planted.png"))


def draw_cohort(sheet: pd.DataFrame, patients_per_slide: int, core_um: float, folder: Path) -> None:
    """`sheet` has slide, path and map, from `folder`."""
    rng = np.random.default_rng(0)
    patients, kinds = simulate_patients(len(sheet) * patients_per_slide, rng), textures(rng)
    for number, row in enumerate(sheet.itertuples()):
        block = lay_block(patients[number * patients_per_slide :][:patients_per_slide])
        grid = block.pivot(index="row", columns="column", values="patient_id").reindex(columns=range(COLUMNS))
        grid.to_csv(folder / row.map, header=False, index=False)
        draw_slide(block, kinds, core_um, folder / row.path, rng)
    write_table(patients.drop(columns="tissue_risk"), folder / "clinical.csv")
    write_table(sheet, folder / "slides.csv")
