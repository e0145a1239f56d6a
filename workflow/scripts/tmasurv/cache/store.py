"""The cache's folder. Any number of jobs and studies may fill it at once, and a killed job leaves no half entry."""

import hashlib
import json
import os
import shutil
import uuid
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path
from typing import BinaryIO

import numpy as np

from tmasurv import formats
from tmasurv.errors import InputError

# The machine picks among these, and they agree far better than two scans of one slide. So any of them will do.
PRECISIONS = ("float32", "float16", "bfloat16")
UNFINISHED = ".unfinished"
UNREADABLE = (OSError, EOFError, ValueError, KeyError, RuntimeError, zipfile.BadZipFile, zlib.error)


@dataclass(frozen=True)
class Key:
    current: str
    from_0_1_0: str  # under which that release's results wait until the scan's own key is known


@dataclass(frozen=True)
class Entry:
    values: np.ndarray
    precision: str


def _array(file: zipfile.ZipFile, name: str) -> np.ndarray:
    """Read whole before it is parsed, so that its checksum is tested first."""
    return np.load(BytesIO(file.read(f"{name}.npy")))


class Cache:
    def __init__(self, folder: str | Path) -> None:
        self.folder = Path(folder)
        self.entries, self.studies = self.folder / "cores", self.folder / "studies"
        # From the cache to the study, so that a study that moves with its cache is still the same one.
        self.study = os.path.relpath(Path.cwd(), Path(folder).resolve())
        self.own_lists = self.studies / hashlib.sha256(os.fsencode(self.study)).hexdigest()[:16]

    def _path(self, key: str, precision: str) -> Path:
        return self.entries / key[:2] / f"{key}.{precision}.npz"

    @contextmanager
    def _writing(self, path: Path) -> Iterator[BinaryIO]:
        """The file appears whole or not at all. New folders get the cache's own rights, for those who share it."""
        unfinished = path.with_name(f"{uuid.uuid4().hex}{UNFINISHED}")
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            for part in reversed(path.relative_to(self.folder).parents[:-1]):
                with suppress(FileExistsError):
                    (self.folder / part).mkdir()
                    with suppress(OSError):  # some network drives have no such rights
                        shutil.copymode(self.folder, self.folder / part)
            with unfinished.open("wb") as file:
                yield file
            unfinished.replace(path)
        except PermissionError as error:
            raise InputError(
                f"{error.filename} may not be written. Change the cache's permissions, or `cache`."
            ) from None
        finally:
            with suppress(OSError):
                unfinished.unlink()

    def read(self, key: str) -> Entry | None:
        """None if there is no entry, or it is damaged."""
        for precision in PRECISIONS:
            path = self._path(key, precision)
            with suppress(*UNREADABLE), zipfile.ZipFile(path) as file:
                formats.require_known_format(int(_array(file, "format")), formats.CACHE_ENTRY, path)
                if str(_array(file, "key")) == key:
                    return Entry(_array(file, "values"), precision)
        return None

    def write(self, key: str, entry: Entry) -> None:
        with self._writing(self._path(key, entry.precision)) as file:
            np.savez_compressed(file, format=formats.CACHE_ENTRY, key=key, values=entry.values)

    def list_in_use(self, name: str, keys: Iterable[str]) -> None:
        """Pruning spares them."""
        with self._writing(self.own_lists / f"{name}.json") as file:
            file.write(json.dumps({"study": self.study, "keys": list(keys)}).encode())

    def _has(self, key: Key) -> bool:
        if self.read(key.current):
            return True
        if entry := self.read(key.from_0_1_0):
            self.write(key.current, entry)
            self._path(key.from_0_1_0, entry.precision).unlink(missing_ok=True)
        return entry is not None

    def fill(self, name: str, keys: Sequence[Key], encode: Callable[[list[int]], Iterable[Entry]]) -> int:
        """Has `encode` make the entries that are missing, given their places in `keys`. Returns how many those were."""
        self.list_in_use(name, (key.current for key in keys))
        places = {key: place for place, key in enumerate(keys)}  # copies of a core are encoded once
        missing = sorted(place for key, place in places.items() if not self._has(key))
        if missing:
            for place, entry in zip(missing, encode(missing), strict=True):
                self.write(keys[place].current, entry)
        return len(missing)

    def fetch(self, key: Key) -> Entry:
        """An entry that `fill` has made sure of."""
        entry = self.read(key.current)
        if entry is None:
            raise InputError(f"An entry went from {self.entries} while this job ran. Run the same command again.")
        return entry


def joined_precisions(precisions: Iterable[str]) -> str:
    """Cores that were encoded on different machines may differ in it."""
    return " and ".join(sorted({part for precision in precisions for part in precision.split(" and ") if part}))
