"""Takes the features and descriptors that release 0.1.0 left in results/ into the cache, before any is overwritten."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from tmasurv.cache.keys import key_in_0_1_0
from tmasurv.cache.store import Cache, Entry
from tmasurv.drs.store import read_codes, read_index
from tmasurv.features.store import read_features
from tmasurv.slides.cores import Core, read_cores
from tmasurv.upgrade.records import made_at

RESULTS = Path("results")


def _features(path: Path, cores: dict[int, Core]) -> Iterator[tuple[str, Entry]]:
    slide = read_features(path)
    for number in set(slide.core.tolist()):
        entry = Entry(slide.features[slide.core == number], slide.encoder["precision"])
        yield key_in_0_1_0("features", cores[number], slide.encoder), entry


def _descriptors(path: Path, cores: dict[int, Core]) -> Iterator[tuple[str, Entry]]:
    counts, encoder = read_index(path)
    for number in counts:
        yield key_in_0_1_0("descriptors", cores[number], encoder), Entry(read_codes(path, number), encoder["precision"])


def import_features(cache: Cache) -> int:
    """Returns the number of entries."""
    keys = []
    for tissue in sorted(RESULTS.glob("tissue/*.h5")):
        readers = {folder / tissue.name: _features for folder in RESULTS.glob("features/*/")}
        readers[RESULTS / "descriptors" / tissue.name] = _descriptors
        for path, read in readers.items():
            # Features that are older than their masks were not made from them, and the cores' numbers may differ.
            if not path.is_file() or made_at(path) < made_at(tissue):
                continue
            with suppress(OSError, KeyError):  # a file that a killed job left half written
                cores = {core.number: core for core in read_cores(tissue)}
                if any(core.scan_sha256 for core in cores.values()):  # only later releases note it
                    break
                for key, entry in read(path, cores):
                    cache.write(key, entry)
                    keys.append(key)
    if keys:
        cache.list_in_use("from_0.1.0", keys)
    return len(keys)
