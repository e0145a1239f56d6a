"""Snakemake's records, which are the only account of what release 0.1.0 made."""

from base64 import urlsafe_b64decode, urlsafe_b64encode
from contextlib import suppress
from pathlib import Path

from tmasurv.folders import DONE, note_files
from tmasurv.tables import read_json

RECORDS = Path(".snakemake/metadata")  # a JSON file for each output, named by its path in base 64
TIMESTAMP = ".snakemake_timestamp"  # in an output that is a folder, written when its job ends


def made_at(path: Path) -> float:
    """By its record, which a copy keeps, or else by its date."""
    with suppress(OSError, ValueError, KeyError, TypeError):
        return float(read_json(RECORDS / urlsafe_b64encode(bytes(path)).decode())["endtime"])
    return path.stat().st_mtime


def _take_over_folder(folder: Path) -> None:
    """Snakemake emptied it before its job ran, so what is no newer than the job's end is the pipeline's."""
    if (folder / TIMESTAMP).exists():
        ended = (folder / TIMESTAMP).stat().st_mtime_ns
        (folder / TIMESTAMP).unlink()
        note_files(folder, [path for path in folder.rglob("*") if path.is_file() and path.stat().st_mtime_ns <= ended])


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
