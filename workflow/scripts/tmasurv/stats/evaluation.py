"""Every table of one endpoint."""

import pandas as pd

from tmasurv.stats import summary
from tmasurv.stats.accuracy import accuracy_tables
from tmasurv.stats.kaplan_meier import Panels, horizon_table
from tmasurv.stats.readers import reader_tables
from tmasurv.stats.study import Study
from tmasurv.stats.subgroups import subgroups_table
from tmasurv.stats.table1 import table1_by_risk, table1_by_split
from tmasurv.stats.table2 import table2


def evaluate(study: Study) -> dict[str, pd.DataFrame]:
    """The tables by the names of their files. Each ends in `note`: a warning, or the reason for a missing value."""
    panels = Panels(study)
    for result in study.results:
        panels.add(result.scored, "main", result.labels)
    folds, batches = summary.folds_table(study), summary.batches_table(study)
    tables = {
        "predictions": summary.predictions_table(study),
        "summary": summary.summary_table(study, folds, batches),
        "folds": folds,
        "differences": summary.differences_table(study),
        "batches": batches,
        **accuracy_tables(study),
        "horizon": horizon_table(study),
        "table1": table1_by_risk(study),
        "table1_splits": table1_by_split(study),
        "table2": table2(study),
        "subgroups": subgroups_table(study, panels),
        **(reader_tables(study, panels) if study.analysis.readers.columns else {}),
        "kaplan_meier": pd.concat(panels.curves),
        "at_risk": pd.concat(panels.at_risk),
    }
    return {name: _ending_in_note(table.reset_index(drop=True)) for name, table in tables.items()}


def _ending_in_note(table: pd.DataFrame) -> pd.DataFrame:
    note = table["note"].fillna("") if "note" in table else ""
    return table.drop(columns="note", errors="ignore").assign(note=note)
