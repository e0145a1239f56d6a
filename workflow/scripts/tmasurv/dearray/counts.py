"""Each slide's counts of cores, and which slides a person should look at."""

from collections.abc import Collection, Mapping
from pathlib import Path

import pandas as pd

from tmasurv.reasons import Reason
from tmasurv.tables import read_result

STATUSES = ["assigned", "uncertain", "lost", "dropped", "unmapped"]
# Tissue that the map does not expect, where a row that has slid or a wrong map would put it.
UNEXPECTED = (Reason.ON_BLANK, Reason.OUTSIDE_MAP)


def slide_counts(tables: Mapping[str, str]) -> pd.DataFrame:
    """By slide, from its file in results/assign/: each status, `put_back` and `unexpected`."""
    counts = {}
    for slide, path in tables.items():
        table = read_result(path)
        counts[slide] = table["status"].value_counts().reindex(STATUSES, fill_value=0).to_dict() | {
            "put_back": int(table["put_back"].sum()),
            "unexpected": int(table["reason_code"].isin(UNEXPECTED).sum()),
        }
    return pd.DataFrame.from_dict(counts, orient="index", columns=[*STATUSES, "put_back", "unexpected"])


def what_to_look_at(counts: pd.Series) -> str:
    """Nothing, for a slide that needs no look."""
    findings = {
        "uncertain": "uncertain and left out",
        "put_back": "assigned after sliding from their place",
        "unexpected": "where the map has none",
    }
    return ", ".join(
        f"{counts[name]} {'core' if counts[name] == 1 else 'cores'} {words}"
        for name, words in findings.items()
        if counts[name]
    )


def slides_to_look_at(tables: Mapping[str, str], stopped: Collection[str]) -> list[str]:
    """A line for each. `stopped` are the slides whose table could not be made."""
    counts = slide_counts({slide: path for slide, path in tables.items() if slide not in stopped})
    lines = []
    for slide, path in tables.items():
        if slide in stopped:
            lines.append(f"Slide {slide} is not assigned. See its message above.")
        elif finding := what_to_look_at(counts.loc[slide]):
            lines.append(f"Look at slide {slide}: {finding}. See {Path(path).with_suffix('.png')}.")
    return lines
