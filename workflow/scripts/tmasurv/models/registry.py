"""The list of models. It is read when the workflow is parsed, so a model's module is imported only when used."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING, Any, Literal

if TYPE_CHECKING:
    import numpy as np

    from tmasurv.models.interface import Fitted, FittedImage, Patients

CLINICAL = "clinical"  # in place of an encoder, for models that see no image
ALL = "all"  # the split that trains on every patient


@dataclass(frozen=True)
class Model:
    """`module` has `fit(train, settings)` and, for an image model, `from_state(state)`."""

    needs: Literal["image", "clinical", "both"]
    module: str
    uses: tuple[str, ...]  # the other library modules whose edits must train it again
    sections: tuple[str, ...] = ()  # the parts of the config that it reads, besides the seed
    per_fold: bool = False  # a job for each fold, or one for all
    encoder: str | None = None  # its own, in place of the study's
    default: bool = True


_RIDGE = ("models.ridge", "models.examples", "stats.cox")
_NETWORK = (*_RIDGE, "models.trainer", "models.start", "models.recipes", "models.networks", "models.loss")
_MIL = Model("image", "models.mil", _NETWORK, ("training", "device"), per_fold=True)

MODELS = {
    "amil": _MIL,
    "amil_cores": _MIL,
    "max_mil": _MIL,
    "cph": Model("clinical", "models.cph", ("models.covariates",)),
    "rsf": Model("clinical", "models.rsf", ("models.covariates",)),
    "deepsurv": Model("clinical", "models.deepsurv", (*_NETWORK, "models.covariates"), ("training",)),
    "ridge": Model("image", "models.ridge", _RIDGE),
    "combined": Model("both", "models.combined", ("models.cph", "models.covariates")),
    "drs": Model(
        "image",
        "models.drs",
        ("models.fisher", "models.horizon_classes", "stats.concordance"),
        ("drs", "horizon"),
        per_fold=True,
        encoder="vgg16",
        default=False,
    ),
}


def default_models(has_images: bool, has_covariates: bool) -> list[str]:
    allowed = {"image": has_images, "clinical": has_covariates, "both": has_images and has_covariates}
    return [name for name, model in MODELS.items() if model.default and allowed[model.needs]]


def runs(models: Iterable[str], encoders: Iterable[str], combined_settings: Mapping[str, Any]) -> list[tuple[str, str]]:
    """Each (model, encoder) to train. `combined` brings its image model with it."""
    names, encoders = list(models), list(encoders)
    image_model = combined_settings["image_model"]
    if "combined" in names and image_model not in names:
        names.insert(names.index("combined"), image_model)

    def encoders_of(name: str) -> list[str]:
        model = MODELS[image_model if name == "combined" else name]
        return [CLINICAL] if model.needs == "clinical" else [model.encoder] if model.encoder else encoders

    return list(dict.fromkeys((name, encoder) for name in names for encoder in encoders_of(name)))


def fit(name: str, train: "Patients", settings: Mapping[str, Any]) -> "Fitted":
    """`settings` holds the seed and the model's `sections`."""
    return import_module(f"tmasurv.{MODELS[name].module}").fit(train, {**settings, "model": name})


def from_state(name: str, state: "dict[str, np.ndarray]") -> "FittedImage":
    return import_module(f"tmasurv.{MODELS[name].module}").from_state(state)
