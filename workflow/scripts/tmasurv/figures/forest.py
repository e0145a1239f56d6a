"""A forest plot of one run's Table 2: univariable beside multivariable hazard ratios."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from tmasurv.figures.style import GREY, Style, interval_text, short
from tmasurv.stats.estimate import LEVEL
from tmasurv.stats.p_values import p_text

ROW = 0.17
PLOT_WIDTH = 1.35
TEXT_WIDTH = 1.75
# Intervals beyond this ratio, or its inverse, end in an arrow.
WIDEST = 20.0
# A covariate with more levels than fit here is read in the table.
MAX_ROWS = 120
MARKS = {"*": "The hazards do not seem proportional.", "†": "Too few events to rely on."}


def _marks(row: pd.Series) -> list[str]:
    due = {"*": row["proportional_p"] < LEVEL, "†": row["few_events"]}
    return [mark for mark in MARKS if due[mark]]


def _draw_ratio(axes: Axes, line: int, row: pd.Series, limits: tuple[float, float], colour: str) -> None:
    beside = {"transform": axes.get_yaxis_transform(), "va": "center", "size": "small"}
    if row["reference"] or pd.isna(row["hazard_ratio"]):
        axes.text(1.05, line, "reference" if row["reference"] else "not estimable", beside, color=GREY)
        return
    ends = [row["hazard_ratio_low"], row["hazard_ratio_high"]]
    axes.plot(np.clip(ends, *limits), [line, line], color=colour)
    axes.plot(row["hazard_ratio"], line, "s", color=colour, markersize=3.5)
    for beyond, limit, arrow in ((ends[0] < limits[0], limits[0], "<"), (ends[1] > limits[1], limits[1], ">")):
        if beyond:
            axes.plot(limit, line, arrow, color=colour, markersize=3, clip_on=False)
    axes.text(1.05, line, " ".join([interval_text(row, "hazard_ratio"), *_marks(row)]), beside)
    axes.text(1.0 + (TEXT_WIDTH - 0.12) / PLOT_WIDTH, line, p_text(row["p"]), beside, ha="right")


def draw_forest(table: pd.DataFrame, name: str, style: Style) -> Figure:
    levels = table.drop_duplicates(["variable", "level"]).head(MAX_ROWS)
    lines = {key: line for line, key in enumerate(zip(levels["variable"], levels["level"], strict=True))}
    variables = [short(variable, 26) for variable in levels["variable"].mask(levels["variable"].duplicated(), "")]
    counted = [f"{short(row['level'], 20)} ({row['level_patients']})" for _, row in levels.iterrows()]
    first, second = 0.2 + 0.07 * max(map(len, variables)), 0.15 + 0.066 * max(16, *map(len, counted))
    analyses = table["analysis"].unique()

    height = ROW * len(lines)
    size = (first + second + len(analyses) * (PLOT_WIDTH + TEXT_WIDTH), height + 1.15)
    figure = style.figure(*size)
    ends = table[["hazard_ratio_low", "hazard_ratio_high"]].to_numpy(float)
    limits = (max(np.nanmin(ends, initial=0.5) / 1.1, 1 / WIDEST), min(np.nanmax(ends, initial=2) * 1.1, WIDEST))
    steps = (0.1, 0.3, 1, 3, 10) if limits[1] / limits[0] > 20 else (0.1, 0.2, 0.5, 1, 2, 5, 10)
    ticks = [tick for tick in steps if limits[0] <= tick <= limits[1]]

    for index, analysis in enumerate(analyses):
        rows = table[table["analysis"] == analysis]
        left = first + second + index * (PLOT_WIDTH + TEXT_WIDTH)
        axes = figure.add_axes((left / size[0], 0.62 / size[1], PLOT_WIDTH / size[0], height / size[1]))
        axes.set(xscale="log", xlim=limits, ylim=(len(lines) - 0.5, -0.5), yticks=[], xlabel="Hazard ratio (95% CI)")
        axes.minorticks_off()
        axes.set_xticks(ticks, [f"{tick:g}" for tick in ticks])
        axes.spines["left"].set_visible(False)
        axes.axvline(1, color=GREY, linestyle=":", linewidth=0.8)
        used = f" ({rows['patients'].iloc[0]} patients, {rows['events'].iloc[0]} events)" if index else ""
        axes.set_title(analysis.capitalize() + used, loc="left", pad=3)
        for _, row in rows.iterrows():
            if (line := lines.get((row["variable"], row["level"]))) is not None:
                _draw_ratio(axes, line, row, limits, style.high_colour if line < 2 else "black")

    for line, (variable, level) in enumerate(zip(variables, counted, strict=True)):
        y = (0.62 + height - ROW * (line + 0.5)) / size[1]
        figure.text(0.08 / size[0], y, variable, va="center")
        figure.text(first / size[0], y, level, va="center")
    figure.text(first / size[0], (0.66 + height) / size[1], "Level (patients)")
    figure.text(0.08 / size[0], 1 - 0.08 / size[1], short(name, 45), va="top", weight="bold")
    used_marks = sorted({mark for _, row in table.iterrows() for mark in _marks(row)})
    key = "   ".join(f"{mark} {MARKS[mark]}" for mark in used_marks)
    figure.text(0.08 / size[0], 0.06 / size[1], key, size="small")
    return figure
