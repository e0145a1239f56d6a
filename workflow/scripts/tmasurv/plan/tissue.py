"""A study's sheet, bags and sources. A source is what one pixel job works on: a slide, or a group of core images."""

import os
import zlib
from dataclasses import replace
from pathlib import Path

from tmasurv.cores.listed import listed_stains
from tmasurv.demo import sheet as demo
from tmasurv.inputs.bags import Bag, default_bags, stated_bags
from tmasurv.inputs.reader import name_key, read_table
from tmasurv.inputs.rows import FileRow, MapSource, SlideRow
from tmasurv.inputs.sheets import Sheet, read_sheet
from tmasurv.settings import Demo, Settings

IMAGE_GROUPS = 16


def drawn_demo(settings: Settings) -> Demo | None:
    """The demo is drawn only while the study's sheet is its own."""
    own_sheet = settings.tissue.kind == "slides" and os.path.normpath(settings.tissue.sheet or "") == demo.SHEET
    return settings.demo if own_sheet else None


def study_sheet(settings: Settings) -> Sheet:
    if (drawn := drawn_demo(settings)) is None:
        return read_sheet(settings.tissue)
    # The demo's sheet does not exist until a rule has drawn it.
    written = read_sheet(settings.tissue).slides if Path(demo.SHEET).exists() else {}
    slides = {}
    for row in demo.demo_sheet(drawn):
        name, source = row["slide"], MapSource(f"{demo.FOLDER}/{row['map']}")
        planned = SlideRow(
            name, f"{demo.FOLDER}/{row['path']}", settings.tissue.mpp, source, settings.tissue.orientation, block=name
        )
        slides[name] = written.get(name, planned)
    return Sheet(slides=slides)


def with_sheet(settings: Settings, sheet: Sheet) -> Settings:
    """For core images and feature files, `fold_groups: block` means the clinical table's column, if it has one."""
    cohort, has_blocks = settings.cohort, sheet.has_blocks
    if has_blocks and sheet.files and cohort.fold_groups == "block" and cohort.clinical and cohort.patient:
        columns = read_table(cohort.clinical, [cohort.patient], sheet=cohort.sheet, others=True).columns
        has_blocks = "block" not in map(name_key, columns)
    return replace(settings, cohort=replace(cohort, has_blocks=has_blocks))


def study_bags(settings: Settings, sheet: Sheet) -> list[Bag]:
    if settings.tissue.kind is None:
        return []
    if settings.bags:
        return stated_bags(settings.bags)
    if drawn_demo(settings):  # whose maps name no stain, and may not be drawn yet
        return default_bags(row.attributes["stain"] for row in sheet.slides.values() if "stain" in row.attributes)
    return default_bags(listed_stains(sheet, settings.tissue.maps))


def group_images(images: list[FileRow]) -> dict[str, list[FileRow]]:
    """An image's group depends on its path alone, so a new image or ID moves no other."""
    groups: dict[str, list[FileRow]] = {}
    for image in sorted(images, key=lambda image: image.path):
        groups.setdefault(f"cores_{zlib.crc32(image.path.encode()) % IMAGE_GROUPS:02d}", []).append(image)
    return dict(sorted(groups.items()))
