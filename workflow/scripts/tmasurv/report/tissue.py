"""The report's account of whose each core is: every slide's counts, and what the tissue confirms."""

from pathlib import Path
from typing import Any

import pandas as pd

from tmasurv.dearray.counts import STATUSES, slide_counts, what_to_look_at
from tmasurv.identity.stop import FOLDER
from tmasurv.identity.verdicts import Verdict
from tmasurv.identity.wording import only_agrees, sentence, summary
from tmasurv.jobs.results import ReportJob
from tmasurv.report.pictures import MAX_BYTES, embed
from tmasurv.report.tables import Table, as_text
from tmasurv.tables import read_result

SLIDES_BYTES = 8_000_000  # for all slides' pictures together


def _counts_table(counts: pd.DataFrame, sections: pd.DataFrame) -> Table:
    verdicts = ["agrees with its block" if only_agrees(row) else row["verdict"] for row in sections.to_dict("records")]
    of_slide = sections.assign(verdict=verdicts).fillna({"stain": ""}).groupby("slide")[["block", "stain", "verdict"]]
    of_slide = of_slide.agg(lambda cells: ", ".join(dict.fromkeys(cells))).reindex(counts.index)
    table = of_slide[["block", "stain"]].join(counts[STATUSES]).assign(identity=of_slide["verdict"])
    table["needs a look"] = [what_to_look_at(row) for _, row in counts.iterrows()]
    return as_text(table.mask(table == "").reset_index(names="slide"), "Cores on each slide")


def describe_tissue(job: ReportJob) -> dict[str, Any]:
    """Nothing, for a study whose models see no image."""
    page: dict[str, Any] = {"slides": [], "slide_counts": None, "identity": None}
    if not job.checks_identity:
        return page
    sections, unlike = read_result("results/identity.csv"), read_result(f"{FOLDER}/unlike_cores.csv")
    contradicted = sections[sections["verdict"] == Verdict.CONTRADICTED]
    verdicts = [[sentence(section)] for _, section in sections.iterrows()]
    page["identity"] = {
        "summary": summary(sections),
        "warnings": [
            f"{sentence(section)} The config states that it is right, so its cores are in use."
            for _, section in contradicted[contradicted["used_cores"] > 0].iterrows()
        ],
        "verdicts": Table("What the tissue says of each", [], verdicts, "results/identity.csv"),
        "pictures": [embed(Path(FOLDER, name), "", MAX_BYTES // 4) for name in contradicted["picture"]],
        "unlike": as_text(
            unlike.drop(columns="core_id" if job.slides else []),
            f"{len(unlike)} cores are unlike the rest of their patient's, and stay in",
            f"{FOLDER}/unlike_cores.csv",
        ),
    }
    if job.slides:
        counts = slide_counts({slide: f"{stem}.csv" for slide, stem in job.slides.items()})
        share = min(MAX_BYTES, SLIDES_BYTES // len(job.slides))
        page["slide_counts"] = _counts_table(counts, sections)
        page["slides"] = [embed(Path(f"{stem}.png"), slide, share) for slide, stem in job.slides.items()]
    return page
