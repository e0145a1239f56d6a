"""Time-dependent AUC: a colour for each model, a kind of line for each of its bags and encoders."""

from itertools import cycle

import pandas as pd
from matplotlib.figure import Figure

from tmasurv.figures.runs import of_run, run_names
from tmasurv.figures.style import COLOURS, GREY, Style, short

LINES = ("-", "--", "-.", ":")


def draw_auc(auc: pd.DataFrame, time_unit: str, style: Style) -> Figure:
    names = run_names(auc, style.titles)
    colours = dict(zip(auc["model"].unique(), cycle(COLOURS)))
    lines = {model: cycle(LINES) for model in colours}
    size = (5.0 + 0.068 * min(max(map(len, names.values())), 45), max(3.0, 0.17 * len(names) + 0.8))
    figure = style.figure(*size)
    axes = figure.add_axes((0.65 / size[0], 0.5 / size[1], 3.6 / size[0], 1 - 0.8 / size[1]))
    axes.axhline(0.5, color=GREY, linestyle=":", linewidth=0.8)
    for run, name in names.items():
        own, line = of_run(auc, run), next(lines[run[0]])
        axes.plot(
            own["time"], own["auc"], linestyle=line, marker=".", ms=3, color=colours[run[0]], label=short(name, 45)
        )
    axes.set(xlabel=f"Time ({time_unit})", ylabel="AUC")
    axes.set_xlim(left=0)
    axes.legend(loc="upper left", bbox_to_anchor=(1.01, 1), borderaxespad=0)
    return figure
