"""Why a core, a slide or a patient is left out. Decisions are kept as codes, and worded only for display."""

from enum import StrEnum, auto

import pandas as pd


class Reason(StrEnum):
    """The values are the `reason_code` of cores.csv and exclusions.csv."""

    # From laying the map over the slide.
    LOST = auto()
    CONTROL = auto()
    ON_BLANK = auto()
    NO_ID_IN_MAP = auto()
    OUTSIDE_MAP = auto()
    OFF_LATTICE = auto()
    TOO_FAR = auto()
    SEVERAL_FITS = auto()
    SHARED_POSITION = auto()
    BESIDE_STRAY = auto()
    TOO_WIDE = auto()
    DOUBTFUL = auto()
    MAY_HAVE_MOVED = auto()
    # From the user's corrections.
    DROPPED = auto()
    POSITION_PINNED = auto()
    NOT_IN_QUPATH_GRID = auto()
    # From a core's content.
    NO_TISSUE = auto()
    COPY = auto()
    SHARED_TISSUE = auto()
    IN_NO_BAG = auto()
    LITTLE_FOREGROUND = auto()
    # Of a slide or a patient.
    NO_USABLE_CORE = auto()
    NO_CORE_IN_BAG = auto()
    NO_TISSUE_LISTED = auto()
    NOT_IN_TABLE = auto()
    NO_ID_IN_TABLE = auto()
    NOT_KEPT = auto()
    NO_VALUE = auto()
    NO_TIME = auto()
    NO_STATUS = auto()
    NOT_IN_OTHER_COHORT = auto()


# A reason's detail takes the place of {}.
WORDING = {
    Reason.LOST: "no core found",
    Reason.CONTROL: "control {}",
    Reason.ON_BLANK: "tissue where the map is blank",
    Reason.NO_ID_IN_MAP: "the map gives no ID here",
    Reason.OUTSIDE_MAP: "outside the map",
    Reason.OFF_LATTICE: "off the lattice",
    Reason.TOO_FAR: "too far from its position",
    Reason.SEVERAL_FITS: "the map fits here in more than one way",
    Reason.SHARED_POSITION: "shares its position with another core",
    Reason.BESIDE_STRAY: "out of place, and so is a neighbour",
    Reason.TOO_WIDE: "wide enough to hold a neighbour",
    Reason.DOUBTFUL: "doubtful core, not clearly on its position",
    Reason.MAY_HAVE_MOVED: "may have slid here from a neighbouring position",
    Reason.DROPPED: "dropped in the corrections",
    Reason.POSITION_PINNED: "another core is pinned to {}",
    Reason.NOT_IN_QUPATH_GRID: "not present in the QuPath grid",
    Reason.NO_TISSUE: "no tissue",
    Reason.COPY: "a copy of {}",
    Reason.SHARED_TISSUE: "the same tissue is given for patients {}",
    Reason.IN_NO_BAG: "no bag selects it",
    Reason.LITTLE_FOREGROUND: "too little foreground for drs; the other models use it",
    Reason.NO_USABLE_CORE: "no usable core",
    Reason.NO_CORE_IN_BAG: "no usable core in the bag {}",
    Reason.NO_TISSUE_LISTED: "no tissue listed",
    Reason.NOT_IN_TABLE: "not in the clinical table",
    Reason.NO_ID_IN_TABLE: "no ID in row {} of the clinical table",
    Reason.NOT_KEPT: "not picked by cohort.keep",
    Reason.NO_VALUE: "no value in '{}'",
    Reason.NO_TIME: "no time",
    Reason.NO_STATUS: "status missing or unknown",
    Reason.NOT_IN_OTHER_COHORT: "not in the cohort of {}",
}


def in_words(code: str, detail: str = "") -> str:
    """A dropped core's detail is the user's own reason, which stands in place of ours."""
    if code == Reason.DROPPED and detail:
        return detail
    return WORDING[Reason(code)].format(detail)


def with_wording(table: pd.DataFrame) -> pd.DataFrame:
    """Adds `reason`, from `reason_code` and `reason_detail`. It is missing where there is no code."""
    words = [
        None if pd.isna(code) else in_words(code, "" if pd.isna(detail) else detail)
        for code, detail in zip(table["reason_code"], table["reason_detail"], strict=True)
    ]
    return table.assign(reason=pd.Series(words, table.index, object))
