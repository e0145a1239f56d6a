"""Pictures as data inside the page, small enough to send by mail."""

from base64 import b64encode
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path

from PIL import Image

MAX_SIDE = 2200
MAX_BYTES = 400_000


@dataclass(frozen=True)
class Picture:
    caption: str
    source: str
    width: int


def embed(path: Path, caption: str, max_bytes: int = MAX_BYTES) -> Picture:
    with Image.open(path) as file:
        # A figure is shown at twice its printed size, so that its text is as large as the page's.
        image, width = file.convert("RGB"), round(file.width * 140 / max(file.info.get("dpi", (0,))[0], 140))
    image.thumbnail((MAX_SIDE, 4 * MAX_SIDE))
    while True:
        image.save(data := BytesIO(), "WEBP", quality=80, method=2)
        if data.tell() <= max_bytes:
            return Picture(caption, f"data:image/webp;base64,{b64encode(data.getvalue()).decode()}", width)
        image.thumbnail((int(image.width * 0.75), image.height))
