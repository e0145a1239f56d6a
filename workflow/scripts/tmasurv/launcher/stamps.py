"""Values that change whenever a job's code or one of its user's files does."""

import hashlib
from functools import cache
from pathlib import Path

from tmasurv.errors import InputError

LIBRARY = Path(__file__).resolve().parents[1]
ALWAYS_IMPORTED = ("errors", "job", "tables")
FIRST_RESULTS = ("detect/*.csv", "tissue/*.h5", "cores.csv", "survival/*/cohort.csv")


def code_files(script: str, code: tuple[str, ...]) -> list[Path]:
    """A rule's script, and the subpackages (`slides`) and modules (`inputs.reader`) that it names."""
    files = [LIBRARY.parent / f"{script.removesuffix('.py')}.py"]
    for name in (*ALWAYS_IMPORTED, *code):
        path = LIBRARY / name.removesuffix(".py").replace(".", "/")
        files += sorted(p for p in path.iterdir() if p.is_file()) if path.is_dir() else [path.with_suffix(".py")]
    return files


@cache
def code_hash(script: str, code: tuple[str, ...]) -> str:
    return hashlib.sha256(b"".join(path.read_bytes() for path in code_files(script, code))).hexdigest()[:16]


def file_stamp(path: str | Path) -> list[int] | None:
    """Size and date. None for a missing file, which the checks report."""
    if not Path(path).is_file():
        return None
    status = Path(path).stat()
    return [status.st_size, status.st_mtime_ns]


def slide_files(path: str) -> list[str]:
    """All the files that hold a slide's pixels."""
    slide = Path(path)
    beside = {
        ".mrxs": slide.with_suffix("").glob("*.[dDiI][aAnN][tTiI]"),  # not Thumbs.db or .DS_Store
        ".dcm": slide.parent.glob("*.[dD][cC][mM]"),
    }
    return [path, *sorted(str(file) for file in beside.get(slide.suffix.lower(), ()) if file != slide)]


def require_records() -> None:
    """Stamps are compared with Snakemake's records. Where it has none, it takes any result for up to date."""
    recorded = any(any(Path(".snakemake", name).glob("*")) for name in ("metadata", "incomplete"))
    if not recorded and any(any(Path("results").glob(pattern)) for pattern in FIRST_RESULTS):
        raise InputError(
            "results/ has no record of how it was made, so changes to the inputs would be missed. If you copied the "
            "study, copy its hidden folder .snakemake too. Otherwise add --forceall to make all results again, or "
            "run once with --touch --forceall if you know that nothing has changed."
        )
