"""Each model's C-index: a box of the folds with the mean marked +, or a point and its interval for one split."""

import warnings
from itertools import cycle

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from tmasurv.figures.runs import of_run, run_names
from tmasurv.figures.style import COLOURS, GREY, Style, interval_text, short
from tmasurv.inputs.encoders import CLINICAL

ROW = 0.3
PLOT_WIDTH = 3.8


def _draw_box(axes: Axes, row: int, values: np.ndarray, colour: str) -> None:
    with warnings.catch_warnings():
        # seaborn 0.13 passes matplotlib an argument that it has renamed.
        warnings.filterwarnings("ignore", "vert: bool")
        sns.boxplot(
            x=values,
            y=np.full(len(values), row),
            orient="h",
            native_scale=True,
            color=colour,
            saturation=1,
            width=0.62,
            linewidth=0.7,
            linecolor="black",
            showfliers=False,
            showmeans=True,
            meanprops={"marker": "+", "markeredgecolor": "black", "markersize": 9, "markeredgewidth": 1.3},
            ax=axes,
        )
    spread = row + np.linspace(-0.16, 0.16, len(values))
    axes.plot(values, spread, ".", color="black", alpha=0.4, markersize=3.5, markeredgewidth=0, clip_on=False)


def draw_c_index(summary: pd.DataFrame, folds: pd.DataFrame, style: Style) -> Figure:
    names = run_names(summary, style.titles)
    labels = [short(name, 45) for name in names.values()]
    # The colour shows the bag where there are several, and else the encoder.
    compares_bags = len({bag for _, _, bag in names if bag}) > 1
    groups = {(model, encoder, bag): bag if compares_bags and bag else encoder for model, encoder, bag in names}
    of_images = dict.fromkeys(group for group in groups.values() if group != CLINICAL)
    colours = dict(zip(of_images, cycle(COLOURS[:6]))) | {CLINICAL: "#CCCCCC"}
    validation = summary["validation"].iloc[0]

    left, height = 0.3 + 0.068 * max(map(len, labels)), ROW * max(len(names), 2)
    size = (left + PLOT_WIDTH + 1.3, height + 1.0)
    figure = style.figure(*size)
    axes = figure.add_axes((left / size[0], 0.5 / size[1], PLOT_WIDTH / size[0], height / size[1]))
    axes.axvline(0.5, color=GREY, linestyle=":", linewidth=0.8, zorder=0)

    for row, run in enumerate(names):
        result, values = of_run(summary, run).iloc[0], of_run(folds, run)["c_index"].dropna().to_numpy()
        if validation != "cross-validation":
            axes.plot([result["c_index_low"], result["c_index_high"]], [row, row], color="black")
            axes.plot(result["c_index"], row, "o", markerfacecolor=colours[groups[run]], markeredgecolor="black")
        elif len(values):
            _draw_box(axes, row, values, colours[groups[run]])
        axes.text(1.03, row, interval_text(result, "c_index"), transform=axes.get_yaxis_transform(), va="center")

    low, high = axes.get_xlim()
    axes.set_xlim(max(min(low, 0.45), 0), min(max(high, 0.7), 1))
    axes.set_ylim(len(names) - 0.4, -0.6)
    axes.set_yticks(range(len(names)), labels)
    crossed = validation == "cross-validation"
    axes.set_xlabel("C-index of each fold (+ mean)" if crossed else f"C-index, {validation} test set")
    axes.text(1.03, 1.0, "Mean (95% CI)" if crossed else "C (95% CI)", transform=axes.transAxes, va="bottom")
    shown = {group: colours[group] for group in groups.values()}
    if len(shown) > 1:
        patches = [Patch(facecolor=c, edgecolor="black", linewidth=0.6, label=short(e, 18)) for e, c in shown.items()]
        axes.legend(
            handles=patches,
            loc="lower right",
            bbox_to_anchor=(1, 1),
            ncols=5,
            columnspacing=1,
            borderaxespad=0,
            handlelength=1,
        )
    return figure
