"""A slide with its map laid on it, and the candidates for a slide that stopped."""

from collections.abc import Sequence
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
PITCH = 110  # pixels from one core to the next, up to a picture of LONGEST pixels
LONGEST = 3300
PANEL = 900
STYLES: dict[str, Any] = {"assigned": "-", "lost": ":", "uncertain": "-", "unmapped": "--", "dropped": "--"}
LABEL_BOX = {"facecolor": "white", "alpha": 0.65, "linewidth": 0, "pad": 0.8}


def draw_assignment(overview: Overview, assignment: Assignment, title: str) -> Figure:
    """The axes are in level-0 pixels, so that a point for a correction can be read from them."""
    table = assignment.table
    pitch = _pitch(table)
    corner, size = _frame(table, pitch)
    scale = min(max(PITCH / pitch, PANEL / size.max()), LONGEST / size.max())
    inches = size * scale / DPI
    figure = Figure((max(inches[0], 8) + 1.1, inches[1] + 1.5), DPI)
    width, height = figure.get_size_inches()
    axes = figure.add_axes((0.95 / width, 0.6 / height, 1 - 1.1 / width, inches[1] / height))
    _draw(axes, overview, assignment, corner, size)

    cell = pitch * scale * 72 / DPI  # in points
    names = table.patient.fillna(table.reason_detail.where(table.reason_code == Reason.CONTROL)).fillna("")
    for row, name in zip(table.itertuples(), names, strict=True):
        colour = "black" if row.status == "assigned" else _colour(row.status)
        note = row.status if row.status in ("lost", "uncertain", "dropped") else ""
        heading = f"{row.position} {note}".strip() if pd.notna(row.position) else row.status
        letters = max(8, ceil(len(name) / 2)) if len(name) > 13 else 13
        lines = [heading, *(name[start : start + letters] for start in range(0, len(name), letters))]
        points = min(12, cell / 6, 1.5 * cell / max(map(len, lines)))
        _label(axes, row.x, row.y, "\n".join(lines), size=points, color=colour)

    counts = table.status.value_counts()
    keys = [Line2D([], [], color=_colour(status), linestyle=style, linewidth=3) for status, style in STYLES.items()]
    labels = [f"{counts.get(status, 0)} {status}" for status in STYLES]
    axes.legend(keys, labels, loc="lower center", bbox_to_anchor=(0.5, 1), ncols=5, frameon=False, fontsize=11)
    axes.set_title(f"{title}: {assignment.summary}", size=16, pad=36, parse_math=False)
    axes.set(xlabel="x (level-0 pixels)", ylabel="y (level-0 pixels)")
    axes.ticklabel_format(style="plain", useOffset=False)
    return figure


def draw_candidates(overview: Overview, candidates: Sequence[tuple[Assignment, float]], title: str) -> Figure:
    """Each comes with its log likelihood. Only the outer positions are named, which is enough to tell them apart."""
    every = pd.concat([assignment.table[["x", "y"]] for assignment, _ in candidates])
    corner, size = _frame(every, _pitch(candidates[0][0].table))
    columns = min(len(candidates), 2 if len(candidates) <= 4 else 3)
    rows = ceil(len(candidates) / columns)
    inches = np.maximum(size / size.max() * PANEL / DPI, (6, 1))
    figure = Figure((columns * inches[0], rows * (inches[1] + 0.5) + 0.8), DPI, layout="constrained")
    best = max(score for _, score in candidates)
    for number, (assignment, score) in enumerate(candidates, start=1):
        axes = figure.add_subplot(rows, columns, number, xticks=[], yticks=[])
        _draw(axes, overview, assignment, corner, size)
        filled = assignment.positions[assignment.positions.kind != "blank"]
        points = min(11, 0.3 * _pitch(assignment.table) / size.max() * PANEL)
        ends = [filled.groupby(axis).nth([0, -1]).index for axis in ("row", "column")]
        for row in filled.loc[ends[0].union(ends[1])].itertuples():
            _label(axes, row.x, row.y, row.position, size=points)
        odds = np.exp(min(best - score, 14))
        verdict = "best fit" if odds < 1.5 else "ruled out" if odds > 1e6 else f"{odds:,.0f} times less likely"
        axes.set_title(f"Candidate {number}: {assignment.summary} ({verdict})", size=14)
    key = "Green: a core on a patient's position. Blue: lost. Grey: unmapped. Orange: uncertain."
    figure.suptitle(f"{title} stopped\n{key}", size=12, parse_math=False)
    return figure


def save_small(figure: Figure, path: str) -> None:
    """With a palette, which makes the file several times smaller."""
    canvas = FigureCanvasAgg(figure)
    canvas.draw()
    Image.fromarray(np.asarray(canvas.buffer_rgba())[..., :3]).quantize(64, Image.Quantize.FASTOCTREE).save(path)


def _draw(axes: Axes, overview: Overview, assignment: Assignment, corner: np.ndarray, size: np.ndarray) -> None:
    (left, top), (height, width) = overview.origin, np.array(overview.scanned.shape) * overview.downsample
    axes.imshow(overview.pixels, extent=(left, left + width, top + height, top), interpolation_stage="data")
    filled = assignment.positions[assignment.positions.kind != "blank"]
    lines = [line[["x", "y"]].to_numpy() for axis in ("row", "column") for _, line in filled.groupby(axis)]
    axes.add_collection(LineCollection(lines, colors="0.3", linewidths=0.5))
    for status, rows in assignment.table.groupby("status"):
        shape: dict[str, Any] = {"widths": 2 * rows.radius, "heights": 2 * rows.radius, "angles": 0, "units": "xy"}
        line = {
            "edgecolor": _colour(status),
            "linestyle": STYLES[status],
            "linewidth": 4 if status == "uncertain" else 2,
        }
        where = {"offsets": rows[["x", "y"]].to_numpy(), "offset_transform": axes.transData}
        axes.add_collection(EllipseCollection(facecolor="none", **shape, **line, **where))
    axes.set(xlim=(corner[0], corner[0] + size[0]), ylim=(corner[1] + size[1], corner[1]))


def _label(axes: Axes, x: float, y: float, text: str, size: float, color: object = "black") -> None:
    style = {"ha": "center", "va": "center", "bbox": LABEL_BOX, "parse_math": False, "in_layout": False}
    axes.text(x, y, text, size=size, color=color, **style)  # type: ignore[arg-type]


def _colour(status: str) -> str:
    return "#{:02x}{:02x}{:02x}".format(*COLOURS[status])


def _pitch(table: pd.DataFrame) -> float:
    centres = table[["x", "y"]].to_numpy()
    radius = table.radius.median()
    return float(np.clip(np.median(KDTree(centres).query(centres, k=2)[0][:, 1]), radius, 8 * radius))


def _frame(points: pd.DataFrame, pitch: float) -> tuple[np.ndarray, np.ndarray]:
    centres = points[["x", "y"]].to_numpy()
    return centres.min(axis=0) - pitch, np.ptp(centres, axis=0) + 2 * pitch
