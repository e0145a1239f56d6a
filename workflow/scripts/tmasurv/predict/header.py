"""What a saved model says of itself. Read while the workflow is parsed, so it does without safetensors."""

import json
from pathlib import Path
from typing import Any

from tmasurv.errors import InputError

FORMAT_VERSION = 1
KEY = "tmasurv"
# The hash says what weights are, wherever they came from. The last two vary by machine and barely move a feature.
NOT_COMPARED = ("licence", "hub", "weights", "precision", "software")


def read_header(path: str | Path) -> dict[str, Any]:
    try:
        with Path(path).open("rb") as file:
            length = min(int.from_bytes(file.read(8), "little"), 10**8)
            header = json.loads(json.loads(file.read(length))["__metadata__"][KEY])
    except (OSError, ValueError, KeyError, TypeError):
        raise InputError(
            f"`predict.model`: {path} is missing, or is no saved model. Take one from results/survival/ENDPOINT/final/."
        ) from None
    if header["format"] > FORMAT_VERSION:
        raise InputError(f"{path} was saved by a later release of tmasurv. Upgrade to use it.")
    return header


def require_same_encoder(trained: dict[str, Any], given: dict[str, Any]) -> None:
    """Feature files from elsewhere say little about their encoder, so all that both sides state is compared."""
    keys = [key for key in trained if key in given and key not in NOT_COMPARED and trained[key] != given[key]]
    if keys:
        differences = "; ".join(f"{key} is {given[key]}, not {trained[key]}" for key in keys)
        raise InputError(
            f"These features are not made as the model's were: {differences}. Its risks would mean nothing. Use the "
            "training study's `encoders`, `encoder_entries`, `patches`, `drs` and `stain_reference`."
        )
