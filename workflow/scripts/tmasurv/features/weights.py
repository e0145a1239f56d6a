"""Fetching an encoder's weights, once. Later jobs read the study's own copy and need no network."""

import pickle
from pathlib import Path
from typing import Any

import timm
import torch
from huggingface_hub.errors import GatedRepoError, HfHubHTTPError, LocalEntryNotFoundError
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file
from torch import nn

from tmasurv.errors import InputError
from tmasurv.features.network import create_backbone
from tmasurv.inputs.scan_files import file_sha256


def _pretrained(entry: dict[str, Any], source: dict[str, Any]) -> nn.Module:
    """Once it has dropped a classifier, timm lets any missing layer keep its random weights. This does not."""
    missing: set[str] = set()

    def watch(module: nn.Module, *_: object) -> None:
        module.register_load_state_dict_post_hook(lambda _, keys: missing.update(keys.missing_keys))

    with nn.modules.module.register_module_module_registration_hook(watch):
        backbone = create_backbone(entry, pretrained=True, pretrained_cfg_overlay=source)
    if missing:
        raise RuntimeError(f"{len(missing)} tensors are missing, such as {min(missing)}.")
    return backbone


def _from_file(entry: dict[str, Any]) -> nn.Module:
    path = entry["weights"]
    try:
        state = load_file(path) if path.endswith(".safetensors") else torch.load(path, "cpu", weights_only=True)
        if not state:  # timm would take this for "no file given", and download
            raise RuntimeError("it holds no tensors")
        return _pretrained(entry, {"state_dict": state})
    except (RuntimeError, KeyError, EOFError, pickle.UnpicklingError, SafetensorError) as error:
        cause = " ".join(str(error).split())[:200]
        raise InputError(f"{path} does not hold the weights of {entry['model']}, as plain tensors: {cause}") from None


def _from_hub(entry: dict[str, Any]) -> tuple[dict[str, Any], nn.Module]:
    offline = f"name a file in `encoder_entries.{entry['name']}.weights`"
    try:
        source: dict[str, Any] = {}
        if "model" not in entry:
            settings, model, arguments = timm.models.load_model_config_from_hf(entry["hub"])
            own = {key: list(settings[key]) for key in ("mean", "std") if key in settings}
            entry = own | entry | {"model": model, "arguments": arguments | entry["arguments"]}
        if "hub" in entry:
            source = {"hf_hub_id": entry["hub"], "hf_hub_filename": None, "custom_load": False, "source": "hf-hub"}
        return entry, _pretrained(entry, source)
    except (GatedRepoError, HfHubHTTPError, LocalEntryNotFoundError) as error:
        if isinstance(error, GatedRepoError) or "gated" in entry.get("licence", ""):
            raise InputError(
                f"`{entry['name']}` could not be downloaded: it is gated. Accept its terms at "
                f"https://huggingface.co/{entry.get('hub')} and set HF_TOKEN to your access token, or {offline}."
            ) from None
        raise InputError(
            f"The weights of `{entry['name']}` could not be downloaded from huggingface.co. "
            f"Check its name and the connection, or {offline}."
        ) from None
    except RuntimeError as error:
        raise InputError(f"Encoder `{entry['name']}`: {error} Check its entry, or {offline}.") from None


def fetch_weights(entry: dict[str, Any], path: str | Path) -> dict[str, Any]:
    """Save the weights, and return the entry with its normalisation and the hash of that file."""
    entry, backbone = (entry, _from_file(entry)) if "weights" in entry else _from_hub(entry)
    save_file({name: tensor.contiguous() for name, tensor in backbone.state_dict().items()}, path)
    settings: Any = backbone.pretrained_cfg
    own = {key: list(settings[key]) for key in ("mean", "std")}
    return (
        own | {key: value for key, value in entry.items() if key != "weights"} | {"weights_sha256": file_sha256(path)}
    )
