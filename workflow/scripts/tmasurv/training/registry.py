"""Finds the models, which are the files in `tmasurv.models`."""

import pkgutil
from functools import cache
from importlib import import_module

import numpy as np

from tmasurv import models
from tmasurv.errors import InputError
from tmasurv.training.interface import FittedImage
from tmasurv.training.spec import ModelSpec

ALL = "all"  # the split that trains on every patient
NEEDS = ("image", "clinical", "both")


def _names() -> list[str]:
    return [module.name for module in pkgutil.iter_modules(models.__path__)]


def module_of(name: str) -> str:
    return f"{models.__name__}.{name}"


@cache
def spec(name: str) -> ModelSpec:
    if name not in _names():
        raise InputError(f"This release of tmasurv has no model `{name}`. It has {', '.join(_names())}.")
    found = import_module(module_of(name)).SPEC
    assert found.name == name, "a model's file is named after it"
    assert (found.load is not None) == (found.needs == "image"), "image models, and no others, can be loaded"
    return found


def all_specs() -> list[ModelSpec]:
    """Image models first, then clinical ones."""
    return sorted(map(spec, _names()), key=lambda model: (NEEDS.index(model.needs), model.name))


def default_models(has_images: bool, has_covariates: bool) -> list[str]:
    allowed = {"image": has_images, "clinical": has_covariates, "both": has_images and has_covariates}
    return [model.name for model in all_specs() if model.default and allowed[model.needs]]


def load(name: str, state: dict[str, np.ndarray]) -> FittedImage:
    loader = spec(name).load
    assert loader is not None
    return loader(state)
