"""Core detection: its F1 on labelled overviews and altered copies of them, or its cost on large slides.

PYTHONPATH=workflow/scripts python benchmarks/detection.py accuracy FOLDER [--copies original]
PYTHONPATH=workflow/scripts python benchmarks/detection.py speed

FOLDER holds NAME.png and NAME.csv, with each core's x, y and radius in pixels.
"""

import argparse
import io
import os
import subprocess
import sys
import tempfile
import time
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import tifffile
from PIL import Image, ImageDraw
from scipy.optimize import linear_sum_assignment

from tmasurv.detect.cores import detect_cores
from tmasurv.slides.reader import Slide

# Scale, turn in degrees (into a black canvas), colour of the light, JPEG quality.
COPIES = {
    "original": {},
    "half": {"scale": 0.5},
    "double": {"scale": 2},
    "turned": {"turn": 20},
    "yellow": {"light": (0.97, 0.93, 0.78)},
    "jpeg": {"quality": 60},
}
# Width and height in pixels, and the cores' diameter in micrometres.
SLIDES = {"2 gigapixels": (45_000, 45_000, 600), "25 x 50 mm": (104_000, 208_000, 600)}
MPP, TILE, DOWNSAMPLES = 0.24, 512, (1, 4, 16, 64)
GLASS = (243, 243, 243)
JOB = """
import sys
from pathlib import Path
from tmasurv.detect.cores import detect_cores
from tmasurv.slides.reader import Slide
with Slide(sys.argv[1]) as slide:
    print(len(detect_cores(slide)), Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0])
"""


def alter(
    image: Image.Image,
    points: np.ndarray,
    scale: float = 1,
    turn: float = 0,
    light: tuple = (1, 1, 1),
    quality: int = 0,
) -> tuple[Image.Image, np.ndarray]:
    points = (points - complex(*image.size) / 2) * scale * np.exp(-1j * np.radians(turn))
    image = image.resize((round(image.width * scale), round(image.height * scale)), Image.Resampling.LANCZOS)
    image = image.rotate(turn, Image.Resampling.BICUBIC, expand=True)
    image = Image.fromarray((np.asarray(image) * light).round().astype(np.uint8))
    if quality:
        image = Image.open(io.BytesIO(jpeg(image, quality)))
    return image, points + complex(*image.size) / 2


def jpeg(image: Image.Image, quality: int) -> bytes:
    image.save(file := io.BytesIO(), "JPEG", quality=quality)
    return file.getvalue()


def score(path: Path, copy: dict, scratch: Path) -> dict[str, int]:
    """Match one to one within the labelled radius, which is taken as 0.5 mm."""
    labels = pd.read_csv(path.with_suffix(".csv"))
    image, truth = alter(Image.open(path).convert("RGB"), (labels.x + 1j * labels.y).to_numpy(), **copy)
    radius = labels.radius.median() * copy.get("scale", 1)
    image.save(scratch / "copy.png", compress_level=0)
    with Slide(scratch / "copy.png", mpp=500 / radius) as slide:
        cores = detect_cores(slide)
    close = abs((cores.x + 1j * cores.y).to_numpy()[:, None] - truth) <= radius
    rows, columns = linear_sum_assignment(close, maximize=True)
    false = cores.drop(index=rows[close[rows, columns]])
    right = len(cores) - len(false)
    return {
        "right": right,
        "missed": len(truth) - right,
        "false": len(false),
        "false_not_doubtful": (~false.doubtful).sum(),
        "doubtful": cores.doubtful.sum(),
    }


def accuracy(folder: Path, copies: list[str], scratch: Path) -> pd.DataFrame:
    paths = sorted(folder.glob("*.png"))
    table = pd.DataFrame(
        {name: pd.DataFrame(score(p, COPIES[name], scratch) for p in paths).sum() for name in copies}
    ).T
    return table.assign(f1=2 * table.right / (2 * table.right + table.missed + table.false))


def write_slide(path: Path, width: int, height: int, diameter_um: float) -> int:
    """A JPEG pyramid of textured cores, 1 mm apart. Returns their number.

    The two finest levels, which detection does not read, repeat one tile.
    """
    pitch, radius = 1000 / MPP, diameter_um / 2 / MPP
    centres = np.array(list(product(*(np.arange(pitch, side - pitch, pitch) for side in (width, height)))))
    grain = np.random.default_rng(0).normal(0, 20, (TILE, TILE, 1))
    tissue, glass = (
        Image.fromarray((grain + np.array([170, 110, 180])).clip(0, 255).astype(np.uint8)),
        Image.new("RGB", (TILE, TILE), GLASS),
    )
    empty = jpeg(glass, 80)

    def tile(corner: tuple[int, int], down: int) -> bytes:
        if down < 16:
            return empty
        mask = Image.new("1", (TILE, TILE))
        local = centres / down - corner
        for centre in local[(abs(local - TILE / 2) < TILE).all(axis=1)]:
            ImageDraw.Draw(mask).circle(tuple(centre), radius / down, fill=1)
        return jpeg(Image.composite(tissue, glass, mask), 80)

    with tifffile.TiffWriter(path, bigtiff=True) as tiff:
        for down in DOWNSAMPLES:
            shape = (height // down, width // down)
            tiff.write(
                (tile((x, y), down) for y, x in product(*(range(0, side, TILE) for side in shape))),
                shape=(*shape, 3),
                dtype=np.uint8,
                tile=(TILE, TILE),
                compression="jpeg",
                photometric="ycbcr",
                subsampling=(2, 2),
                subfiletype=int(down > 1),
                resolution=(1e4 / (MPP * down),) * 2,
                resolutionunit="CENTIMETER",
            )
    return len(centres)


def speed(scratch: Path) -> pd.DataFrame:
    """A fresh process on one core, imports included. Linux only."""
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    rows = {}
    for name, size in SLIDES.items():
        drawn = write_slide(scratch / "slide.tiff", *size)
        start, before = time.perf_counter(), sum(os.times()[2:4])
        found, kilobytes = subprocess.check_output([sys.executable, "-c", JOB, scratch / "slide.tiff"]).split()
        seconds = {"seconds": time.perf_counter() - start, "cpu_seconds": sum(os.times()[2:4]) - before}
        rows[name] = {"drawn": drawn, "found": int(found), **seconds, "peak_mb": int(kilobytes) // 1024}
    return pd.DataFrame.from_dict(rows, orient="index")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser("speed")
    labelled = commands.add_parser("accuracy")
    labelled.add_argument("folder", type=Path)
    labelled.add_argument("--copies", nargs="+", choices=COPIES, default=list(COPIES))
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        table = speed(Path(name)) if args.command == "speed" else accuracy(args.folder, args.copies, Path(name))
    print(table.round(4).to_string())


if __name__ == "__main__":
    main()
