"""The version of each format that outlives a run. Every reader of one checks it here."""

from pathlib import Path

from tmasurv.errors import InputError

FEATURES = 1
DESCRIPTORS = 1
SAVED_MODEL = 1
CACHE_ENTRY = 1
LIST_OF_RESULTS = 1


def require_known_format(found: int, known: int, path: str | Path) -> None:
    if found > known:
        raise InputError(
            f"{path} was written by a later release of tmasurv: it has format {found}, and this release reads up to "
            f"format {known}. Upgrade tmasurv to use it."
        )
