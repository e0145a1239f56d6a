"""Kaplan-Meier curves of the two risk groups, with bands, numbers at risk and the logrank p."""

from dataclasses import dataclass

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.transforms import offset_copy

from tmasurv.figures.runs import of_run, run_names
from tmasurv.figures.style import Style, interval_text, short
from tmasurv.stats.p_values import p_text


@dataclass(frozen=True)
class Panel:
    title: str
    comparison: pd.Series  # logrank_p, direction, hazard_ratio with its interval
    curves: pd.DataFrame
    at_risk: pd.DataFrame


def _comparison_text(comparison: pd.Series) -> str:
    if pd.isna(comparison["logrank_p"]):
        return "No logrank test is possible"
    if comparison["direction"] == "reversed":
        return f"Groups reversed; logrank {p_text(comparison['logrank_p'])}"
    return f"HR {interval_text(comparison, 'hazard_ratio')}; logrank {p_text(comparison['logrank_p'])}"


def _draw_panel(axes: Axes, panel: Panel, colours: dict[str, str], last: float, style: Style) -> None:
    ticks = panel.at_risk.drop_duplicates("time")
    for line, (group, colour) in enumerate(colours.items()):
        curve = panel.curves[panel.curves["risk_group"] == group]
        time, survival = curve["time"].to_numpy(), curve["survival"].to_numpy()
        low, high = curve[["survival_low", "survival_high"]].to_numpy().T
        axes.fill_between(time, low, high, step="post", color=colour, alpha=0.15, linewidth=0)
        axes.plot(time, survival, drawstyle="steps-post", color=colour)
        censored = curve["censored"].to_numpy() > 0
        axes.plot(time[censored], survival[censored], "|", color=colour, markersize=3, markeredgewidth=0.5)

        points = -style.font_size * (4.5 + 1.15 * line)
        under = offset_copy(axes.get_xaxis_transform(), axes.get_figure(root=True), y=points, units="points")
        counts = panel.at_risk[panel.at_risk["risk_group"] == group]
        for at, count in zip(counts["time"], counts["at_risk"], strict=True):
            axes.text(at, 0, str(count), transform=under, ha="center", color=colour, size="small")
        axes.text(-0.1 * last, 0, group.capitalize(), transform=under, ha="right", color=colour, size="small")

    def place(text: str, x: float, y: float, lines: float, **look: str) -> None:
        moved = offset_copy(axes.transAxes, axes.get_figure(root=True), y=lines * style.font_size, units="points")
        axes.text(x, y, text, look, transform=moved)

    place(short(panel.title, 32), 0.5, 1, 1.7, ha="center", weight="bold")
    place(_comparison_text(panel.comparison), 0.5, 1, 0.5, ha="center", size="small")
    place("At risk", -0.1, 0, -3.35, ha="right", size="small")
    place(f"Time ({ticks['tick_unit'].iloc[0]})", 0.5, 0, -2.85, ha="center")
    place("Survival", -0.21, 0.5, 0, ha="center", va="center", rotation="vertical")
    axes.set(xlim=(0, last), ylim=(0, 1.02), yticks=[0, 0.5, 1])
    axes.set_xticks(ticks["time"], [f"{tick:g}" for tick in ticks["tick"]])


def draw_panels(panels: list[Panel], style: Style, heading: str = "") -> Figure:
    figure, grid = style.grid(
        len(panels), width=1.75, height=1.3, left=0.6, top=0.42, bottom=0.75, strip=0.45 if heading else 0.3
    )
    colours = {"low": style.low_colour, "high": style.high_colour}
    last = max(max(panel.curves["time"].max(), panel.at_risk["time"].max()) for panel in panels) or 1.0
    for axes, panel in zip(grid, panels, strict=True):
        _draw_panel(axes, panel, colours, last, style)
    handles = [Line2D([], [], color=colour, label=f"{group.capitalize()} risk") for group, colour in colours.items()]
    figure.legend(
        handles=handles,
        loc="upper left",
        ncols=2,
        handlelength=1.2,
        columnspacing=1,
        title=short(heading, 32),
        title_fontproperties={"weight": "bold"},
        alignment="left",
    )
    return figure


def draw_kaplan_meier(summary: pd.DataFrame, curves: pd.DataFrame, at_risk: pd.DataFrame, style: Style) -> Figure:
    curves, at_risk = (table[table["figure"] == "main"] for table in (curves, at_risk))
    panels = [
        Panel(name, of_run(summary, run).iloc[0], of_run(curves, run), of_run(at_risk, run))
        for run, name in run_names(summary, style.titles).items()
    ]
    return draw_panels(panels, style)


def subgroup_panels(subgroups: pd.DataFrame, curves: pd.DataFrame, at_risk: pd.DataFrame) -> list[Panel]:
    """From one run's rows. A subgroup that is too small has no curves."""
    curves, at_risk = (table[table["figure"] == "subgroups"] for table in (curves, at_risk))
    panels = []
    for _, row in subgroups.iterrows():
        own = [t[(t["variable"] == row["variable"]) & (t["level"] == row["level"])] for t in (curves, at_risk)]
        level = short(row["level"], 18)
        panels.append(Panel(f"{short(row['variable'], 30 - len(level))}: {level}", row, *own))
    return [panel for panel in panels if len(panel.curves)]


def reader_panels(survival: pd.DataFrame, curves: pd.DataFrame, at_risk: pd.DataFrame) -> list[Panel]:
    """From one run's rows: the readers' vote and the model, on the same patients."""
    curves, at_risk = (table[table["figure"] == "readers"] for table in (curves, at_risk))
    titles = {"vote": "Readers' vote", "model": "Model, same patients"}
    return [
        Panel(titles[row["term"]], row, *(table[table["level"] == row["term"]] for table in (curves, at_risk)))
        for _, row in survival[survival["analysis"] == "alone"].iterrows()
        if len(curves)
    ]
