"""Holds a config to its schema, and fills in the defaults."""

import json
from copy import deepcopy
from difflib import get_close_matches
from functools import cache
from pathlib import Path
from typing import Any

import yaml
from jsonschema import Draft202012Validator, ValidationError

from tmasurv.errors import InputError

SCHEMAS = Path(__file__).resolve().parents[3] / "schemas"


@cache
def schema() -> dict[str, Any]:
    """One schema, from one file for each stage."""
    parts = [yaml.load(path.read_bytes(), yaml.CSafeLoader) for path in sorted(SCHEMAS.glob("*.yaml"))]
    properties = {key: rule for part in parts for key, rule in part["properties"].items()}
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
    plain = _without_empty(json.loads(json.dumps(config, default=str)))
    problems = [line for error in Draft202012Validator(schema()).iter_errors(plain) for line in _explain(error)]
    if problems:
        raise InputError(*problems)
    return _fill(plain, schema())
