"""All that the pipeline knows of a model."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from tmasurv.settings import FitSettings
from tmasurv.training.interface import Fitted, FittedImage, Patients


@dataclass(frozen=True)
class ModelSpec:
    """An image model is saved as its fitted `state()`, and `load` makes it again from that."""

    name: str
    title: str  # in figures and tables
    methods: str  # as the methods paragraph lists it
    needs: Literal["image", "clinical", "both"]
    fit: Callable[[Patients, FitSettings], Fitted]
    load: Callable[[dict[str, np.ndarray]], FittedImage] | None = None
    reads: tuple[str, ...] = ()  # the fields of FitSettings whose change trains it again
    cutoff: str | None = None  # for the methods paragraph, if high risk does not begin at the training median
    per_fold: bool = False  # a job for each fold, or one for all
    encoder: str | None = None  # its own, in place of the study's
    has_heatmaps: bool = True  # if it is an image model
    default: bool = True
    # Raises an InputError if it cannot be trained on these times and events. It runs before any job does.
    check: Callable[[np.ndarray, np.ndarray, FitSettings], None] | None = None
