"""A core's name in the cache: a hash of what decides its numbers. No path, date, code or environment is among that."""

import hashlib
import json
from collections.abc import Iterable
from typing import Any

import numpy as np

from tmasurv.cache.store import Key
from tmasurv.slides.cores import Core

# Raise one when the same core and encoder give other numbers. tests/test_cache.py holds the answers of each version.
ALGORITHM_VERSIONS = {"features": 1, "descriptors": 1}
# These parts of an encoder's record only describe it. An entry's precision is the ending of its file's name.
DESCRIPTIVE = ("name", "licence", "hub", "precision", "software")


def _sha256(*parts: Any) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()


def _outline(core: Core) -> str:
    """Which of its scan's pixels are the core's. With the encoder's patch size and scale, this decides its grid."""
    masks = hashlib.sha256(np.packbits(core.own).tobytes() + np.packbits(core.tissue).tobytes()).hexdigest()
    return _sha256(float(core.mpp), core.origin, float(core.downsample), core.glass, core.own.shape, masks)


def _recipe(encoder: dict[str, Any]) -> dict[str, Any]:
    """`mpp: 2` is the same setting as `mpp: 2.0`."""
    deciding = {key: value for key, value in encoder.items() if key not in DESCRIPTIVE}
    return json.loads(json.dumps(deciding), parse_int=float)


def key_in_0_1_0(kind: str, core: Core, encoder: dict[str, Any], version: int = 1) -> str:
    """That release knew a core's pixels by their fingerprint at low power."""
    return _sha256(kind, version, _recipe(encoder), _outline(core), core.fingerprint)


def core_key(kind: str, core: Core, encoder: dict[str, Any], stain_fit: str | None = None) -> Key:
    version = ALGORITHM_VERSIONS[kind]
    current = _sha256(kind, version, _recipe(encoder), _outline(core), core.scan_sha256, stain_fit)
    return Key(current, key_in_0_1_0(kind, core, encoder, version))


def stain_fit_key(sample: Iterable[Core]) -> str:
    """A scan's stain fit is decided by the cores that it is fitted on."""
    return _sha256(*map(_outline, sample))
