"""The figures that each analysed run has to itself, as `{model}_{features}` in one folder for each kind."""

from pathlib import Path

import pandas as pd

from tmasurv.figures.forest import draw_forest
from tmasurv.figures.kaplan_meier import draw_panels, reader_panels, subgroup_panels
from tmasurv.figures.runs import RunKey, of_run, run_names
from tmasurv.figures.style import Style, save


def save_analyses(
    tables: dict[str, pd.DataFrame], folders: dict[str, Path], stems: dict[RunKey, str], style: Style
) -> None:
    """A run with no subgroup large enough, or no patient that the readers scored, has no such figure."""
    for run, name in run_names(tables["table2"], style.titles).items():
        own = {kind: of_run(table, run) for kind, table in tables.items() if "model" in table}
        curves = own["kaplan_meier"], own["at_risk"]
        panels = {"subgroups": subgroup_panels(own["subgroups"], *curves)}
        if "readers" in folders:
            panels["readers"] = reader_panels(own["readers_survival"], *curves)
        figures = {kind: draw_panels(found, style, name) for kind, found in panels.items() if found}
        for kind, figure in {"forest": draw_forest(own["table2"], name, style), **figures}.items():
            save(figure, [folders[kind] / f"{stems[run]}.{suffix}" for suffix in ("png", "pdf")])
