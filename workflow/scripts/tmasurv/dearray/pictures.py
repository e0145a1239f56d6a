"""A slide with its map laid on it, and the candidates for a slide that stopped."""

from collections.abc import Sequence
from itertools import pairwise
from math import ceil
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.collections import EllipseCollection, LineCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from PIL import Image
from scipy.spatial import KDTree

from tmasurv.dearray.assign import COLOURS, Assignment
from tmasurv.reasons import Reason
from tmasurv.slides.reader import Overview

DPI = 100
POINTS_PER_PIXEL = 72 / DPI
PITCH = 130  # pixels from one core to the next, up to a picture of LONGEST pixels
LONGEST = 3300
PANEL = 900  # pixels; the size of a candidate, and the least size of a grid
LEFT, RIGHT, BOTTOM, TOP = 0.95, 0.15, 0.6, 0.9  # margins, in inches
LEAST_WIDTH, LEAST_PANEL = 8, (6, 1)  # inches, which the titles need

STYLES: dict[str, Any] = {"assigned": "-", "lost": ":", "uncertain": "-", "unmapped": "--", "dropped": "--"}
NAMED_STATUSES = ("lost", "uncertain", "dropped")
LABEL_BOX = {"facecolor": "white", "alpha": 0.7, "linewidth": 0, "pad": 0.4}
LARGEST_TEXT = 11  # points
TEXT_HEIGHT = 0.09  # pitches; two lines fit between the rows of most arrays
LETTER_WIDTH = 0.65  # of the text's height
LONGEST_LINE = 16  # letters
LOWEST_LABEL = 0.42  # pitches from a core's centre to its label; where cores touch, the label lies on their rims

AS_LIKELY, RULED_OUT = 1.5, 1e6  # odds against a candidate


def draw_assignment(overview: Overview, assignment: Assignment, title: str) -> Figure:
    """The axes are in level-0 pixels, so that a point for a correction can be read from them."""
    table = assignment.table
    pitch = _pitch(table)
    corner, size = _frame(table, pitch)
    scale = min(max(PITCH / pitch, PANEL / size.max()), LONGEST / size.max())
    across, down = size * scale / DPI
    width, height = LEFT + max(across, LEAST_WIDTH) + RIGHT, BOTTOM + down + TOP
    figure = Figure((width, height), DPI)
    axes = figure.add_axes((LEFT / width, BOTTOM / height, 1 - (LEFT + RIGHT) / width, down / height))
    _draw(axes, overview, assignment, corner, size)

    pitch_in_points = pitch * scale * POINTS_PER_PIXEL
    for row in table.itertuples():
        lines = _label_lines(row)
        widest = LETTER_WIDTH * max(len(line) for line in lines)
        points = min(LARGEST_TEXT, TEXT_HEIGHT * pitch_in_points, pitch_in_points / widest)
        colour = "black" if row.status == "assigned" else _colour(row.status)
        _label_below(axes, row, pitch, "\n".join(lines), points, colour)

    counts = table.status.value_counts()
    keys = [Line2D([], [], color=_colour(status), linestyle=style, linewidth=3) for status, style in STYLES.items()]
    labels = [f"{counts.get(status, 0)} {status}" for status in STYLES]
    axes.legend(keys, labels, loc="lower center", bbox_to_anchor=(0.5, 1), ncols=5, frameon=False, fontsize=11)
    axes.set_title(f"{title}: {assignment.summary}", size=16, pad=36, parse_math=False)
    axes.set(xlabel="x (level-0 pixels). Each label is below its core.", ylabel="y (level-0 pixels)")
    axes.ticklabel_format(style="plain", useOffset=False)
    return figure


def _label_lines(row: Any) -> list[str]:
    """The position, and then the patient or the control. A long name takes two lines."""
    if pd.isna(row.position):
        return [row.status]
    heading = f"{row.position} {row.status}" if row.status in NAMED_STATUSES else row.position
    if row.put_back:
        heading += " slid"
    name = row.reason_detail if row.reason_code == Reason.CONTROL else row.patient
    if pd.isna(name):
        return [heading]
    if len(name) <= LONGEST_LINE:
        return [heading, name]
    middle = ceil(len(name) / 2)
    return [heading, name[:middle], name[middle:]]


def draw_candidates(overview: Overview, candidates: Sequence[tuple[Assignment, float]], title: str) -> Figure:
    """Each comes with its log likelihood. Only the outer positions are named, which is enough to tell them apart."""
    pitch = _pitch(candidates[0][0].table)
    corner, size = _frame(pd.concat([assignment.table[["x", "y"]] for assignment, _ in candidates]), pitch)
    columns = ceil(np.sqrt(len(candidates)))
    rows = ceil(len(candidates) / columns)
    scale = PANEL / size.max()
    across, down = np.maximum(size * scale / DPI, LEAST_PANEL)
    figure = Figure((columns * across, rows * (down + BOTTOM) + TOP), DPI, layout="constrained")
    points = min(LARGEST_TEXT, 2 * TEXT_HEIGHT * pitch * scale * POINTS_PER_PIXEL)  # one line in the room for two
    best = max(score for _, score in candidates)
    for number, (assignment, score) in enumerate(candidates, start=1):
        axes = figure.add_subplot(rows, columns, number, xticks=[], yticks=[])
        _draw(axes, overview, assignment, corner, size)
        filled = assignment.positions[assignment.positions.kind != "blank"]
        ends = [filled.groupby(axis).nth([0, -1]).index for axis in ("row", "column")]
        for row in filled.loc[ends[0].union(ends[1])].itertuples():
            _label_below(axes, row, pitch, row.position, points, "black")
        axes.set_title(f"Candidate {number}: {assignment.summary} ({_odds_in_words(best - score)})", size=14)
    key = (
        "Green: a core on a patient's position. Blue: lost. Grey: unmapped. Orange: uncertain.\n"
        "Each label is below its core."
    )
    figure.suptitle(f"{title} stopped\n{key}", size=12, parse_math=False)
    return figure


def _odds_in_words(log_odds: float) -> str:
    if log_odds < np.log(AS_LIKELY):
        return "best fit"
    if log_odds > np.log(RULED_OUT):
        return "ruled out"
    return f"{np.exp(log_odds):,.0f} times less likely"


def save_small(figure: Figure, path: str) -> None:
    """Without the alpha channel, but in full colour: a palette would flatten the tissue."""
    canvas = FigureCanvasAgg(figure)
    canvas.draw()
    Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB").save(path)


def _draw(axes: Axes, overview: Overview, assignment: Assignment, corner: np.ndarray, size: np.ndarray) -> None:
    (left, top), (height, width) = overview.origin, np.array(overview.scanned.shape) * overview.downsample
    axes.imshow(overview.pixels, extent=(left, left + width, top + height, top), interpolation_stage="data")
    axes.add_collection(LineCollection(_links(assignment.positions), colors="0.3", linewidths=0.5))
    for status, rows in assignment.table.groupby("status"):
        outlines = EllipseCollection(
            widths=2 * rows.radius,
            heights=2 * rows.radius,
            angles=0,
            units="xy",
            offsets=rows[["x", "y"]].to_numpy(),
            offset_transform=axes.transData,
            facecolor="none",
            edgecolor=_colour(status),
            linestyle=STYLES[status],
            linewidth=4 if status == "uncertain" else 2,
        )
        axes.add_collection(outlines)
    axes.set(xlim=(corner[0], corner[0] + size[0]), ylim=(corner[1] + size[1], corner[1]))


def _links(positions: pd.DataFrame) -> list[np.ndarray]:
    """The rows and the columns, drawn from rim to rim so that no line crosses a core."""
    links = []
    for axis in ("row", "column"):
        for _, line in positions[positions.kind != "blank"].groupby(axis):
            circles = zip(line[["x", "y"]].to_numpy(), line.radius, strict=True)
            for (start, start_radius), (end, end_radius) in pairwise(circles):
                length = np.linalg.norm(end - start)
                if length > start_radius + end_radius:
                    direction = (end - start) / length
                    links.append(np.array([start + start_radius * direction, end - end_radius * direction]))
    return links


def _label_below(axes: Axes, core: Any, pitch: float, text: str, points: float, colour: str) -> None:
    top = core.y + min(core.radius, LOWEST_LABEL * pitch)
    style: dict[str, Any] = {"ha": "center", "va": "top", "linespacing": 1, "bbox": LABEL_BOX}
    axes.text(core.x, top, text, size=points, color=colour, parse_math=False, in_layout=False, **style)


def _colour(status: str) -> str:
    return "#{:02x}{:02x}{:02x}".format(*COLOURS[status])


def _pitch(table: pd.DataFrame) -> float:
    """The usual distance between neighbours. The limits serve a slide with only one or two cores."""
    centres, radius = table[["x", "y"]].to_numpy(), table.radius.median()
    distances, _ = KDTree(centres).query(centres, k=2)
    return float(np.clip(np.median(distances[:, 1]), radius, 8 * radius))


def _frame(points: pd.DataFrame, pitch: float) -> tuple[np.ndarray, np.ndarray]:
    centres = points[["x", "y"]].to_numpy()
    return centres.min(axis=0) - pitch, np.ptp(centres, axis=0) + 2 * pitch
