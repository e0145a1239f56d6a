"""The adapter for feature files that were made elsewhere."""

import hashlib
from typing import Any

import pandas as pd

from tmasurv.cores.listed import listed_in_files
from tmasurv.features.foreign import read_alike
from tmasurv.inputs.rows import FileRow


def cores_in_feature_files(files: list[FileRow]) -> tuple[pd.DataFrame, dict[str, Any]]:
    """Also returns what the files say of their encoder."""
    encoder: dict[str, Any] = {}
    contents = []
    for features in read_alike([row.path for row in files], encoder):
        fingerprint = hashlib.sha256(features.astype("f4").tobytes()).hexdigest()[:16] if len(features) else None
        contents.append({"patches": len(features), "dtype": str(features.dtype), "fingerprint": fingerprint})
    return listed_in_files(files).assign(**pd.DataFrame(contents)), encoder
