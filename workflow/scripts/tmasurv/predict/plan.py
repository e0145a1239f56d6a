"""The config of a study that applies a saved model. What the user leaves unsaid is as it was in training."""

import hashlib
from pathlib import Path
from typing import Any

from tmasurv.errors import InputError
from tmasurv.inputs.config import complete
from tmasurv.inputs.encoders import encoder_entry, shipped
from tmasurv.predict.header import read_header, require_same_encoder


def _as_trained(header: dict[str, Any]) -> dict[str, Any]:
    name, entry = header["encoder"], header["encoder_entry"]
    if name == "vgg16":
        return {"drs": {key: entry[key] for key in ("mpp", "min_tissue_mm2")}}
    # Size and scale go to `patches`, so that a user who states others there is refused, not overruled.
    own = {key: entry[key] for key in header["stated"] if key in entry and key not in ("size", "mpp")}
    own |= {key: entry[key] for key in ("size", "mpp") if key in shipped().get(name, ())}
    patches = {key: entry[key] for key in ("size", "mpp", "min_tissue")}
    if entry["size"] % 32:  # no strip has such a grid
        own["size"] = patches.pop("size")
    return {"encoders": [name], "patches": patches, "encoder_entries": {name: own}}


def _merged(base: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    return base | {
        key: _merged(base[key], value) if isinstance(value, dict) and key in base else value
        for key, value in changes.items()
        if value is not None
    }


def _stain_hash(config: dict[str, Any]) -> str | None:
    path = config.get("stain_reference")
    return hashlib.sha256(Path(path).read_bytes()).hexdigest() if path and Path(path).is_file() else None


def plan_prediction(user_config: dict[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """The complete config, and the model's header with `bags`: the name of the features to apply it to."""
    config = complete(user_config)
    header, cohort = read_header(config["predict"]["model"]), config["cohort"]
    name = header["encoder"]
    if cohort["features"] and name != "vgg16":
        return config, header | {"bags": "features"}
    if name == "features" or not (cohort["slides"] or cohort["cores"]):
        needs = "`cohort.features`" if name == "features" else "`cohort.slides` or `cohort.cores`"
        raise InputError(f"{config['predict']['model']} needs {needs}, like the cohort that it was trained on.")
    config = complete(_merged(_as_trained(header), user_config))
    if name == "vgg16":
        require_same_encoder(header["encoder_entry"], config["drs"])
    else:
        given = encoder_entry(name if name in config["encoders"] else config["encoders"][0], config)
        given |= {"min_tissue": config["patches"]["min_tissue"], "stain_reference_sha256": _stain_hash(config)}
        require_same_encoder(header["encoder_entry"], given)
    return config | {"encoders": [] if name == "vgg16" else [name]}, header | {"bags": name}
