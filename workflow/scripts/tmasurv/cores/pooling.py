"""Stops a run whose bags would pool unlike cores, unless the user has said that this is meant."""

import json
from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from tmasurv.cores.table import own_columns
from tmasurv.errors import InputError
from tmasurv.inputs.attributes import USUAL_NAMES, stain_key
from tmasurv.inputs.bags import ANY, WHOLE_STUDY, Bag, default_bags
from tmasurv.inputs.reader import name_key
from tmasurv.inputs.tissue_types import (
    is_normal,
    is_tumour,
    parts_tumour_from_normal,
    tissue_key,
    varies_within_patients,
)
from tmasurv.inputs.values import quoted, some
from tmasurv.slides.colour import Colouring

# Beside a stain such as IHC, one of these columns may tell the stains apart.
FINER_STAIN_COLUMNS = (*USUAL_NAMES["stain"], "marker")
# Shares of a bag's core images. One image alone may be brown with blood or ink, or blue with lymphocytes.
SOME_IMAGES = 0.05
MANY_IMAGES = 0.2
MOST_CORES = 0.5  # of a slide


def _as_yaml(value: object) -> str:
    return value if isinstance(value, str) and value.isidentifier() else json.dumps(value, ensure_ascii=False)


def _config_lines(bags: Sequence[Bag]) -> str:
    """Flush left, so that they can be pasted as they are."""
    lines = ["bags:"]
    for bag in bags:
        parts = [f"{_as_yaml(name)}: {_as_yaml(values)}" for name, values in bag.selection.items()]
        lines.append(f"  {bag.folder}: {{{', '.join(parts)}}}")
    return "\n".join(lines)


def _selecting(bags: Sequence[Bag], column: str, values: list | str, only: Sequence[Bag]) -> list[Bag]:
    """All the bags, with this selection added to `only` those."""
    return [replace(bag, selection=bag.selection | {column: values}) if bag in only else bag for bag in bags]


def _mixed_stains(cores: pd.DataFrame, bags: Sequence[Bag], bag: Bag, column: str) -> str | None:
    own = bag.used_cores(cores)
    stains = own[column].fillna("")
    keys = stains.map({stain: stain_key(stain) for stain in set(stains)})
    mixed = keys.nunique() > 1 if column == "stain" else varies_within_patients(own, keys.mask(keys == "")).any()
    if not mixed or bag.pools("stain") or bag.pools(column):
        return None
    apart = []
    for one in default_bags(stains[stains != ""]):
        name = f"{bag.folder}_{one.folder}" if bag.stated else one.folder
        apart.append(Bag(name, bag.selection | {column: [one.name]}, stated=True))
    others = [other for other in bags if other != bag]
    return (
        f"The bag {bag.name} would pool the stains {quoted(sorted(stains))}. "
        f"To keep them apart, write in config.yaml:\n{_config_lines([*others, *apart])}\n"
        f"  Or, if pooling is meant:\n{_config_lines(_selecting(bags, column, ANY, [bag]))}"
    )


def _of_mixed_patients(cores: pd.DataFrame, column: str) -> pd.DataFrame:
    """The cores of the patients whom this column gives several kinds of tissue."""
    if column != "tissue_type" and not parts_tumour_from_normal(cores, column):
        return cores[:0]
    kinds = cores[column].fillna("")
    return cores[varies_within_patients(cores, kinds.map({kind: tissue_key(kind) for kind in set(kinds)}))]


def _likely_meant(cores: pd.DataFrame, column: str) -> list[str]:
    """The kinds that are not normal tissue. If a patient has several of those too, the likeliest to be tumour."""
    kinds = cores[column].fillna("")
    commonest_first = list(kinds.value_counts().index)
    wanted = [kind for kind in commonest_first if not is_normal(kind)] or commonest_first
    if len(_of_mixed_patients(cores[kinds.isin(wanted)], column)):
        best = max(wanted, key=is_tumour)
        wanted = [kind for kind in wanted if tissue_key(kind) == tissue_key(best)]
    return sorted(wanted)


def _mixed_tissue(cores: pd.DataFrame, bags: Sequence[Bag], column: str) -> str | None:
    unpooled = [bag for bag in bags if not bag.pools("tissue_type") and not bag.pools(column)]
    mixed = {bag.name: _of_mixed_patients(bag.used_cores(cores), column) for bag in unpooled}
    at_fault = [bag for bag in unpooled if len(mixed[bag.name])]
    if not at_fault:
        return None
    found, likely = pd.concat([mixed[bag.name] for bag in at_fault]), _likely_meant(cores[cores["used"]], column)
    return (
        f"The cores of {some(found['patient'].unique(), 3)} are marked as different kinds of tissue "
        f"({quoted(found[column].fillna(''))}), and would share a bag. Say in config.yaml which the models should see, "
        f"for example:\n{_config_lines(_selecting(bags, column, likely, at_fault))}\n"
        f"  Or, if pooling is meant:\n{_config_lines(_selecting(bags, column, ANY, at_fault))}"
    )


def check_marks(listed: pd.DataFrame, bags: Sequence[Bag]) -> None:
    """By what any column of the sheets and maps says of each core. It names one cause at a time."""
    own = own_columns(listed)
    for column in ["stain", *(name for name in own if name_key(name) in FINER_STAIN_COLUMNS)]:
        for bag in bags:
            if problem := _mixed_stains(listed, bags, bag, column):
                raise InputError(problem)
    for column in ["tissue_type", *own]:
        if problem := _mixed_tissue(listed, bags, column):
            raise InputError(problem)


def _unlike_in_colour(cores: pd.DataFrame) -> tuple[list[str], list[str]]:
    """The slides or images that are plainly H&E, and those that are plainly immunostained."""
    eosin, dab = cores["colour"] == Colouring.EOSIN, cores["colour"] == Colouring.DAB
    no_eosin = dab | (cores["colour"] == Colouring.HAEMATOXYLIN)
    if cores["slide"].notna().all():
        shares = pd.DataFrame({"eosin": eosin, "no_eosin": no_eosin}).groupby(cores["slide"]).mean()
        return list(shares.index[shares["eosin"] > MOST_CORES]), list(shares.index[shares["no_eosin"] > MOST_CORES])
    if eosin.mean() >= SOME_IMAGES and (dab.mean() >= SOME_IMAGES or no_eosin.mean() >= MANY_IMAGES):
        return list(cores["path"][eosin]), list(cores["path"][no_eosin])
    return [], []


def check_colours(cores: pd.DataFrame, bags: Sequence[Bag]) -> None:
    """By what the pixels show, since a stain may not be given, or be given wrongly."""
    for bag in [bag for bag in bags if not bag.pools("stain")]:
        eosin, immunostained = _unlike_in_colour(bag.used_cores(cores))
        if not eosin or not immunostained:
            continue
        if cores["stain"].isna().all():
            remedy = (
                "Add a column `stain` to the sheet, with a value such as H&E or CD8 in each row. Or, if pooling is "
                f"meant, write in config.yaml:\n{_config_lines(_selecting(bags, 'stain', ANY, [bag]))}"
            )
        else:
            remedy = (
                "Correct their `stain`. If pooling is meant, give them different stains, and list both in one bag:\n"
                f"{_config_lines([Bag(WHOLE_STUDY, {'stain': ['H&E', 'IHC']})])}"
            )
        raise InputError(
            f"The bag {bag.name} would pool different stains. These look like H&E: {some(eosin)}. "
            f"These have no eosin, like immunostains: {some(immunostained)}. {remedy}"
        )
