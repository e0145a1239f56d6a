"""Tables of cores with a known answer, for the identity check: maps, faults, and features to go with them."""

import numpy as np
import pandas as pd
from scipy.ndimage import gaussian_filter

from tmasurv.inputs.orientations import as_scanned
from tmasurv.inputs.positions import letters

BLANK = -1


def lay_out(shape, first_patient, replicates, layout, rng):
    """A grid of punches. Punch k is replicate k % replicates of patient k // replicates."""
    size = shape[0] * shape[1]
    punches = np.full(size, BLANK)
    filled = size // replicates * replicates
    punches[:filled] = first_patient * replicates + np.arange(filled)
    if layout == "scattered":
        rng.shuffle(punches)
    if layout == "stacked":
        return punches.reshape(shape[::-1]).T
    return punches.reshape(shape)


def turned(grid, orientation):
    return as_scanned(grid, orientation)


def shifted(grid, rows, columns):
    margin = max(abs(rows), abs(columns))
    padded = np.roll(np.pad(grid, margin, constant_values=BLANK), (rows, columns), (0, 1))
    return padded[margin:-margin, margin:-margin]


def slid(grid, row, step):
    moved = grid.copy()
    moved[row] = shifted(grid, 0, step)[row]
    return moved


def table(sections, replicates):
    """`sections` are (block, stain, the map, where the punches really lie). `punch` is the truth, BLANK if lost."""
    records = []
    for block, stain, drawn, truth in sections:
        for row, column in np.argwhere(drawn != BLANK).tolist():
            position, slide = f"{letters(row)}{column + 1}", f"{block}_{stain}"
            patient = f"P{drawn[row, column] // replicates}"
            records.append(
                (f"{slide}_{position}", patient, block, position, row, column, stain, None, slide, truth[row, column])
            )
    columns = "core_id patient block position map_row map_column stain tissue_type slide punch"
    return pd.DataFrame(records, columns=columns.split()).astype({"map_row": "Int64", "map_column": "Int64"})


def features(cores, replicates, rng, patient=0.6, punch=0.4, width=48):
    """Noise with a standard deviation of 1, a look for each slide, and of these sizes for each patient and punch."""
    punches = cores["punch"].to_numpy()
    count = punches.max() + 1
    vectors = rng.normal(size=(len(cores), width))
    vectors += patient * rng.normal(size=(count, width))[punches // replicates]
    vectors += punch * rng.normal(size=(count, width))[punches]
    slides, names = pd.factorize(cores["slide"])
    vectors += 3 * rng.normal(size=(len(names), width))[slides]
    vectors[punches == BLANK] = np.nan
    return vectors


def spatial_pattern(cores, kind, width, rng, shared=False):
    """Likeness that comes from a core's place alone, with a standard deviation of about 1 in each feature.

    Each slide has its own pattern unless it is `shared`. All lie along the same few directions, as staining would.
    """
    rows, columns = cores[["map_row", "map_column"]].to_numpy(int).T
    shape = (rows.max() + 1, columns.max() + 1)
    y, x = np.indices(shape)
    directions = rng.normal(size=(2, width)) / np.sqrt(2)

    def field():
        if kind == "gradient":
            angle = rng.uniform(0, 2 * np.pi)
            values = np.cos(angle) * x + np.sin(angle) * y
        elif kind == "patches":
            values = gaussian_filter(rng.normal(size=shape), 1.0)
        elif kind == "stripes":
            values = rng.normal(size=shape[0])[y]
        elif kind == "edge":
            values = rng.choice([-1, 1]) * ((x == 0) | (y == 0) | (x == x.max()) | (y == y.max()))
        elif kind == "chequered":
            values = (x + y + rng.integers(2)) % 2
        else:
            raise ValueError(kind)
        return (values - values.mean()) / values.std()

    slides, names = pd.factorize(cores["slide"])
    fields = np.array([[field() for _ in directions] for _ in names])
    if shared:
        slides = np.zeros_like(slides)
    return fields[slides, :, rows, columns] @ directions
