"""A picture of the evidence on one section: each core's likeness to its patient, and how the rivals fare."""

import textwrap

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from tmasurv.identity.check import Identity
from tmasurv.identity.evidence import MARGIN_Z, Evidence
from tmasurv.identity.wording import FAULTS, rival_in_words, sentence

SIZE = (11.0, 4.6)  # inches
DPI = 90
MAP_SIDE = 215  # points that a map may fill, either way
MAX_CELL = 26  # points
LINE_LENGTH = 160  # characters in a line of the heading
TITLE_LENGTH = 48  # characters in a line of a panel's title
ALIKE_Z = 1.0  # a core's likeness from which it is drawn as alike
FULL_Z = 4.0  # a core's likeness at which its disc fills the cell
BLUE, ORANGE, GREY = "#0072B2", "#D55E00", "#777777"


def _few_moved(evidence: Evidence) -> np.ndarray | None:
    """The cores that the rival moves, if it moves only one row or column."""
    if evidence.rival.line is None:
        return None
    return evidence.rival_places != evidence.stated_places


def _draw_map(axes: Axes, evidence: Evidence, likeness: np.ndarray, title: str) -> None:
    outlined = _few_moved(evidence)
    rows, columns = evidence.cells.T
    cell = min(MAP_SIDE / (evidence.cells.max() + 1), MAX_CELL)
    alike, unlike, unknown = likeness >= ALIKE_Z, likeness < ALIKE_Z, np.isnan(likeness)
    areas = (0.85 * cell) ** 2 * np.minimum(likeness[alike] / FULL_Z, 1)
    axes.scatter(columns[alike], rows[alike], areas, BLUE, linewidths=0)
    axes.scatter(columns[unlike], rows[unlike], (0.35 * cell) ** 2, ORANGE, marker="x", linewidths=1.2)
    axes.scatter(columns[unknown], rows[unknown], (0.35 * cell) ** 2, facecolors="none", edgecolors=GREY)
    if outlined is not None:
        axes.scatter(columns[outlined], rows[outlined], cell**2, "none", marker="s", edgecolors="black", linewidths=0.7)
    axes.set(xlim=(-0.7, columns.max() + 0.7), ylim=(rows.max() + 0.7, -0.7), xticks=[], yticks=[], aspect="equal")
    axes.set_title(textwrap.fill(title, TITLE_LENGTH, max_lines=2), y=1)
    axes.spines[:].set_color(GREY)
    first, last = evidence.corner_positions
    axes.text(0.5, -0.02, f"Cores {first} to {last}, as on the map", ha="center", va="top", transform=axes.transAxes)


def _draw_margins(axes: Axes, evidence: Evidence) -> None:
    margins = np.array(list(evidence.margins.values()))
    lines = np.arange(len(margins))
    axes.axvspan(-MARGIN_Z, MARGIN_Z, color="#E8E8E8", linewidth=0)
    colours = np.select([margins >= MARGIN_Z, margins <= -MARGIN_Z], [ORANGE, BLUE], GREY)
    axes.barh(lines, margins, 0.6, color=colours)
    axes.axvline(0, color="black", linewidth=0.6)
    reach = 1.1 * max(np.abs(margins).max(), 2 * MARGIN_Z)
    axes.set_yticks(lines, [FAULTS[fault] for fault in evidence.margins])
    axes.set(xlim=(-reach, reach), ylim=(len(lines) - 0.4, -0.6))
    axes.locator_params(axis="x", nbins=4)
    axes.set_xlabel("← fits worse     z     fits better →\nGrey band: too close to tell")
    axes.set_title("The best rival of each kind", y=1)
    axes.spines[["top", "right"]].set_visible(False)


def _draw_legend(figure: Figure, evidence: Evidence) -> None:
    marks = {
        "like its patient's other cores (larger: more so)": Line2D([], [], color=BLUE, marker="o", markersize=8),
        "not clearly like them": Line2D([], [], color=ORANGE, marker="x"),
        "nothing to compare with": Line2D([], [], color=GREY, marker="o", markerfacecolor="none"),
    }
    if _few_moved(evidence) is not None:
        marks["moved"] = Line2D([], [], color="black", marker="s", markerfacecolor="none", markersize=9)
    for mark in marks.values():
        mark.set_linestyle("none")
    figure.legend(marks.values(), marks.keys(), loc="lower left", ncols=len(marks), frameon=False, handletextpad=0.1)


def draw_section(identity: Identity, number: int) -> Figure:
    """`number` is the section's row in `identity.sections`. A section with no evidence gets its sentence alone."""
    finding = identity.findings[number]
    evidence = finding.evidence
    heading = textwrap.fill(sentence(identity.sections.iloc[number]), LINE_LENGTH, max_lines=3)
    # A $ in a user's name is a $.
    with mpl.rc_context({"font.size": 9, "axes.titlesize": 9, "text.parse_math": False}):
        if evidence is None:
            figure = Figure((SIZE[0], 0.6), DPI)
            figure.text(0.012, 0.5, heading, va="center")
            return figure
        # The layout is fixed: an automatic one takes twice as long.
        figure = Figure(SIZE, DPI)
        figure.text(0.012, 0.975, heading, va="top")
        _draw_map(figure.add_axes((0.015, 0.14, 0.29, 0.64)), evidence, evidence.stated_likeness, "As assigned")
        role = "Better fit" if finding.has_better_fit else "Closest rival"
        title = f"{role}: {rival_in_words(evidence.rival)}"
        _draw_map(figure.add_axes((0.325, 0.14, 0.29, 0.64)), evidence, evidence.rival_likeness, title)
        _draw_margins(figure.add_axes((0.79, 0.18, 0.19, 0.6)), evidence)
        _draw_legend(figure, evidence)
    return figure
