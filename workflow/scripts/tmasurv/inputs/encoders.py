"""An encoder is data: a shipped entry, the user's own, or a shipped one with the user's changes."""

from functools import cache
from pathlib import Path
from typing import Any

from tmasurv.errors import InputError
from tmasurv.settings import Patches

# What results call the inputs of models that use none of the study's encoders.
CLINICAL = "clinical"
FOREIGN = "features"  # made elsewhere
DESCRIPTORS = "vgg16"
RESERVED = (CLINICAL, FOREIGN, DESCRIPTORS)


@cache
def shipped() -> dict[str, dict[str, Any]]:
    import yaml  # only planning reads entries, and the jobs' environments need not have it

    return yaml.load(Path(__file__).with_suffix(".yaml").read_bytes(), yaml.CSafeLoader)


def encoder_entry(name: str, own_entries: dict[str, dict[str, Any]], patches: Patches) -> dict[str, Any]:
    """The entry, with all that it leaves open filled in."""
    entry = shipped().get(name, {}) | own_entries.get(name, {})
    if not entry:
        known = ", ".join(key for key in (*shipped(), *own_entries) if key not in RESERVED)
        raise InputError(f"Config: `encoders` names `{name}`. Choose from {known}, or add it to `encoder_entries`.")
    if "model" not in entry and ("hub" not in entry or "weights" in entry):
        raise InputError(f"Config: `encoder_entries.{name}` needs `model`, the timm name of its architecture.")
    if "weights" in entry and not Path(entry["weights"]).is_file():
        raise InputError(f"Config: the weights of `{name}`, {entry['weights']}, do not exist.")
    entry = {"size": patches.size, "mpp": patches.mpp, "arguments": {}} | entry
    entry = {"name": name, "input": entry["size"], "fit": "resize", "pooling": "model"} | entry
    if entry["pooling"] == "stage" and "stage" not in entry:
        raise InputError(f"Config: `encoder_entries.{name}` pools a stage, so it needs `stage`.")
    return entry
