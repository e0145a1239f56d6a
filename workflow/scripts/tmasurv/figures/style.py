"""What the survival figures share: type, colours, and the mark on synthetic data."""

from collections.abc import Iterable
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from math import ceil
from pathlib import Path

import matplotlib as mpl
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

# Okabe and Ito's colours, which most colour-blind readers can tell apart, and two more.
COLOURS = ("#56B4E9", "#E69F00", "#009E73", "#CC79A7", "#0072B2", "#D55E00", "#000000", "#999999", "#882255")
GREY = "#777777"


@dataclass(frozen=True)
class Style:
    """The `figures` settings, and what the models are called."""

    dpi: int
    font_size: float
    high_colour: str
    low_colour: str
    synthetic: bool = False
    titles: dict[str, str] = field(default_factory=dict)  # by model

    def applied(self) -> AbstractContextManager:
        """Draw and save within this."""
        return mpl.rc_context(
            {
                "font.size": self.font_size,
                "axes.titlesize": "medium",
                "axes.spines.top": False,
                "axes.spines.right": False,
                "axes.linewidth": 0.6,
                "xtick.major.width": 0.6,
                "ytick.major.width": 0.6,
                "lines.linewidth": 1.1,
                "legend.frameon": False,
                "pdf.fonttype": 42,  # text stays editable, as journals ask
                "text.parse_math": False,  # a $ in a user's column is a $
            }
        )

    def figure(self, width: float, height: float) -> Figure:
        """Sizes are inches at 8 points and grow with the type. Layouts are fixed: automatic ones take twice as long."""
        scale = self.font_size / 8
        figure = Figure((width * scale, height * scale), self.dpi)
        if self.synthetic:
            mark_synthetic(figure)
        return figure

    def grid(
        self, count: int, width: float, height: float, left: float, top: float, bottom: float, strip: float = 0.3
    ) -> tuple[Figure, list[Axes]]:
        """Panels of one size, each with these margins, under a strip that is left for a legend."""
        columns = count if count <= 3 else 2 if count == 4 else 3 if count <= 9 else 4
        rows = ceil(count / columns)
        across, down = left + width + 0.15, top + height + bottom
        size = (max(columns * across, 3.4), rows * down + strip)
        figure, axes = self.figure(*size), []
        for row, column in (divmod(index, columns) for index in range(count)):
            x, y = (size[0] - columns * across) / 2 + column * across + left, (rows - 1 - row) * down + bottom
            axes.append(figure.add_axes((x / size[0], y / size[1], width / size[0], height / size[1])))
        return figure, axes


def mark_synthetic(figure: Figure) -> None:
    x, y = 1 - 0.08 / figure.get_size_inches()
    figure.text(x, y, "Synthetic data", ha="right", va="top", color="#B00020", weight="bold")


def short(text: object, length: int) -> str:
    """A user's text on one line of at most this length. Names often differ only at their ends, so both are kept."""
    line = " ".join(str(text).split())
    return line if len(line) <= length else f"{line[: length // 2]}…{line[1 - (length + 1) // 2 :]}"


def interval_text(row: pd.Series, name: str) -> str:
    value, low, high = row[name], row[f"{name}_low"], row[f"{name}_high"]
    if pd.isna(value):
        return "not estimable"

    # A ratio per day of age needs more digits to show any interval.
    digits = next((digits for digits in range(2, 6) if not high - low < 10.0**-digits), 6)

    def number(x: float) -> str:
        return f"{x:.{digits}f}" if 0.01 <= x < 100 or x == 0 else f"{x:.3g}"

    return number(value) + ("" if pd.isna(low) else f" ({number(low)}\N{EN DASH}{number(high)})")


def save(figure: Figure, paths: Iterable[str | Path]) -> None:
    for path in map(Path, paths):
        # Without a date, the same results give the same file.
        figure.savefig(path, metadata={"CreationDate": None} if path.suffix == ".pdf" else None)
