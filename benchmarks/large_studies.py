"""Writes simulated studies for timing: n330/ and n3300/ from feature files, and slides240/ for a dry run.

python benchmarks/large_studies.py FOLDER
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
import yaml

ENDPOINT = {"time": "months", "time_unit": "months", "event": "status", "event_values": [1]}


def write_study(folder: Path, clinical: pd.DataFrame, kind: str, sheet: pd.DataFrame, **settings: float) -> None:
    folder.mkdir(exist_ok=True)
    clinical.to_csv(folder / "clinical.csv", index=False)
    sheet.to_csv(folder / "sheet.csv", index=False)
    cohort = {kind: "sheet.csv", "clinical": "clinical.csv", "patient": "id", "covariates": ["age"]}
    (folder / "config.yaml").write_text(yaml.safe_dump({"cohort": cohort | {"endpoints": {"os": ENDPOINT}}} | settings))


def main(folder: Path) -> None:
    rng = np.random.default_rng(0)
    kinds, noise = rng.normal(size=(8, 1024)).astype("f4"), rng.standard_normal((20_000, 1024), "f4")
    risk, ids = rng.normal(size=3300), [f"P{number}" for number in range(3300)]
    (folder / "files").mkdir(parents=True, exist_ok=True)
    for patient, share in zip(ids, 1 / (1 + np.exp(1 - risk)), strict=True):
        kind = np.where(rng.random(600) < share, 0, rng.integers(1, 8, 600))
        bag = 0.5 * kinds[kind] + noise[rng.integers(len(noise), size=600)]
        np.save(folder / f"files/{patient}.npy", bag.clip(min=0).astype("f2"))
    death, contact = rng.exponential(90 * np.exp(-risk)), rng.uniform(24, 180, 3300)
    outcomes = {"months": np.minimum(death, contact).round(1), "status": (death <= contact) * 1}
    clinical = pd.DataFrame({"id": ids, **outcomes, "age": rng.integers(40, 80, 3300)})
    bags = pd.DataFrame({"patient": ids, "path": [f"../files/{patient}.npy" for patient in ids]})
    for size in (330, 3300):
        write_study(folder / f"n{size}", clinical[:size], "features", bags[:size], holdout=0.2)

    rows = []
    for number in range(240):
        block = number // 3
        (folder / f"files/{number}.tiff").touch()  # a dry run opens no slide
        np.savetxt(folder / f"files/map{block}.csv", np.repeat(ids[30 * block :][:30], 3).reshape(9, 10), "%s", ",")
        rows.append({"slide": number, "path": f"../files/{number}.tiff", "map": f"../files/map{block}.csv"})
    write_study(folder / "slides240", clinical[:2400], "slides", pd.DataFrame(rows))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
