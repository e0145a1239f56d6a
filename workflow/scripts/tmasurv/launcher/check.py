"""Every mistake that a study's tables can show, before any job starts."""

from collections import defaultdict
from pathlib import Path
from typing import Any

import pandas as pd

from tmasurv.errors import InputError, Problems
from tmasurv.inputs.clinical import Clinical, horizon, read_clinical, read_rows
from tmasurv.inputs.corrections import check_corrections
from tmasurv.inputs.ids import by_near_key
from tmasurv.inputs.join import join, with_outcome
from tmasurv.inputs.maps import read_map
from tmasurv.inputs.sheets import WAYS_IN, SlideRow, read_cores, read_features, read_slides
from tmasurv.inputs.splits import require_enough, splits
from tmasurv.inputs.values import among, quoted, some
from tmasurv.models.horizon_classes import horizon_classes
from tmasurv.models.registry import default_models, runs
from tmasurv.stats.columns import analysis_columns, label_columns
from tmasurv.stats.variables import check_analysis


def with_analysis(config: dict[str, Any]) -> tuple[dict[str, Any], list[str]]:
    """The cohort's settings and further columns, as the analyses need them. Batches and readers' scores are labels."""
    cohort, analysis = config["cohort"], config["analysis"]
    labels = [name for name in label_columns(analysis) if name not in cohort["covariates"]]
    return cohort | {"categorical": [*cohort["categorical"], *labels]}, analysis_columns(analysis)


def _check_settings(cohort: dict[str, Any]) -> None:
    ways = [f"cohort.{way}" for way in WAYS_IN if cohort.get(way)]
    if len(ways) > 1:
        raise InputError(f"{' and '.join(ways)} are different ways to give tissue. Keep one.")
    if not ways and not cohort.get("clinical"):
        raise InputError("The config names no input. Set cohort.slides, cores, features or clinical.")
    if bool(cohort.get("clinical")) != bool(cohort.get("endpoints")):
        raise InputError("cohort.clinical and cohort.endpoints need each other. Set both.")


def _check_files(sheet: str, owners: list[tuple[str, str]], problems: Problems) -> None:
    """Each (owner, path) must be a file, and a different one."""
    if absent := [path for _, path in owners if not Path(path).is_file()]:
        problems.add(f"{sheet} lists files that are not there: {some(absent)}. Its paths start from its own folder.")
    same = defaultdict(list)
    for owner, path in owners:
        same[Path(path).resolve()].append(owner)
    for file, names in same.items():
        if len(names) > 1:
            problems.add(f"{sheet} gives {file.name} more than once, for {some(names)}. List each file once.")


def _read_maps(slides: list[SlideRow], cohort: dict[str, Any], problems: Problems) -> pd.DataFrame | None:
    """The positions of all maps, each read once. None unless every slide's could be read."""
    blocks = {(row["map"], row["map_sheet"], row["map_block"], row.get("map_range")): row for row in slides}
    if cohort.get("clinical") and (bare := [row["slide"] for row in slides if not row["map"]]):
        problems.add(f"{cohort['slides']} gives no map for {some(bare)}. Fill in its column 'map'.")
    maps = []
    for key, row in blocks.items():
        with problems.noting():
            if row["map"]:
                maps.append(read_map(row, cohort).assign(block=str(key)))
    if len(maps) == len(blocks):
        picked: dict[tuple[str | None, ...], str] = {}
        for (path, _, block, _), grid in zip(blocks, maps, strict=True):
            if block and picked.setdefault((path, *grid["label"].fillna("")), block) != block:
                problems.add(
                    f"{path} gives the same cores for different values of map_block. In a list, name the column of "
                    "blocks in cohort.map_columns. For a grid, use map_sheet or map_range instead."
                )
    return pd.concat(maps, ignore_index=True) if maps and len(maps) == len(blocks) else None


def _read_tissue(cohort: dict[str, Any], problems: Problems) -> pd.DataFrame | None:
    """What cores.csv will hold if no core is lost."""
    if cohort.get("slides"):
        slides = list(read_slides(cohort).values())
        _check_files(cohort["slides"], [(row["slide"], row["path"]) for row in slides], problems)
        for row in slides:
            with problems.noting():
                check_corrections(row)
        return _read_maps(slides, cohort, problems)
    if rows := read_cores(cohort) or read_features(cohort):
        _check_files(cohort.get("cores") or cohort["features"], [(r["patient"], r["path"]) for r in rows], problems)
        return pd.DataFrame(rows).assign(block=None, kind="patient", label="")
    return None


def _tissue_lines(tissue: pd.DataFrame) -> list[str]:
    lines = [f"Tissue is listed for {tissue['patient'].nunique()} patients."]
    if not (controls := tissue["label"][tissue["kind"] == "control"]).empty:
        lines.append(f"Controls, left out: {some(sorted(set(controls)), 12)}.")
    if unknown := (tissue["kind"] == "unknown").sum():
        lines.append(f"{unknown} positions of the maps have no known patient.")
    return lines


def _cohort_lines(
    clinical: Clinical, tissue: pd.DataFrame | None, config: dict[str, Any], problems: Problems
) -> list[str]:
    cohort, ids = config["cohort"], clinical.rows.index
    lines = [f"{clinical.source} has {len(ids)} patients."]
    for name in cohort["covariates"]:
        column = clinical.variables[name]
        kind = f"{column.nunique()} categories" if column.dtype == object else f"{column.min():g} to {column.max():g}"
        lines.append(f"{name}: {kind}, {column.isna().sum()} missing.")
    if near := [" / ".join(group) for group in by_near_key(ids).values() if len(group) > 1]:
        lines.append(f"These IDs are alike, and count as different patients: {some(near)}.")
    if tissue is not None:
        controls = tissue["label"][tissue["kind"] == "control"]
        if cohort.get("map_controls") is None and not (both := controls[among(controls, ids)]).empty:
            problems.add(
                f"The maps' labels {quoted(both)} look like controls, but are patients in {clinical.source}. "
                "List the real controls in cohort.map_controls, or set it to []."
            )
    joined = join(clinical, None if tissue is None else tissue.assign(used=True), cohort)
    reasons = pd.Series(joined.left_out, dtype=object).sort_index()
    lines += [f"{len(group)} left out, {reason}: {some(group.index)}." for reason, group in reasons.groupby(reasons)]
    if clinical.nameless:
        lines.append(f"Left out for having no patient ID: row {some(clinical.nameless)}.")
    for name, endpoint in cohort["endpoints"].items():
        with problems.noting():
            patients, left_out = with_outcome(joined, clinical, name, cohort)
            if not endpoint["trained_on"] and not config["predict"]["model"]:
                require_enough(patients, name, config)
                if "drs" in _model_names(config):  # now, rather than after hours of descriptors
                    horizon_classes(
                        patients["time"].to_numpy(float), patients["event"].to_numpy(bool), horizon(endpoint)
                    )
            events = patients["event"].sum()
            lines.append(
                f"{name}: {len(patients)} patients, {events} events ('{endpoint['event']}' is "
                f"{quoted(endpoint['event_values'])}), {len(patients) - events} censored, "
                f"{len(left_out)} left out for want of an outcome. "
                f"The longest time is {patients['time'].max():g} {endpoint['time_unit']}."
            )
            if "cens" in endpoint["event"].casefold():
                lines.append(f"In a column named '{endpoint['event']}', 1 often means censored. Check event_values.")
    return lines


def _model_names(config: dict[str, Any]) -> list[str]:
    cohort = config["cohort"]
    if config["predict"]["model"]:  # only its file knows the model's name, so the evaluation checks that
        return config["analysis"]["models"]
    models = config.get("models") or default_models(any(cohort[way] for way in WAYS_IN), bool(cohort["covariates"]))
    return [model for model, _ in runs(models, ["any"], config["combined"])]


def check_tables(config: dict[str, Any]) -> list[str]:
    """Raise every problem at once, or return the counts to show."""
    cohort, problems = config["cohort"], Problems()
    _check_settings(cohort)
    tissue, lines = None, []
    with problems.noting():
        tissue = _read_tissue(cohort, problems)
        lines += [] if tissue is None else _tissue_lines(tissue)
    if not config["predict"]["model"]:  # a saved model needs no folds
        with problems.noting():
            splits(config)
    if cohort.get("clinical"):
        with problems.noting():
            clinical = read_clinical(*with_analysis(config))
            if unread := [name for name in cohort["categorical"] if name not in clinical.variables]:
                with problems.noting():  # misspelt, it would leave codes to be read as numbers
                    read_rows(cohort, unread)
            with problems.noting():
                check_analysis(clinical.variables, config["analysis"], _model_names(config))
            lines += _cohort_lines(clinical, tissue, config, problems)
    problems.raise_any()
    return lines
