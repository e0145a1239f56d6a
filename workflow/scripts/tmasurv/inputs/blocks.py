"""Each slide's block. The sections of a block share its name and its map."""

from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from tmasurv.inputs.rows import MapSource, SlideRow
from tmasurv.inputs.values import value_key


def _long_name(source: MapSource) -> str:
    return " ".join(filter(None, [source.path, source.sheet, source.block, source.cell_range]))


def _short_name(source: MapSource) -> str:
    return source.block or " ".join(filter(None, [Path(source.path).stem, source.sheet, source.cell_range]))


def _names_from_maps(rows: list[SlideRow]) -> dict[str, str]:
    """The block of each map, by its long name, for slides whose `block` is empty.

    It is the block that other slides with that map state, or else a name made from the map's own.
    """
    stated, maps_of_name = defaultdict(set), defaultdict(set)
    for row in rows:
        if row.map:
            maps_of_name[value_key(row.block or _short_name(row.map))].add(_long_name(row.map))
        if row.map and row.block:
            stated[_long_name(row.map)].add(row.block)
    names = {}
    for source in {row.map for row in rows if row.map and not row.block}:
        long_name, short_name = _long_name(source), _short_name(source)
        if len(stated[long_name]) == 1:
            names[long_name] = min(stated[long_name])
        else:
            names[long_name] = short_name if len(maps_of_name[value_key(short_name)]) == 1 else long_name
    return names


def with_blocks(rows: list[SlideRow]) -> list[SlideRow]:
    """Gives each block one spelling, names those that have none, and gives a section with no map its block's."""
    spelling: dict[str, str] = {}
    rows = [
        replace(row, block=spelling.setdefault(value_key(row.block), row.block)) if row.block else row for row in rows
    ]
    names = _names_from_maps(rows)
    rows = [replace(row, block=names[_long_name(row.map)]) if row.map and not row.block else row for row in rows]
    maps: dict[str | None, dict[str, MapSource]] = defaultdict(dict)
    for row in rows:
        if row.map:
            maps[row.block][_long_name(row.map)] = row.map
    return [
        replace(row, map=next(iter(maps[row.block].values()))) if not row.map and len(maps[row.block]) == 1 else row
        for row in rows
    ]
