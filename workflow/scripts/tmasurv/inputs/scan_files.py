"""The files that hold a scan's pixels, and the hash of their content."""

import hashlib
from pathlib import Path


def scan_files(path: str) -> list[str]:
    """An MRXS slide keeps its pixels in a folder, and a DICOM slide in the files beside it."""
    scan = Path(path)
    if scan.suffix.lower() == ".mrxs":
        beside = scan.with_suffix("").glob("*.[dDiI][aAnN][tTiI]")  # .dat and .ini, but not Thumbs.db or .DS_Store
    elif scan.suffix.lower() == ".dcm":
        beside = scan.parent.glob("*.[dD][cC][mM]")
    else:
        return [path]
    return [path, *sorted(str(file) for file in beside if file != scan)]


def file_sha256(path: str | Path) -> str:
    with Path(path).open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def scan_sha256(path: str) -> str:
    """No name, place or date of a file enters it."""
    named, *beside = map(file_sha256, scan_files(path))
    return hashlib.sha256(" ".join([named, *sorted(beside)]).encode()).hexdigest()
