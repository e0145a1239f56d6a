"""One slide, from its cores, map and corrections to an assignment, or to a stop with what is needed to settle it."""

import numpy as np
import pandas as pd

from tmasurv.dearray.advice import MOST_CHOICES, advice, choices
from tmasurv.dearray.assign import Assignment, assign_cores
from tmasurv.dearray.decide import Match, objection
from tmasurv.dearray.pictures import draw_candidates, save_small
from tmasurv.dearray.pins import apply_pins, drop_positions
from tmasurv.dearray.qupath import assign_from_grid, write_grid
from tmasurv.errors import InputError, Problems
from tmasurv.inputs.corrections import Correction, is_qupath_grid
from tmasurv.inputs.rows import SlideRow
from tmasurv.slides.glass import estimate_glass
from tmasurv.slides.reader import Overview

# Lenient, so that a shred of the palest core passes.
STAINED = 8  # grey levels below the glass
LEAST_TISSUE = 0.02  # of the square inside a core


def assign_slide(
    row: SlideRow,
    corrections: list[Correction],
    overview: Overview,
    cores: pd.DataFrame,
    positions: pd.DataFrame,
    picture: str,
    grid: str,
) -> Assignment:
    """If the slide stops, its candidates are drawn to `picture`, and the first is written to `grid` for QuPath."""
    positions = positions.sort_values(["row", "column"], ignore_index=True)
    by_position = [line for line in corrections if line.names_position_alone]
    by_point = [line for line in corrections if not line.names_position_alone]
    _require_tissue(overview, by_point, cores.radius.median())
    if is_qupath_grid(row.corrections):
        assignment = assign_from_grid(cores, positions, by_point, overview.origin)
    else:
        assignment = _fit_map(row, by_point, overview, cores, positions, picture, grid)
    return drop_positions(assignment, by_position)


def assigned_table(assignment: Assignment, slide: str) -> pd.DataFrame:
    """As results/assign/ has it: with each position's row and column in the map."""
    places = assignment.positions[["row", "column"]].astype("Int64").add_prefix("map_")
    return assignment.table.assign(slide=slide).join(places, on="cell").drop(columns="cell")


def _fit_map(
    row: SlideRow,
    corrections: list[Correction],
    overview: Overview,
    cores: pd.DataFrame,
    positions: pd.DataFrame,
    picture: str,
    grid: str,
) -> Assignment:
    cores, dropped = apply_pins(cores, positions, corrections)
    if cores.empty:
        raise InputError(f"Slide {row.slide} has no cores. Add them in its corrections, or take it off the sheet.")
    match = Match(cores, positions, row.orientation)
    if (reason := objection(match)) is None:
        return assign_cores(match, match.best, dropped)

    assert row.map is not None
    options = choices(match)
    shown = [(assign_cores(match, option, dropped, on_trial=True), option.score) for option in options[:MOST_CHOICES]]
    save_small(draw_candidates(overview, shown, f"Slide {row.slide}"), picture)
    write_grid(shown[0][0], row.path, overview.origin, grid)
    raise InputError(
        f"Slide {row.slide} stopped, with the map {row.map.path}: {reason}.\n"
        f"Compare the candidates in {picture} with what you know of the block.\n"
        f"{advice(match, options, row.corrections)}\n"
        f"Or open {grid} (candidate 1, unconfirmed) in QuPath, correct it, export it outside results/, "
        "and name that file as the corrections."
    )


def _require_tissue(overview: Overview, corrections: list[Correction], usual_radius: float) -> None:
    """A core that was placed on bare glass means coordinates from another slide, or from another frame."""
    placed = [line for line in corrections if line.action in ("add", "move", "present")]
    if not placed:
        return
    problems, glass = Problems(), np.array(estimate_glass(overview.pixels[::4, ::4].reshape(-1, 3)))
    for line in placed:
        centre = np.array(line.destination, float)
        if line.action != "present":
            centre -= overview.origin
        half = (line.radius or usual_radius) / np.sqrt(2)
        (left, top), (right, bottom) = (np.maximum(centre + side, 0) // overview.downsample for side in (-half, half))
        pixels = overview.pixels[int(top) : int(bottom) + 1, int(left) : int(right) + 1]
        if not pixels.size or (pixels < glass - STAINED).any(axis=2).mean() < LEAST_TISSUE:
            remedy = "Move it, or mark it missing" if line.action == "present" else "Check x and y"
            problems.add(f"{line.place}: there is no tissue where this line puts a core. {remedy}.")
    problems.raise_any()
