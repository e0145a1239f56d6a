"""Snakemake's records, which are the only account of what release 0.1.0 made."""

from base64 import urlsafe_b64decode, urlsafe_b64encode
from contextlib import suppress
from itertools import product
from pathlib import Path

from tmasurv.folders import DONE, RESULTS, note_files
from tmasurv.inputs.names import file_name
from tmasurv.tables import read_json, read_result

RECORDS = Path(".snakemake/metadata")  # a JSON file for each output, named by its path in base 64
TIMESTAMP = ".snakemake_timestamp"  # in an output that is a folder


def made_at(path: Path) -> float:
    """By its record, which a copy keeps, or else by its date."""
    with suppress(OSError, ValueError, KeyError, TypeError):
        return float(read_json(RECORDS / urlsafe_b64encode(bytes(path)).decode())["endtime"])
    return path.stat().st_mtime


def _column(table: Path, name: str) -> set[str]:
    return set(read_result(table)[name].dropna()) if table.is_file() else set()


def _take_over_folder(folder: Path) -> None:
    """By their names, since a copy changes files' dates and the user's own may have any."""
    names = ["cores.csv", "encoder.json", "features.npy", "boxes.npy", "gallery.png"]
    for patient in map(file_name, _column(RESULTS / "cores.csv", "patient")):
        names += [f"{patient}.tiff", f"patients/{patient}.png"]
    names += [f"qupath/{file_name(slide)}.geojson" for slide in _column(RESULTS / "cores.csv", "slide")]
    summary = folder.with_name("summary.csv")
    for model, encoder in product(_column(summary, "model"), _column(summary, "encoder")):
        names += [f"{model}_{encoder}.png", f"{model}_{encoder}.pdf"]
    (folder / TIMESTAMP).unlink(missing_ok=True)
    note_files(folder, [folder / name for name in names if (folder / name).is_file()])


def results_of_0_1_0() -> dict[str, list[str]]:
    """Each recorded output under results/, with its job's logs."""
    results = {}
    for record in RECORDS.rglob("*"):
        with suppress(OSError, ValueError):
            # A long name is cut into folders that begin with @.
            name = "".join(part.removeprefix("@") for part in record.relative_to(RECORDS).parts)
            path, logs = Path(urlsafe_b64decode(name).decode()), read_json(record).get("log") or []
            if path.parts[0] == "results" and path.is_dir():
                _take_over_folder(path)
                results[str(path / DONE)] = logs
            elif path.parts[0] == "results":
                results[str(path)] = logs
    return results
