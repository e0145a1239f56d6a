"""Which lines of the corrections hold for each slide. A drop that names a position holds for its whole block."""

from collections import defaultdict
from collections.abc import Iterable

from tmasurv.errors import InputError, Problems
from tmasurv.inputs.corrections import Correction, check_corrections_file, is_qupath_grid, read_corrections
from tmasurv.inputs.rows import SlideRow
from tmasurv.inputs.values import quoted, value_key


def _slides_of(line: Correction, naming: list[SlideRow], slides: list[SlideRow]) -> list[SlideRow]:
    """`naming` are the slides whose row of the sheet names this line's file."""
    if line.block:
        in_block = [row for row in slides if row.block and value_key(row.block) == value_key(line.block)]
        if not in_block:
            known = quoted(row.block for row in slides if row.block)
            raise InputError(f"{line.place}: no slide is of the block '{line.block}'. The blocks are {known}.")
        slides, naming = in_block, [row for row in naming if row in in_block]
    if line.slide:
        named = [row for row in slides if row.slide.casefold() == line.slide.casefold()]
        if not named:
            raise InputError(f"{line.place}: '{line.slide}' is none of the slides {quoted(r.slide for r in slides)}.")
        if is_qupath_grid(named[0].corrections) and not line.names_position_alone:
            raise InputError(f"{line.place}: {line.slide} is corrected by its QuPath grid. Make this change there.")
        return named
    if not line.names_position_alone:
        if len({row.block for row in naming}) != 1:
            raise InputError(f"{line.place}: x and y belong to one slide. Name it in the column `slide`.")
        return naming
    if line.block:
        return slides
    blocks = {row.block for row in naming}
    if len(blocks) > 1:
        raise InputError(
            f"{line.place}: slides of several blocks name this file, and each may have a {line.position}. "
            "Say which is meant, in a column `block` or `slide`."
        )
    return [row for row in slides if row.block in blocks]


def corrections_by_slide(slides: Iterable[SlideRow]) -> dict[str, list[Correction]]:
    """By the slide's name in the sheet. Each file is read once."""
    slides, problems = list(slides), Problems()
    naming_file = defaultdict(list)
    for row in slides:
        if row.corrections:
            naming_file[row.corrections].append(row)
            with problems.noting():
                check_corrections_file(row.corrections, row.path)
    problems.raise_any()

    lines: dict[str, list[Correction]] = {row.slide: [] for row in slides}
    for path, naming in naming_file.items():
        with problems.noting():
            for line in read_corrections(path):
                with problems.noting():
                    for row in _slides_of(line, naming, slides):
                        lines[row.slide].append(line)
    problems.raise_any()
    return lines
