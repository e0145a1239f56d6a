"""The check as a step of a run: from the table of cores to its files."""

from pathlib import Path

import pandas as pd

from tmasurv.cores.sections import section_label
from tmasurv.identity.check import Identity
from tmasurv.identity.picture import draw_section
from tmasurv.identity.verdicts import Code
from tmasurv.inputs.names import file_name
from tmasurv.reasons import Reason
from tmasurv.tables import write_table

FIRST_COLUMNS = ["block", "stain", "slide", "verdict", "better_fit"]
NO_EVIDENCE = (Code.NO_POSITIONS, Code.TOO_FEW_CORES, Code.NOTHING_TO_COMPARE)


def cores_to_check(cores: pd.DataFrame) -> pd.DataFrame:
    """Without the tissue of a slide that has no place in its map."""
    off_map = cores["slide"].notna() & (cores["position"].isna() | (cores["reason_code"] == Reason.ON_BLANK))
    return cores[~off_map].reset_index(drop=True)


def write_identity(identity: Identity, cores: pd.DataFrame, table: str, folder: Path) -> None:
    """`cores` are those that were checked. A section with no evidence gets no picture."""
    counts = pd.DataFrame({"used_cores": cores["used"], "checked_cores": cores["used"] & identity.checked})
    sections = identity.sections.join(counts.groupby(identity.section_of_core).sum()).assign(picture=None)
    for number, section in sections[~sections["code"].isin(NO_EVIDENCE)].iterrows():
        name = section_label(section)
        if (sections["slide"] == name).sum() > 1:  # a slide whose map gives it several stains
            name = f"{name} {section['stain']}"
        sections.loc[number, "picture"] = f"{file_name(name)}.png"
        draw_section(identity, number).savefig(folder / sections["picture"][number])
    write_table(sections[[*FIRST_COLUMNS, *sections.columns.drop(FIRST_COLUMNS)]], table)
    write_table(identity.unlike_cores, folder / "unlike_cores.csv")
