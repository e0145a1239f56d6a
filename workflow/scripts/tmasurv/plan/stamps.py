"""A job's one param: its settings, and values that change whenever its code or one of its user's files does.

Snakemake itself misses edits to imported modules, and edited files that carry an older date.
"""

import hashlib
import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any, TypedDict

from tmasurv.inputs.scan_files import file_sha256

SCRIPTS = Path(__file__).resolve().parents[2]
# Parsing every module would slow each start. A test holds this to Python's own parser.
IMPORT = re.compile(rb"^ *(?:from (tmasurv[\w.]*) import (\([^)]*\)|.*)|import (tmasurv[\w.]*))", re.MULTILINE)


class Job(TypedDict):
    """Snakemake compares its repr with the last run's."""

    settings: Any
    code: str
    files: dict[str, Any]


def module_file(module: str) -> Path:
    return SCRIPTS / f"{module.replace('.', '/')}.py"


@cache
def _source(path: Path) -> bytes:
    return path.read_bytes()


@cache
def _imported_by(path: Path) -> set[Path]:
    modules = set()
    for package, names, whole in IMPORT.findall(_source(path)):
        modules |= {package, whole, *(b"%s.%s" % (package, name) for name in re.findall(rb"\w+", names))}
    return {file for module in modules if (file := _existing_module(module.decode()))}


@cache
def _existing_module(module: str) -> Path | None:
    return module_file(module) if module and module_file(module).is_file() else None


def code_files(start: Iterable[Path]) -> list[Path]:
    """These files, and the library's modules that they import through any number of steps."""
    found, waiting = set(), list(start)
    while waiting:
        path = waiting.pop()
        if path not in found:
            found.add(path)
            waiting += _imported_by(path)
    return sorted(found)


@cache
def code_hash(script: str, further: tuple[Path, ...] = ()) -> str:
    """`further` are files that the script reaches other than by an import statement."""
    files = code_files([SCRIPTS / f"{script}.py", *further])
    return hashlib.sha256(b"".join(map(_source, files))).hexdigest()[:16]


@cache
def content_stamp(path: str) -> str | None:
    """For a table. None for a missing file, which the checks report."""
    try:
        return file_sha256(path)[:16]
    except OSError:
        return None


@cache
def status_stamp(path: str) -> tuple[int, int, int] | None:
    """For a file that is too large to read at each start. No program can set the time of its last change of status."""
    try:
        status = Path(path).stat()
    except OSError:
        return None
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns
