"""Writes docs/config.md from the schema. Run it with `make docs`."""

import json
from pathlib import Path

from tmasurv.plan.config import schema

PAGE = Path(__file__).with_name("config.md")
HEAD = """# The config

Every setting of `config.yaml`. `make docs` writes this page from `workflow/schemas/`. A dot stands for one level of
indentation, and `NAME` for a name that you choose. Paths start from the working folder.

| Setting | Default | Meaning |
|---|---|---|
"""


def rows(rule, prefix=""):
    for key, inner in rule.get("properties", {}).items():
        default = "" if inner.get("default") in (None, {}, []) else f"`{json.dumps(inner['default'])}`".replace('"', "")
        choices = ", ".join(f"`{choice}`" for choice in inner.get("items", inner).get("enum", []) if choice)
        meaning = " ".join(inner["description"].split()) + (f" Values: {choices}." if choices else "")
        yield f"| `{prefix}{key}` | {default} | {meaning.replace('|', '&#124;')} |\n"
        yield from rows(inner, f"{prefix}{key}.")
        if isinstance(inner.get("additionalProperties"), dict):
            yield from rows(inner["additionalProperties"], f"{prefix}{key}.NAME.")


def page():
    order = [
        "cohort",
        "bags",
        "models",
        "encoders",
        "folds",
        "holdout",
        "repeats",
        "seed",
        "device",
        *schema()["properties"],
    ]
    return HEAD + "".join(rows({"properties": {key: schema()["properties"][key] for key in order}}))


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
