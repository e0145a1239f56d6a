"""A patient's strip under its attention and its risk, and the gallery. Drawn with Pillow: a study has hundreds."""

from functools import cache

import numpy as np
import pandas as pd
from matplotlib import colormaps, font_manager
from PIL import Image, ImageDraw, ImageFont

MARGIN, LINE, MIN_WIDTH = 12, 30, 620
OPACITY = 0.7
MAX_ATTENTION = 3.0  # times an even share
THUMBNAIL = 160


@cache
def _font(size: int = 14) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(font_manager.findfont("DejaVu Sans"), size)


def _text(page: Image.Image, x: float, y: float, text: str, anchor: str = "lm", size: int = 14) -> None:
    ImageDraw.Draw(page).text((x, y), " ".join(text.split()), "black", _font(size), anchor)


def _overlay(strip: Image.Image, boxes: np.ndarray, values: np.ndarray, palette: str) -> Image.Image:
    """`values` run from 0 to 1."""
    grey = strip.convert("L").convert("RGB")
    painted = grey.copy()
    draw = ImageDraw.Draw(painted)
    for (x, y, side), colour in zip(boxes, colormaps[palette](np.clip(values, 0, 1), bytes=True).tolist(), strict=True):
        draw.rectangle((x, y, x + side, y + side), tuple(colour[:3]))
    return Image.blend(grey, painted, OPACITY)


def _scale(page: Image.Image, y: int, palette: str, low: str, high: str) -> None:
    left = page.width - MARGIN - 170
    page.paste(Image.fromarray(colormaps[palette](np.tile(np.linspace(0, 1, 100), (12, 1)), bytes=True)), (left, y - 6))
    _text(page, left - 6, y, low, "rm", 12)
    _text(page, left + 106, y, high, "lm", 12)


def draw_heatmap(strip: Image.Image, boxes: np.ndarray, patches: pd.DataFrame, limit: float, title: str) -> Image.Image:
    """`boxes` has each patch's x, y and side in `strip`. `limit` ends the risk scale, the same for all patients."""
    attention = patches.attention.to_numpy() * len(patches) / MAX_ATTENTION
    risk = 0.5 + patches.patch_risk.to_numpy() / limit / 2
    step = strip.height + LINE
    page = Image.new("RGB", (max(strip.width, MIN_WIDTH) + 2 * MARGIN, 3 * step + MARGIN), "white")
    panels = {
        title: strip,
        "Attention (1 is an even share)": _overlay(strip, boxes, attention, "viridis"),
        "Share of the risk": _overlay(strip, boxes, risk, "RdBu_r"),
    }
    for row, (label, panel) in enumerate(panels.items()):
        _text(page, MARGIN, row * step + LINE * 0.6, label)
        page.paste(panel, (MARGIN, row * step + LINE))
    _scale(page, step + int(LINE * 0.6), "viridis", "0", f"{MAX_ATTENTION:g} or more")
    _scale(page, 2 * step + int(LINE * 0.6), "RdBu_r", "lowers it", "raises it")
    return page


def draw_gallery(rows: dict[str, list[tuple[str, np.ndarray]]]) -> Image.Image:
    """Under each heading, a row of patches with their patients."""
    pitch, step = THUMBNAIL + 6, THUMBNAIL + LINE + 22
    width = max(MIN_WIDTH, pitch * max(map(len, rows.values())))
    page = Image.new("RGB", (width + 2 * MARGIN, step * len(rows) + MARGIN), "white")
    for row, (heading, patches) in enumerate(rows.items()):
        _text(page, MARGIN, row * step + LINE * 0.6, heading)
        for column, (patient, pixels) in enumerate(patches):
            left, top = MARGIN + column * pitch, row * step + LINE
            page.paste(Image.fromarray(pixels).resize((THUMBNAIL, THUMBNAIL)), (left, top))
            _text(page, left, top + THUMBNAIL + 11, patient[:22], size=12)
    return page
