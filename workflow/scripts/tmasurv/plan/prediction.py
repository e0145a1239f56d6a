"""The settings of a study that applies a saved model. What the user leaves unsaid is as it was in training."""

from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from tmasurv.errors import InputError
from tmasurv.inputs.attributes import stain_key
from tmasurv.inputs.bags import Bag
from tmasurv.inputs.encoders import DESCRIPTORS, FOREIGN, encoder_entry, shipped
from tmasurv.inputs.scan_files import file_sha256
from tmasurv.inputs.values import quoted
from tmasurv.plan.config import read_settings
from tmasurv.predict.header import read_header, require_same_encoder
from tmasurv.settings import Settings
from tmasurv.training import registry

STRIP_TILE_STEP = 32  # pixels; `patches.size` is a multiple of it


def _as_trained(header: dict[str, Any]) -> dict[str, Any]:
    name, entry = header["encoder"], header["encoder_entry"]
    if name == DESCRIPTORS:
        return {"drs": {key: entry[key] for key in ("mpp", "min_tissue_mm2")}}
    # Size and scale go to `patches`, so that a user who states others there is refused, not overruled.
    own = {key: entry[key] for key in header["stated"] if key in entry and key not in ("size", "mpp")}
    own |= {key: entry[key] for key in ("size", "mpp") if key in shipped().get(name, ())}
    patches = {key: entry[key] for key in ("size", "mpp", "min_tissue")}
    if entry["size"] % STRIP_TILE_STEP:
        own["size"] = patches.pop("size")
    return {"encoders": [name], "patches": patches, "encoder_entries": {name: own}}


def _merged(base: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    return base | {
        key: _merged(base[key], value) if isinstance(value, dict) and key in base else value
        for key, value in changes.items()
        if value is not None
    }


def plan_prediction(user_config: dict[str, Any], model_file: str) -> tuple[Settings, dict[str, Any]]:
    """The settings, and the model's header."""
    settings, header = read_settings(user_config), read_header(model_file)
    registry.spec(header["model"])  # a later release may have saved a model that this one lacks
    name, kind = header["encoder"], settings.tissue.kind
    if kind == "features" and name != DESCRIPTORS:
        return settings, header
    if name == FOREIGN or kind not in ("slides", "cores"):
        needs = "`cohort.features`" if name == FOREIGN else "`cohort.slides` or `cohort.cores`"
        raise InputError(f"{model_file} needs {needs}, like the cohort that it was trained on.")
    settings = read_settings(_merged(_as_trained(header), user_config))
    if name == DESCRIPTORS:
        require_same_encoder(header["encoder_entry"], asdict(settings.drs))
        return replace(settings, encoders=[]), header
    encoder = name if name in settings.encoders else settings.encoders[0]
    reference = settings.stain_reference
    given = encoder_entry(encoder, settings.encoder_entries, settings.patches) | {
        "min_tissue": settings.patches.min_tissue,
        "stain_reference_sha256": file_sha256(reference) if reference and Path(reference).is_file() else None,
    }
    require_same_encoder(header["encoder_entry"], given)
    return replace(settings, encoders=[name]), header


def bag_to_predict(bags: list[Bag], header: dict[str, Any]) -> Bag:
    """The study's only bag, or the one that is named like the model's. By default, that is the one of its stain."""
    trained_stains = header.get("stains", [])  # which release 0.1.0 did not note
    if len(bags) == 1 and (bags[0].stated or not bags[0].selection or not trained_stains):
        return bags[0]
    names = {stain_key(header.get("bag", ""))}
    if len(trained_stains) == 1:
        names.add(stain_key(trained_stains[0]))
    matching = [bag for bag in bags if stain_key(bag.name) in names]
    if len(matching) != 1:
        trained = f" It was trained on {quoted(trained_stains)}." if trained_stains else ""
        raise InputError(
            f"The saved model is applied to one bag, and this study has {quoted(bag.name for bag in bags)}.{trained} "
            "Select the cores that it should see, as the only entry of `bags`."
        )
    return matching[0]
