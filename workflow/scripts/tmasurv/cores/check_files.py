"""Opens every slide, core image and feature file, without reading a slide's tissue."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

import pandas as pd

from tmasurv.cores.from_features import cores_in_feature_files
from tmasurv.cores.listed import listed_on_slides, read_maps
from tmasurv.cores.pooling import check_colours
from tmasurv.cores.selections import before_measuring
from tmasurv.cores.use import decide_use
from tmasurv.errors import InputError, Problems
from tmasurv.inputs.bags import WHOLE_STUDY, Bag
from tmasurv.inputs.rows import FileRow, Scan, SlideRow
from tmasurv.inputs.sheets import Sheet
from tmasurv.reasons import Reason, in_words
from tmasurv.settings import MapSettings
from tmasurv.slides.colour import colouring
from tmasurv.slides.glass import estimate_glass
from tmasurv.slides.reader import Overview, Slide, check_flat

DECODED_IMAGES = 8  # decoding thousands would take minutes
COARSE_MPP = 32
SAMPLE_BYTES = 2**16


def _coarse_overview(scan: Scan) -> Overview:
    with Slide(scan.path, scan.mpp) as slide:
        return slide.overview(COARSE_MPP)


def _sample_of_file(path: str) -> bytes:
    """Its size, its start and its middle tell an image from any other."""
    with Path(path).open("rb") as file:
        start, size = file.read(SAMPLE_BYTES), file.seek(0, 2)
        file.seek(size // 2)
        return b"%d" % size + start + file.read(SAMPLE_BYTES)


def _sharing(contents: Iterable[tuple[str, bytes]]) -> list[list[str]]:
    """The groups of owners that have the same content."""
    owners = defaultdict(set)
    for owner, content in contents:
        owners[hashlib.sha256(content).digest()].add(owner)
    return [sorted(names) for names in owners.values() if len(names) > 1]


def _check_slides(slides: list[SlideRow], problems: Problems) -> pd.Series:
    """Returns what the stain of each looks like."""
    contents, colours = [], {}
    for row in slides:
        with problems.noting():
            overview = _coarse_overview(row.scan)
            pixels = overview.pixels[overview.scanned]
            contents.append((row.slide, hashlib.sha256(overview.pixels.tobytes()).digest()))
            colours[row.slide] = colouring(pixels, estimate_glass(pixels))
    for names in _sharing(contents):
        problems.add(f"The slides {' and '.join(names)} are the same scan. Check their paths.")
    return pd.Series(colours, dtype=object)


def _check_images(images: list[FileRow], problems: Problems) -> list[str]:
    """Returns the reasons for which a run will leave some out."""
    for row in images:
        with problems.noting():
            if Path(row.path).suffix.lower() in (".png", ".jpg", ".jpeg"):  # a TIFF may be one for OpenSlide
                try:
                    check_flat(Path(row.path))
                except OSError:
                    raise InputError(f"{row.path} cannot be read as an image. Copy it again.") from None
    unsized = [row for row in images if not row.mpp]
    for row in (unsized or images)[:DECODED_IMAGES]:
        with problems.noting():
            _coarse_overview(row.scan)
    shared = _sharing((row.patient, _sample_of_file(row.path)) for row in images)
    return [in_words(Reason.SHARED_TISSUE, ", ".join(patients)) for patients in shared]


def check_files(sheet: Sheet, maps: MapSettings, bags: Sequence[Bag], found: list[str]) -> list[str]:
    """Raises every problem at once, with those already `found` in the tables, or returns lines to show."""
    problems = Problems()
    for problem in found:
        problems.add(problem)
    # The check of the tables has reported the files that are not there.
    slides = [row for row in sheet.slides.values() if Path(row.path).is_file()]
    colours = _check_slides(slides, problems)
    if not found and any(row.map for row in slides):
        with problems.noting():
            listed = listed_on_slides(sheet.slides, read_maps(slides, maps))
            listed = listed.assign(colour=listed["slide"].map(colours))
            check_colours(listed, before_measuring(bags, listed))
    reasons = _check_images([row for row in sheet.images if Path(row.path).is_file()], problems)
    if present := [row for row in sheet.feature_files if Path(row.path).is_file()]:
        with problems.noting():
            cores = decide_use(cores_in_feature_files(present)[0], [Bag(WHOLE_STUDY)])
            reasons += cores["reason"].dropna().unique().tolist()
    problems.raise_any()
    return [*(f"A run will leave out and list: {reason}." for reason in reasons), "The inputs are in order."]
