"""Mistakes that show only when a study's maps are laid beside each other, or beside its corrections."""

import pandas as pd

from tmasurv.cores.listed import Maps
from tmasurv.errors import InputError, Problems
from tmasurv.inputs.attributes import MAP_ATTRIBUTES, ColumnNames
from tmasurv.inputs.bags import find_column
from tmasurv.inputs.corrections import Correction
from tmasurv.inputs.positions import position_key
from tmasurv.inputs.rows import SlideRow


def check_picked_blocks(maps: Maps) -> None:
    picked: dict[tuple[str, ...], str] = {}
    for source, grid in maps.items():
        if source.block and picked.setdefault((source.path, *grid["label"].fillna("")), source.block) != source.block:
            raise InputError(
                f"{source.path} gives the same cores for different values of map_block. In a list, name the column of "
                "blocks in cohort.map_columns. For a grid, use map_sheet or map_range instead."
            )


def check_sections(slides: list[SlideRow], maps: Maps) -> None:
    """A position means the same core in every section of a block, for its drops and for the identity check."""
    seen: dict[tuple[str | None, str], tuple[str, str]] = {}
    for (block, source), slide in {(row.block, row.map): row.slide for row in slides if row.map}.items():
        for cell in maps[source][maps[source]["kind"] == "patient"].itertuples():
            patient, first = seen.setdefault((block, position_key(cell.position)), (cell.patient, slide))
            if patient.casefold() != cell.patient.casefold() and first != slide:
                raise InputError(
                    f"The slides {first} and {slide} are both of the block {block}, but their maps give "
                    f"{cell.position} to {patient} and to {cell.patient}. Correct a map, or a block's name."
                )


def check_named_positions(slides: list[SlideRow], corrections: dict[str, list[Correction]], maps: Maps) -> None:
    problems = Problems()
    for row in slides:
        lines = [line for line in corrections.get(row.slide, []) if line.names_position_alone]
        known = set(map(position_key, maps[row.map]["position"])) if lines and row.map else None
        for line in lines:
            if known is not None and position_key(line.position) not in known:
                problems.add(f"{line.place}: the map has nothing at {line.position}. Correct the position.")
    problems.raise_any()


def check_stated_columns(listed: pd.DataFrame, stated: ColumnNames) -> None:
    for attribute in MAP_ATTRIBUTES:
        name = stated.get(attribute)
        if name and find_column(listed, name) is None and find_column(listed, f"user_{name}") is None:
            raise InputError(f"No map or sheet has a filled column '{name}'. Correct cohort.map_columns.{attribute}.")
