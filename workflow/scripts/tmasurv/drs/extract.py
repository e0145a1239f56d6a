"""The descriptors of a source's cores. Only the cores that the cache lacks are described."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from tmasurv.cache.keys import core_key
from tmasurv.cache.store import Cache, Entry, joined_precisions
from tmasurv.drs.store import as_bytes, write_descriptors
from tmasurv.slides.cores import Core
from tmasurv.slides.reader import made_with


def extract_descriptors(
    cores: list[Core], encoder: dict[str, Any], weights: str, device: str, threads: int, store: Cache, path: str | Path
) -> int:
    """`encoder` is the entry with `mpp` and `min_tissue_mm2`. Returns the number of cores that had to be described."""
    source = Path(path).stem
    keys = [core_key("descriptors", core, encoder) for core in cores]

    def describe(missing: list[int]) -> Iterator[Entry]:
        from tmasurv.drs.descriptors import Describer, describe_cores  # torch takes seconds to import
        from tmasurv.features.network import load_backbone

        describer = Describer(encoder, load_backbone(encoder, weights), device)
        wanted = [cores[place] for place in missing]
        for _, values in describe_cores(wanted, describer, encoder["mpp"], encoder["min_tissue_mm2"], threads, source):
            yield Entry(as_bytes(values), str(describer.dtype).removeprefix("torch."))

    described = store.fill(f"{encoder['name']}/{source}", keys, describe)
    precisions = set()
    with write_descriptors(path) as file:
        for core, key in zip(cores, keys, strict=True):
            entry = store.fetch(key)
            file.add(core.number, entry.values)
            precisions.add(entry.precision)
        file.describe(encoder | made_with(joined_precisions(precisions)))
    return described
