"""Deletes the entries that no study uses."""

import os
import time
from collections.abc import Iterable

from tmasurv.cache.store import UNFINISHED, Cache
from tmasurv.errors import InputError
from tmasurv.tables import read_json

ABANDONED_SECONDS = 3600  # no job takes this long to write one entry


def prune(cache: Cache, planned: Iterable[str]) -> list[str]:
    """`planned` names this study's lists of keys that still hold. Returns lines to show."""
    current = {cache.own_lists / f"{name}.json" for name in planned}
    if not all(path.exists() for path in current):
        raise InputError(
            f"{cache.folder} has no record of the cores that this study uses, so nothing was deleted. "
            "Run prune_cache again with --forceall."
        )
    for path in set(cache.own_lists.rglob("*.json")) - current:
        path.unlink()

    used, others = set(), []
    for folder in sorted(cache.studies.glob("*/")):
        lists = [read_json(path) for path in folder.rglob("*.json")]
        keys = {key for one in lists for key in one["keys"]}
        used |= keys
        if lists and folder != cache.own_lists:
            study = os.path.normpath(cache.folder.resolve() / lists[0]["study"])
            others.append(
                f"Kept {len(keys)} for the study in {study}. If that is over, or has been run in a new place since, "
                f"delete {folder} and prune again."
            )

    unused = [path for path in cache.entries.glob("*/*.npz") if path.name.partition(".")[0] not in used]
    half_written = cache.entries.glob(f"*/*{UNFINISHED}")
    abandoned = [path for path in half_written if time.time() - path.stat().st_mtime > ABANDONED_SECONDS]
    megabytes = sum(path.stat().st_size for path in unused + abandoned) / 1e6
    for path in unused + abandoned:
        path.unlink()
    return [f"Deleted {len(unused)} unused entries ({megabytes:.1f} MB) from the cache, and kept {len(used)}.", *others]
