"""Holds a config to its schema, fills in the defaults, and makes it typed settings."""

import json
from copy import deepcopy
from difflib import get_close_matches
from functools import cache
from pathlib import Path
from typing import Any

import yaml
from jsonschema import Draft202012Validator, ValidationError

from tmasurv import settings
from tmasurv.errors import InputError
from tmasurv.inputs.names import local_path
from tmasurv.inputs.sheets import ORIENTATION_CHOICES
from tmasurv.training import registry

KINDS_OF_INPUT: tuple[settings.KindOfInput, ...] = ("slides", "cores", "features")
SCHEMAS = Path(__file__).resolve().parents[3] / "schemas"


@cache
def schema() -> dict[str, Any]:
    """One schema, from one file for each stage. The choices of model and of orientation come from the code."""
    parts = [yaml.load(path.read_bytes(), yaml.CSafeLoader) for path in sorted(SCHEMAS.glob("*.yaml"))]
    properties = {key: rule for part in parts for key, rule in part["properties"].items()}
    image_models = [model.name for model in registry.all_specs() if model.needs == "image"]
    properties["models"]["items"]["enum"] = [model.name for model in registry.all_specs()]
    properties["cohort"]["properties"]["orientation"]["enum"] = list(ORIENTATION_CHOICES)
    properties["main_model"]["enum"] = image_models
    properties["combined"]["properties"]["image_model"]["enum"] = image_models
    return {"type": "object", "properties": properties, "additionalProperties": False, "required": ["cohort"]}


def _fill(value: Any, rule: dict[str, Any]) -> Any:
    if not isinstance(value, dict):
        return value
    known, others = rule.get("properties", {}), rule.get("additionalProperties")
    defaults = {key: deepcopy(inner["default"]) for key, inner in known.items() if "default" in inner}
    rule_of_others = others if isinstance(others, dict) else {}
    return {key: _fill(inner, known.get(key, rule_of_others)) for key, inner in (defaults | value).items()}


def _places(rule: dict[str, Any], prefix: str = "") -> dict[str, str]:
    """Each key's name and its full path, to tell where a key in the wrong section belongs."""
    found: dict[str, str] = {}
    for key, inner in rule.get("properties", {}).items():
        found |= _places(inner, f"{prefix}{key}.") | {key: prefix + key}
    return found


def _hint(word: str, here: list[str], elsewhere: dict[str, str]) -> str:
    close = get_close_matches(word.lower(), here, n=1)
    if word in elsewhere:
        return f"Did you mean `{elsewhere[word]}`? Check its indentation."
    return f"Did you mean `{close[0]}`?" if close else f"Choose from: {', '.join(here)}."


def _explain(error: ValidationError) -> list[str]:
    place = "".join(f"{step}." for step in error.absolute_path if not isinstance(step, int))
    if error.validator == "additionalProperties":
        known = list(error.schema.get("properties", {}))
        unknown = [str(key) for key in error.instance if key not in known]
        return [f"Config: `{place}{key}` is not a setting. {_hint(key, known, _places(schema()))}" for key in unknown]
    if error.validator == "enum":
        hint = _hint(str(error.instance), [str(choice) for choice in error.validator_value], {})
        return [f"Config: `{place[:-1]}` cannot be `{error.instance}`. {hint}"]
    if error.validator == "type" and error.validator_value == "array" and not isinstance(error.instance, dict):
        return [f"Config: `{place[:-1]}` must be a list. Write it as [{error.instance}]."]
    if error.validator == "anyOf" and not isinstance(error.instance, (dict, list)):
        return [f"Config: `{place[:-1]}` must be a list, or the word any. Write it as [{error.instance}]."]
    if error.validator == "pattern":
        return [f"Config: `{place[:-1]}` cannot be `{error.instance}`. {error.schema.get('description', '')}".strip()]
    return [f"Config: {f'`{place[:-1]}`: ' if place else ''}{error.message}."]


def _without_empty(value: Any) -> Any:
    """A key with nothing after it, as when all its lines are commented out, counts as not given."""
    if not isinstance(value, dict):
        return value
    return {key: _without_empty(inner) for key, inner in value.items() if inner is not None}


def complete(config: dict[str, Any]) -> dict[str, Any]:
    """The config with every default. Raises with all of its mistakes at once."""
    # Through JSON, so that Snakemake's ordered dicts and YAML's dates become plain values that params can track.
    given = json.loads(json.dumps(config, default=str))
    plain = _without_empty(given)
    if "bags" in plain:  # where a selection with no values would otherwise come to mean every core
        plain["bags"] = given["bags"]
    problems = [line for error in Draft202012Validator(schema()).iter_errors(plain) for line in _explain(error)]
    if problems:
        raise InputError(*problems)
    return _fill(plain, schema())


def _sheet_name(sheet: str | int | None) -> str | None:
    """YAML reads a sheet named 2019 as a number."""
    return None if sheet is None else str(sheet)


def _tissue(cohort: dict[str, Any]) -> settings.TissueSettings:
    """Takes its keys out of `cohort`."""
    sheets = {kind: sheet for kind in KINDS_OF_INPUT if (sheet := cohort.pop(kind))}
    if len(sheets) > 1:
        raise InputError(
            f"{' and '.join(f'cohort.{kind}' for kind in sheets)} are different ways to give tissue. Keep one."
        )
    lookup = cohort.pop("map_lookup")
    maps = settings.MapSettings(
        columns=cohort.pop("map_columns"),
        lookup=lookup and settings.MapLookup(**lookup | {"sheet": _sheet_name(lookup["sheet"])}),
        pattern=cohort.pop("map_pattern"),
        controls=cohort.pop("map_controls"),
        blanks=cohort.pop("map_blanks"),
        skipped_letters=cohort.pop("map_skipped_letters"),
    )
    kind, sheet = next(iter(sheets.items()), (None, None))
    return settings.TissueSettings(kind, sheet, cohort.pop("mpp"), cohort.pop("orientation"), maps)


def read_settings(user_config: dict[str, Any]) -> settings.Settings:
    config = complete(user_config)
    cohort, analysis = config["cohort"], config["analysis"]
    tissue = _tissue(cohort)
    cohort["sheet"] = _sheet_name(cohort["sheet"])
    cohort["endpoints"] = {name: settings.Endpoint(**fields) for name, fields in cohort["endpoints"].items()}
    analysis["variables"] = {name: settings.Variable(**fields) for name, fields in analysis["variables"].items()}
    analysis["readers"] = settings.Readers(**analysis["readers"])
    return settings.Settings(
        tissue=tissue,
        cohort=settings.Cohort(**cohort, has_tissue=tissue.kind is not None, has_blocks=tissue.kind == "slides"),
        bags=config["bags"],
        accepted_sections=[str(name) for name in config["identity"]["accepted"]],
        splitting=settings.Splitting(config["folds"], config["holdout"], config["repeats"], config["seed"]),
        models=config.get("models"),
        main_model=config.get("main_model"),
        combined_image_model=config["combined"]["image_model"],
        training_preset=config["training"]["preset"],
        encoders=config["encoders"],
        encoder_entries=config["encoder_entries"],
        patches=settings.Patches(**config["patches"]),
        stain_reference=config.get("stain_reference"),
        lossless_strips=config["lossless_strips"],
        core_diameter_um=config["detection"]["core_diameter_um"],
        drs=settings.DrsSettings(**config["drs"]),
        analysis=settings.Analysis(**analysis),
        figures=settings.Figures(**config["figures"]),
        predict=settings.Prediction(**config["predict"]),
        demo=settings.Demo(**config["demo"]) if "demo" in config else None,
        device=config["device"],
        cache=local_path(config["cache"]),
    )
