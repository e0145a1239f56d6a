"""Every mistake that a study's tables can show, before any job starts."""

from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import pandas as pd

from tmasurv.cores.listed import Maps, listed_in_files, listed_on_slides, read_maps
from tmasurv.cores.pooling import check_marks
from tmasurv.cores.sections import check_listed_sections
from tmasurv.cores.selections import before_measuring, check_selections
from tmasurv.errors import InputError, Problems
from tmasurv.inputs.bags import Bag
from tmasurv.inputs.clinical import Clinical, read_clinical, read_kept_rows
from tmasurv.inputs.ids import by_near_key
from tmasurv.inputs.join import Joined, join, with_outcome
from tmasurv.inputs.sections import corrections_by_slide
from tmasurv.inputs.sheets import Sheet, read_sheet
from tmasurv.inputs.splits import require_enough, splits
from tmasurv.inputs.values import among, quoted, some
from tmasurv.plan.check_maps import check_named_positions, check_picked_blocks, check_sections, check_stated_columns
from tmasurv.plan.runs import fit_settings, model_names
from tmasurv.plan.tissue import study_bags, with_sheet
from tmasurv.reasons import in_words
from tmasurv.settings import Cohort, Settings
from tmasurv.stats.columns import analysis_columns, label_columns
from tmasurv.stats.variables import check_analysis
from tmasurv.training import registry


def with_analysis(settings: Settings) -> tuple[Cohort, list[str]]:
    """The cohort's settings and further columns, as the analyses need them. Batches and readers' scores are labels."""
    cohort = settings.cohort
    labels = [name for name in label_columns(settings.analysis) if name not in cohort.covariates]
    return replace(cohort, categorical=[*cohort.categorical, *labels]), analysis_columns(settings.analysis)


def _check_settings(cohort: Cohort) -> None:
    if not cohort.has_tissue and not cohort.clinical:
        raise InputError("The config names no input. Set cohort.slides, cores, features or clinical.")
    if bool(cohort.clinical) != bool(cohort.endpoints):
        raise InputError("cohort.clinical and cohort.endpoints need each other. Set both.")


def _check_sheet(sheet: Sheet, settings: Settings, problems: Problems) -> None:
    """Each path must be a file, and a different one."""
    owners = [(row.slide, row.path) for row in sheet.slides.values()] + [(row.patient, row.path) for row in sheet.files]
    name = settings.tissue.sheet
    if absent := [path for _, path in owners if not Path(path).is_file()]:
        problems.add(f"{name} lists files that are not there: {some(absent)}. Its paths start from its own folder.")
    same = defaultdict(list)
    for owner, path in owners:
        same[Path(path).resolve()].append(owner)
    for file, names in same.items():
        if len(names) > 1:
            problems.add(f"{name} gives {file.name} more than once, for {some(names)}. List each file once.")
    if settings.cohort.clinical and (bare := [row.slide for row in sheet.slides.values() if not row.map]):
        problems.add(f"{name} gives no map for {some(bare)}. Fill in its column 'map'.")


def _read_listed(sheet: Sheet, settings: Settings, problems: Problems) -> tuple[pd.DataFrame | None, Maps]:
    """No table of cores, unless every slide has a map."""
    slides, corrections = list(sheet.slides.values()), {}
    with problems.noting():
        corrections = corrections_by_slide(slides)
    maps = read_maps(slides, settings.tissue.maps)
    check_picked_blocks(maps)
    check_sections(slides, maps)
    with problems.noting():
        check_named_positions(slides, corrections, maps)
    if not all(row.map for row in slides):
        return None, maps
    listed = listed_on_slides(sheet.slides, maps) if slides else listed_in_files(sheet.files)
    check_stated_columns(listed, settings.tissue.maps.columns)
    with problems.noting():
        check_listed_sections(listed, settings.accepted_sections)
    return listed, maps


def _labels_of_kind(maps: Maps, kind: str) -> pd.Series:
    return pd.Series([label for grid in maps.values() for label in grid["label"][grid["kind"] == kind]], dtype=object)


def _tissue_lines(listed: pd.DataFrame, maps: Maps, bags: list[Bag]) -> list[str]:
    lines = [f"Tissue is listed for {listed['patient'].nunique()} patients."]
    for bag in bags:
        cores = bag.used_cores(listed)
        if bag.selection:
            lines.append(f"The bag {bag.name} has {len(cores)} cores of {cores['patient'].nunique()} patients.")
    if not (controls := _labels_of_kind(maps, "control")).empty:
        lines.append(f"Controls, left out: {some(sorted(set(controls)), 12)}.")
    if unknown := len(_labels_of_kind(maps, "unknown")):
        lines.append(f"{unknown} positions of the maps have no known patient.")
    return lines


def _check_controls(maps: Maps, clinical: Clinical) -> None:
    controls = _labels_of_kind(maps, "control")
    if not (both := controls[among(controls, clinical.rows.index)]).empty:
        raise InputError(
            f"The maps' labels {quoted(both)} look like controls, but are patients in {clinical.source}. "
            "List the real controls in cohort.map_controls, or set it to []."
        )


def _clinical_lines(clinical: Clinical, joined: Joined, cohort: Cohort) -> list[str]:
    ids = clinical.rows.index
    lines = [f"{clinical.source} has {len(ids)} patients."]
    for name in cohort.covariates:
        column = clinical.variables[name]
        kind = f"{column.nunique()} categories" if column.dtype == object else f"{column.min():g} to {column.max():g}"
        lines.append(f"{name}: {kind}, {column.isna().sum()} missing.")
    if near := [" / ".join(group) for group in by_near_key(ids).values() if len(group) > 1]:
        lines.append(f"These IDs are alike, and count as different patients: {some(near)}.")
    reasons = pd.Series(
        {patient: in_words(*why) for patient, why in joined.left_out.items()}, dtype=object
    ).sort_index()
    lines += [f"{len(group)} left out, {reason}: {some(group.index)}." for reason, group in reasons.groupby(reasons)]
    if clinical.nameless:
        lines.append(f"Left out for having no patient ID: row {some(clinical.nameless)}.")
    return lines


def _endpoint_lines(name: str, clinical: Clinical, joined: Joined, settings: Settings) -> list[str]:
    endpoint = settings.cohort.endpoints[name]
    patients, left_out = with_outcome(joined, clinical, name, settings.cohort)
    if not endpoint.trained_on and not settings.predict.model:
        require_enough(patients, name, settings.cohort, settings.splitting)
        time, event = patients["time"].to_numpy(float), patients["event"].to_numpy(bool)
        for model in map(registry.spec, model_names(settings)):
            if model.check:  # now, rather than after hours of encoding
                model.check(time, event, fit_settings(settings, model.name, name, "cpu"))
    events = patients["event"].sum()
    lines = [
        f"{name}: {len(patients)} patients, {events} events ('{endpoint.event}' is {quoted(endpoint.event_values)}), "
        f"{len(patients) - events} censored, {len(left_out)} left out for want of an outcome. "
        f"The longest time is {patients['time'].max():g} {endpoint.time_unit}."
    ]
    if "cens" in endpoint.event.casefold():
        lines.append(f"In a column named '{endpoint.event}', 1 often means censored. Check event_values.")
    return lines


def _check_clinical(
    settings: Settings, listed: pd.DataFrame | None, maps: Maps, bags: list[Bag], problems: Problems
) -> list[str]:
    cohort = settings.cohort
    clinical = read_clinical(*with_analysis(settings))
    if unread := [name for name in cohort.categorical if name not in clinical.variables]:
        with problems.noting():  # misspelt, it would leave codes to be read as numbers
            read_kept_rows(cohort, unread)
    with problems.noting():
        # Only its file knows a saved model's name, so the evaluation checks that.
        models = settings.analysis.models if settings.predict.model else model_names(settings)
        check_analysis(clinical.variables, settings.analysis, models)
    if settings.tissue.maps.controls is None:
        with problems.noting():
            _check_controls(maps, clinical)
    joined = join(clinical, listed, cohort, bags)
    lines = _clinical_lines(clinical, joined, cohort)
    for name in cohort.endpoints:
        with problems.noting():
            lines += _endpoint_lines(name, clinical, joined, settings)
    return lines


def check_tables(settings: Settings, planned_bags: list[Bag] | None = None) -> list[str]:
    """Raise every problem at once, or return the counts to show."""
    _check_settings(settings.cohort)
    problems, lines = Problems(), []
    listed, bags = None, []
    maps: Maps = {}
    if settings.cohort.has_tissue:
        with problems.noting():
            sheet = read_sheet(settings.tissue)
            settings = with_sheet(settings, sheet)
            _check_sheet(sheet, settings, problems)
            listed, maps = _read_listed(sheet, settings, problems)
            if listed is not None:
                wanted = before_measuring(planned_bags or study_bags(settings, sheet), listed)
                check_selections(listed, wanted)
                bags = wanted
                check_marks(listed, bags)
                lines += _tissue_lines(listed, maps, bags)
    if not settings.predict.model:  # a saved model needs no folds
        with problems.noting():
            splits(settings.cohort, settings.splitting)
    if settings.cohort.clinical:
        with problems.noting():
            lines += _check_clinical(settings, listed, maps, bags, problems)
    problems.raise_any()
    return lines
