"""Feature files made elsewhere: CLAM's, TRIDENT's and STAMP's, or a bare array."""

import pickle
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from tmasurv import formats
from tmasurv.errors import InputError, Problems

DATASETS = ("features", "feats", "patch_embeddings")
# Where each tool notes how the features were made, under our name for it.
NOTES = {
    "name": ("encoder", "extractor"),
    "weights_sha256": ("weights_sha256",),
    "size": ("patch_size", "tile_size_px"),
    "mpp": ("mpp",),
    "magnification": ("target_magnification",),
    "tile_um": ("tile_size_um",),
}


def _read_h5(path: Path) -> tuple[Any, dict[str, Any]]:
    with h5py.File(path) as file:
        formats.require_known_format(file.attrs.get("tmasurv_format", formats.FEATURES), formats.FEATURES, path)
        names = [name for name in DATASETS if isinstance(file.get(name), h5py.Dataset)]
        if not names:
            raise InputError(f"{path} has no dataset `features` or `feats`, only: {', '.join(file)}.")
        attrs = {**file.attrs, **(file["coords"].attrs if "coords" in file else {}), **file[names[0]].attrs}
        notes = {ours: np.asarray(attrs[key]).tolist() for ours, keys in NOTES.items() for key in keys if key in attrs}
        return file[names[0]][()], {
            key: note.decode() if isinstance(note, bytes) else note for key, note in notes.items()
        }


def _read_pt(path: Path) -> tuple[Any, dict[str, Any]]:
    import torch  # a second's import, which the other formats do without

    tensor = torch.load(path, "cpu", weights_only=True)
    if not isinstance(tensor, torch.Tensor):
        raise InputError(f"{path} holds a {type(tensor).__name__}. Save the features alone, as one tensor.")
    return tensor.detach().float().numpy(), {}


def _read_npy(path: Path) -> tuple[Any, dict[str, Any]]:
    with path.open("rb") as file:
        return np.lib.format.read_array(file), {}


READERS = {".h5": _read_h5, ".hdf5": _read_h5, ".pt": _read_pt, ".pth": _read_pt, ".npy": _read_npy}


def read_foreign(path: str | Path) -> tuple[np.ndarray, dict[str, Any]]:
    """(patches, width), and what the file says of its encoder. A single vector is a bag of one."""
    path = Path(path)
    if path.suffix.lower() not in READERS:
        raise InputError(f"{path} is not a feature file. Give .h5, .pt or .npy.")
    try:
        features, notes = READERS[path.suffix.lower()](path)
    except (OSError, ValueError, EOFError, RuntimeError, pickle.UnpicklingError):
        raise InputError(f"{path} is missing, damaged, or holds more than numbers. Export it again.") from None
    if features.ndim not in (1, 2) or features.dtype.kind not in "fiu":
        raise InputError(f"{path} holds {features.dtype} of shape {features.shape}. Give numbers, one row a patch.")
    if not np.isfinite(features).all():
        raise InputError(f"{path} holds NaN or infinite values. Export it again, or take it out of the sheet.")
    features = np.atleast_2d(features) if features.size else np.empty((0, 0), np.float32)
    return features, notes | ({"width": features.shape[1]} if features.size else {})


def read_alike(paths: list[str], encoder: dict[str, Any]) -> Iterator[np.ndarray]:
    """Each file's features, gathering their notes in `encoder`. Raises, at the end, if any disagree."""
    problems = Problems()
    first: dict[str, str] = {}
    for path in paths:
        with problems.noting():
            features, notes = read_foreign(path)
            for key, note in notes.items():
                first.setdefault(key, path)
                if encoder.setdefault(key, note) != note:
                    raise InputError(
                        f"{path} has encoder {key} {note}, but {first[key]} has {encoder[key]}. "
                        "All of a cohort's features must be made in the same way."
                    )
            if not problems.found:
                yield features
    if len(problems.found) > 10:
        raise InputError(*problems.found[:10], f"{len(problems.found) - 10} more feature files have problems.")
    problems.raise_any()
