"""Two textures that look like H&E: glands, and the planted pattern of crowded, dark nuclei."""

import numpy as np
from PIL import Image, ImageDraw, ImageFilter

MPP = 0.24
SIDE = 2560
GLASS = (244, 243, 245)


def _stroma(rng: np.random.Generator) -> Image.Image:
    fibres = Image.fromarray(rng.integers(0, 256, (SIDE // 8, SIDE // 48), np.uint8))
    mask = fibres.resize((SIDE, SIDE), Image.Resampling.BICUBIC)
    return Image.composite(
        Image.new("RGB", mask.size, (222, 140, 184)), Image.new("RGB", mask.size, (240, 196, 218)), mask
    )


def _nucleus(draw: ImageDraw.ImageDraw, x: float, y: float, um: float, shade: float, rng: np.random.Generator) -> None:
    width, height = um / MPP * rng.uniform(0.75, 1.25, 2) / 2
    red, green, blue = (np.array([104, 58, 148]) * shade * rng.uniform(0.85, 1.15)).astype(int).tolist()
    draw.ellipse((x - width, y - height, x + width, y + height), (red, green, blue))


def textures(rng: np.random.Generator) -> tuple[Image.Image, Image.Image]:
    glands, crowded = _stroma(rng), _stroma(rng)
    draw = ImageDraw.Draw(glands)
    for x, y in rng.uniform(0, SIDE, (700, 2)):
        _nucleus(draw, x, y, 3.5, 1.1, rng)
    for x, y in np.mgrid[0:SIDE:190, 0:SIDE:190].reshape(2, -1).T + rng.normal(0, 22, (196, 2)):
        radius = rng.uniform(40, 66)
        draw.circle((x, y), radius + 16, (206, 150, 200))
        draw.circle((x, y), radius - 26, (242, 232, 240))
        for angle in np.linspace(0, 2 * np.pi, int(radius / 4), endpoint=False):
            _nucleus(draw, x + radius * np.cos(angle), y + radius * np.sin(angle), 4.5, 1.1, rng)
    draw = ImageDraw.Draw(crowded)
    for x, y in rng.uniform(0, SIDE, (3600, 2)):
        _nucleus(draw, x, y, rng.uniform(6, 11), 0.8, rng)
    blur = ImageFilter.GaussianBlur(1.2)
    return glands.filter(blur), crowded.filter(blur)


def draw_core(
    kinds: tuple[Image.Image, Image.Image], side: int, planted: float, rng: np.random.Generator
) -> tuple[Image.Image, Image.Image, np.ndarray]:
    """The core, its outline as a mask, and where the pattern is. `planted` is the pattern's share of it."""
    y, x = np.mgrid[-1 : 1 : side * 1j, -1 : 1 : side * 1j].astype(np.float32)
    inside, angle = np.hypot(x, y) <= 1, rng.uniform(0, 2 * np.pi)
    depth = x * np.cos(angle) + y * np.sin(angle)
    pattern = inside & (depth < np.quantile(depth[::8, ::8][inside[::8, ::8]], planted))
    left, top = rng.integers(0, SIDE - side, 2).tolist()
    glands, crowded = (kind.crop((left, top, left + side, top + side)) for kind in kinds)
    return Image.composite(crowded, glands, Image.fromarray(pattern)), Image.fromarray(inside), pattern
