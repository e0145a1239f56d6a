"""Patch scores for QuPath."""

import json
from pathlib import Path

import pandas as pd


def write_geojson(patches: pd.DataFrame, bounds: tuple[int, ...], path: Path) -> None:
    """QuPath counts from the corner of the scanned bounds, and OpenSlide from that of the canvas."""
    features = []
    for patch in patches.itertuples():
        left, top, side = patch.x - bounds[0], patch.y - bounds[1], round(patch.side)
        ring = [[left, top], [left + side, top], [left + side, top + side], [left, top + side], [left, top]]
        scores = {name: float(f"{getattr(patch, name):.4g}") for name in ("attention", "share", "patch_risk")}
        properties = {"objectType": "tile", "measurements": scores, "metadata": {"Case ID": patch.patient}}
        geometry = {"type": "Polygon", "coordinates": [ring]}
        features.append({"type": "Feature", "geometry": geometry, "properties": properties})
    path.write_text(json.dumps({"type": "FeatureCollection", "features": features}))
