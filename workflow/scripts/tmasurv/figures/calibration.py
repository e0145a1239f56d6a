"""Predicted against observed survival, a panel for each run."""

import pandas as pd
from matplotlib.figure import Figure

from tmasurv.figures.runs import of_run, run_names
from tmasurv.figures.style import GREY, Style, short


def draw_calibration(accuracy: pd.DataFrame, calibration: pd.DataFrame, style: Style) -> Figure:
    names = run_names(accuracy, style.titles)
    figure, grid = style.grid(len(names), width=1.5, height=1.5, left=0.6, top=0.42, bottom=0.48)
    for axes, (run, name) in zip(grid, names.items(), strict=True):
        groups, scores = of_run(calibration, run), of_run(accuracy, run).iloc[0]
        axes.plot([0, 1], [0, 1], color=GREY, linestyle=":", linewidth=0.8)
        axes.vlines(groups["predicted"], groups["survival_low"], groups["survival_high"], style.low_colour, lw=0.8)
        axes.plot(groups["predicted"], groups["survival"], "o", color=style.low_colour, markersize=3.5, clip_on=False)
        axes.set(
            xlim=(0, 1), ylim=(0, 1), xticks=[0, 0.5, 1], yticks=[0, 0.5, 1], xlabel="Predicted", ylabel="Observed"
        )
        brier = f"Brier {scores['integrated_brier']:.3f} (no model {scores['integrated_brier_null']:.3f})"
        axes.text(0.5, 1.15, short(name, 30), ha="center", weight="bold")
        axes.text(0.5, 1.05, brier if len(groups) else "Not available", ha="center", size="small")
    when = f"Survival at {accuracy['tau'].iloc[0]:.5g} {accuracy['time_unit'].iloc[0]}"
    figure.text(0.01, 1 - 0.1 / figure.get_figheight(), when, va="top")
    return figure
