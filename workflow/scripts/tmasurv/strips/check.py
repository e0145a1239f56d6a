"""Opens every slide, core image and feature file, without reading a slide's tissue."""

import hashlib
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import Any

from tmasurv.errors import InputError, Problems
from tmasurv.slides.reader import Slide, check_flat
from tmasurv.strips.use import list_feature_files

Row = dict[str, Any]
DECODED_IMAGES = 8  # decoding thousands would take minutes


def _slide_pixels(row: Row) -> bytes:
    with Slide(row["path"], row["mpp"]) as slide:
        return slide.overview(mpp=32).pixels.tobytes()


def _image_bytes(row: Row) -> bytes:
    """Its size, its start and its middle tell an image from any other."""
    with Path(row["path"]).open("rb") as file:
        start, size = file.read(2**16), file.seek(0, 2)
        file.seek(size // 2)
        return b"%d" % size + start + file.read(2**16)


def _check_header(path: Path) -> None:
    if path.suffix.lower() in (".png", ".jpg", ".jpeg") and path.is_file():  # a TIFF may be one for OpenSlide
        try:
            check_flat(path)
        except OSError:
            raise InputError(f"{path} cannot be read as an image. Copy it again.") from None


def _copies(rows: list[Row], key: str, content: Callable[[Row], bytes], problems: Problems) -> list[str]:
    owners = defaultdict(set)
    for row in rows:
        if Path(row["path"]).is_file():  # the tables' check reports the others
            with problems.noting():
                owners[hashlib.sha256(content(row)).digest()].add(row[key])
    return [" and ".join(sorted(names)) for names in owners.values() if len(names) > 1]


def check_files(slides: list[Row], images: list[Row], features: list[Row], found: list[str]) -> list[str]:
    """Raises every problem at once, with those already `found` in the tables, or returns lines to show."""
    problems = Problems()
    for problem in found:
        problems.add(problem)
    for names in _copies(slides, "slide", _slide_pixels, problems):
        problems.add(f"The slides {names} are the same scan. Check their paths.")
    for image in images:
        with problems.noting():
            _check_header(Path(image["path"]))
    unsized = [image for image in images if not image["mpp"]]
    _copies((unsized or images)[:DECODED_IMAGES], "patient", _slide_pixels, problems)
    shared = [
        f"the same image is given for patients {names}" for names in _copies(images, "patient", _image_bytes, problems)
    ]
    if present := [file for file in features if Path(file["path"]).is_file()]:
        with problems.noting():
            shared += list_feature_files(present)[0].reason.dropna().unique().tolist()
    problems.raise_any()
    return [*(f"A run will leave out and list: {reason}." for reason in shared), "The inputs are in order."]
