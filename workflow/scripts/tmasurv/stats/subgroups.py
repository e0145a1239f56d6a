"""The risk groups compared within each level of a clinical variable."""

import pandas as pd

from tmasurv.stats.kaplan_meier import Panels, compare_groups
from tmasurv.stats.study import Study
from tmasurv.stats.variables import as_levels, in_bands, is_number, table_variables, variable

MAX_LEVELS = 6
# A smaller subgroup has a row in the table, but no panel.
MIN_DRAWN = 10
COLUMNS = [
    *("model", "encoder", "bag", "variable", "level", "patients", "events", "logrank_p", "direction"),
    *("hazard_ratio", "hazard_ratio_low", "hazard_ratio_high", "note"),
]


def subgroup_variables(study: Study) -> list[pd.Series]:
    chosen = study.analysis.subgroups
    found = []
    for name in table_variables(study.covariates, study.analysis) if chosen is None else chosen:
        values = variable(study.characteristics, name, study.analysis).reindex(study.tested.patient)
        few_levels = 2 <= values.nunique() <= MAX_LEVELS
        if chosen is not None and is_number(values) and values.nunique() > MAX_LEVELS:
            found.append(in_bands(values, [max(values.median(), values[values > values.min()].min())]))
        elif chosen is not None or few_levels:
            found.append(as_levels(values).cat.remove_unused_categories())
    return found


def subgroups_table(study: Study, panels: Panels) -> pd.DataFrame:
    variables, rows = subgroup_variables(study), []
    for result in study.analysed:
        for values in variables:
            for level in values.cat.categories:
                scored = result.scored.subset((values == level).to_numpy())
                rows.append({**result.labels, "variable": values.name, "level": level, **compare_groups(scored)})
                if len(scored.time) >= MIN_DRAWN:
                    panels.add(scored, "subgroups", result.labels, str(values.name), level)
    return pd.DataFrame(rows, columns=COLUMNS)
