"""The table of cores as arrays: its sections, and the maps that they follow.

A *donor* is a patient and a tissue type together, since a patient's tumour need not resemble their normal tissue.
A *punch* is a block and a position: the cylinder of tissue that each of the block's sections cuts.
A *place* is a cell of a map, numbered across all the maps.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from tmasurv.identity.vectors import principal_components, standardise, unit_length, usable

NONE = -1  # no donor, punch, place or map
SECTION_COLUMNS = ["block", "stain", "slide"]

Layout = dict[tuple[int, int], int]  # a map's cells, each with a row of the table of cores


@dataclass(frozen=True)
class Map:
    block: str
    grid: np.ndarray  # the place in each cell, NONE for a blank
    origin: tuple[int, int]  # the map_row and map_column of the grid's first cell


@dataclass(frozen=True)
class Section:
    members: np.ndarray  # its rows in the table of cores
    map: int
    cores: np.ndarray  # the members that can be checked: a patient's, usable, and on the map
    cells: np.ndarray  # (cores, 2): their rows and columns in the map's grid


@dataclass(frozen=True)
class Tissue:
    cells: np.ndarray  # (cores, 2), row by row
    vectors: np.ndarray


@dataclass(frozen=True)
class Arrangement:
    # For each row of the table of cores.
    vectors: np.ndarray  # of length 1, or 0 for a core that is no evidence
    donor: np.ndarray
    punch: np.ndarray
    position: np.ndarray
    section: np.ndarray
    # For each place.
    place_core: np.ndarray  # a row of the table of cores that lies there
    place_map: np.ndarray

    sections: list[Section]
    maps: list[Map]

    def donors_at(self, places: np.ndarray) -> np.ndarray:
        return np.where(places == NONE, NONE, self.donor[self.place_core][places])

    def tissue(self, numbers: list[int]) -> Tissue:
        """The cells that these sections of one map fill, and each cell's mean vector."""
        sections = [self.sections[number] for number in numbers]
        grid = self.maps[sections[0].map].grid
        totals = np.zeros((*grid.shape, self.vectors.shape[1]), np.float32)
        for section in sections:
            totals[tuple(section.cells.T)] += self.vectors[section.cores]
        filled = totals.any(axis=2)
        return Tissue(np.argwhere(filled), unit_length(totals[filled]))


def _numbered(cores: pd.DataFrame, columns: list[str]) -> np.ndarray:
    """A number for each combination of values, in order of appearance. A missing value is a value like any other."""
    codes = [pd.factorize(cores[column])[0] for column in columns]
    return pd.factorize(np.ravel_multi_index(np.add(codes, 1), np.max(codes, axis=1, initial=0) + 2))[0]


def _layout(rows: np.ndarray, cells: np.ndarray) -> Layout:
    """Of several cores in one cell, the first stands for it."""
    layout: Layout = {}
    for row, (map_row, map_column) in zip(rows.tolist(), cells[rows].astype(int).tolist(), strict=True):
        layout.setdefault((map_row, map_column), row)
    return layout


def _merge(layouts: list[Layout], blocks: np.ndarray, donor: np.ndarray) -> tuple[list[Layout], list[int]]:
    """The distinct maps, and each section's. A block's sections share a map unless they differ on some cell."""

    def same_map(first: Layout, second: Layout) -> bool:
        if blocks[min(first.values())] != blocks[min(second.values())]:
            return False
        return all(donor[first[cell]] == donor[second[cell]] for cell in first.keys() & second.keys())

    merged: list[Layout] = []
    numbers = []
    for layout in layouts:
        if not layout:
            numbers.append(NONE)
            continue
        number = next((number for number, other in enumerate(merged) if same_map(layout, other)), len(merged))
        if number == len(merged):
            merged.append({})
        merged[number] = layout | merged[number]
        numbers.append(number)
    return merged, numbers


def _as_map(layout: Layout, block: str, first_place: int) -> Map:
    cells = np.array(list(layout))
    origin = cells.min(axis=0)
    grid = np.full(cells.max(axis=0) - origin + 1, NONE)
    grid[tuple((cells - origin).T)] = first_place + np.arange(len(cells))
    return Map(block, grid, (int(origin[0]), int(origin[1])))


def arrange(cores: pd.DataFrame, features: np.ndarray) -> Arrangement:
    cells = cores[["map_row", "map_column"]].astype("Float64").to_numpy(float, na_value=np.nan)
    blocks = cores["block"].to_numpy()
    named = cores["block"].notna().to_numpy() & cores["position"].notna().to_numpy()
    placed = named & ~np.isnan(cells).any(axis=1)
    cells = np.where(placed[:, None], cells, np.nan)
    donor = np.where(cores["patient"].notna(), _numbered(cores, ["patient", "tissue_type"]), NONE)
    # A core with no block or position is a punch of its own.
    punch = np.where(named, _numbered(cores, ["block", "position"]), len(cores) + np.arange(len(cores)))
    section = _numbered(cores, SECTION_COLUMNS)
    members = [np.flatnonzero(section == number) for number in range(section.max(initial=NONE) + 1)]

    tissue_type = _numbered(cores, ["tissue_type"])
    # Controls are left out: they differ so much from the rest that they would dominate every scale.
    has_tissue = usable(features) & (donor != NONE)
    vectors = np.zeros(features.shape, np.float32)
    for rows in members:
        rows = rows[has_tissue[rows]]
        if len(rows):
            vectors[rows] = standardise(features[rows], cells[rows], tissue_type[rows])
    vectors = principal_components(vectors)

    layouts = [_layout(rows[placed[rows]], cells) for rows in members]
    merged, map_numbers = _merge(layouts, blocks, donor)
    maps, place_core, place_map = [], list[int](), []
    for number, layout in enumerate(merged):
        maps.append(_as_map(layout, blocks[min(layout.values())], len(place_core)))
        place_core.extend(layout.values())
        place_map.extend([number] * len(layout))

    sections = []
    for rows, layout, number in zip(members, layouts, map_numbers, strict=True):
        checked = np.array(list(layout.values()), int)
        checked = checked[vectors[checked].any(axis=1)]
        origin = (0, 0) if number == NONE else maps[number].origin
        sections.append(Section(rows, number, checked, cells[checked].astype(int) - origin))
    position = cores["position"].to_numpy()
    return Arrangement(
        vectors, donor, punch, position, section, np.array(place_core, int), np.array(place_map, int), sections, maps
    )
