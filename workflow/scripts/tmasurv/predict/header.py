"""What a saved model says of itself. Read while the workflow is parsed, so it does without safetensors."""

import json
from pathlib import Path
from typing import Any

from tmasurv import formats
from tmasurv.errors import InputError

KEY = "tmasurv"
# The hash says what weights are, wherever they came from. The last two vary by machine and barely move a feature.
NOT_COMPARED = ("licence", "hub", "weights", "precision", "software")


def read_header(path: str | Path) -> dict[str, Any]:
    try:
        with Path(path).open("rb") as file:
            length = min(int.from_bytes(file.read(8), "little"), 10**8)
            tensors = json.loads(file.read(length))
            header = json.loads(tensors.pop("__metadata__")[KEY])
            if file.seek(0, 2) < 8 + length + max(tensor["data_offsets"][1] for tensor in tensors.values()):
                raise InputError(f"`predict.model`: {path} is cut short. Copy it again.")
    except (OSError, ValueError, KeyError, TypeError):
        raise InputError(
            f"`predict.model`: {path} is missing, or is no saved model. Take one from results/survival/ENDPOINT/final/."
        ) from None
    formats.require_known_format(header["format"], formats.SAVED_MODEL, path)
    return header


def _scale(entry: dict[str, Any]) -> float | None:
    """Micrometres per pixel, as we, STAMP or TRIDENT state it. 20x stands for 0.5."""
    if "mpp" in entry:
        return entry["mpp"]
    if "tile_um" in entry and "size" in entry:
        return entry["tile_um"] / entry["size"]
    return 10 / entry["magnification"] if entry.get("magnification") else None


def require_same_encoder(trained: dict[str, Any], given: dict[str, Any]) -> None:
    """Feature files from elsewhere say little about their encoder, so all that both sides state is compared."""
    keys = [key for key in trained if key in given and key not in NOT_COMPARED and trained[key] != given[key]]
    differences = [f"{key} is {given[key]}, not {trained[key]}" for key in keys]
    theirs, ours = _scale(given), _scale(trained)
    if theirs and ours and "mpp" not in keys and abs(theirs / ours - 1) > 0.1:
        differences.append(f"the scale is {theirs:.3g} um per pixel, not {ours:.3g}")
    if differences:
        raise InputError(
            f"These features are not made as the model's were: {'; '.join(differences)}. Its risks would mean "
            "nothing. Use the training study's `encoders`, `encoder_entries`, `patches`, `drs` and `stain_reference`."
        )
