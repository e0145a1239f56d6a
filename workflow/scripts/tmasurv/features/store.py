"""A slide's feature file, in TRIDENT's layout so that other tools read it."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from tmasurv import formats

ARRAYS = ("features", "coords", "core", "side")


@dataclass(frozen=True)
class SlideFeatures:
    features: np.ndarray  # (patches, width)
    coords: np.ndarray  # (patches, 2): x and y of the top left, in level-0 pixels
    core: np.ndarray  # each patch's core; a core's patches are together
    side: np.ndarray  # each patch's side, in level-0 pixels
    encoder: dict[str, Any]  # all that decides the features: the entry, the weights' hash, the stain, the precision


def write_features(slide: SlideFeatures, path: str | Path) -> None:
    size, mpp, name = slide.encoder["size"], slide.encoder["mpp"], Path(path).stem
    side = float(slide.side[0]) if len(slide.side) else size
    with h5py.File(path, "w") as file:
        for array in ARRAYS:
            file[array] = getattr(slide, array)
        file.attrs.update(tmasurv_format=formats.FEATURES, encoder_entry=json.dumps(slide.encoder))
        file["features"].attrs.update(
            name=name,
            encoder=slide.encoder["name"],
            weights_sha256=slide.encoder["weights_sha256"],
            mpp=mpp,
            precision=slide.encoder["precision"],
        )
        file["coords"].attrs.update(
            name=name,
            patch_size=size,
            patch_size_level0=round(side),
            patch_level=0,
            overlap=0,
            # TRIDENT states scale as a magnification, with 0.5 um per pixel for 20x.
            target_magnification=10 / mpp,
            level0_magnification=10 / mpp * side / size,
        )


def read_features(path: str | Path) -> SlideFeatures:
    with h5py.File(path) as file:
        formats.require_known_format(file.attrs["tmasurv_format"], formats.FEATURES, path)
        return SlideFeatures(
            **{array: file[array][:] for array in ARRAYS},
            encoder=json.loads(file.attrs["encoder_entry"]),
        )
