"""From everyone in the inputs to those analysed."""

import pandas as pd

from tmasurv.report.tables import Table, as_text


def patient_flow(endpoint: str, exclusions: pd.DataFrame, cohort: pd.DataFrame, seen: int) -> Table:
    """`seen` patients were in a saved model's training cohort."""
    gone = exclusions[(exclusions.kind == "patient") & (exclusions.endpoint.isna() | (exclusions.endpoint == endpoint))]
    reasons = gone.reason.value_counts().to_dict() | ({"tissue was in the training cohort": seen} if seen else {})
    steps = {
        "In the clinical table, or with tissue": len(cohort) + sum(reasons.values()),
        **{f"Left out: {reason}": count for reason, count in reasons.items()},
        "Analysed": len(cohort),
        "Of these, with an event": int(cohort.event.sum()),
    }
    return Table(f"Endpoint {endpoint}", ["", "Patients"], [[step, str(count)] for step, count in steps.items()])


def exclusion_list(exclusions: pd.DataFrame) -> Table:
    # A core on a slide is known by its position. An image or a feature file has only its ID.
    shown = exclusions.assign(core_id=exclusions.core_id.where(exclusions.slide.isna()))
    return as_text(
        shown.drop(columns=["reason_code", "block"]).rename(columns={"core_id": "file"}),
        f"All {len(exclusions)} exclusions: slides, cores and patients",
        "results/exclusions.csv",
    )
