"""Small slides in the formats that labs have."""

import struct
from io import BytesIO

import numpy as np
import tifffile
from PIL import Image

GLASS = (240, 238, 242)
PINK, BLUE = (215, 120, 170), (70, 90, 190)


def glass(height, width):
    return np.full((height, width, 3), GLASS, np.uint8)


def paint_core(pixels, x, y, radius, colour=PINK, seed=0):
    """A disc with a smooth texture, so that a shifted or rescaled read shows."""
    noise = np.random.default_rng(seed).integers(0, 50, (pixels.shape[0] // 24, pixels.shape[1] // 24), np.uint8)
    shade = np.asarray(Image.fromarray(noise).resize(pixels.shape[1::-1], Image.Resampling.BICUBIC))
    rows, columns = np.ogrid[: pixels.shape[0], : pixels.shape[1]]
    disc = np.hypot(columns - x, rows - y) <= radius
    pixels[disc] = np.array(colour) - shade[disc][:, None]
    return pixels


def write_tiff(path, pixels, mpp=0.24, downsamples=(1, 4), unscanned=(), compression="zlib", **options):
    """`unscanned` lists the (row, column) of level-0 tiles that are left out."""
    with tifffile.TiffWriter(path) as tiff:
        for down in downsamples:
            level = np.asarray(Image.fromarray(pixels).reduce(down))
            tiles = (
                None
                if down == 1 and (top // 256, left // 256) in unscanned
                else level[top : top + 256, left : left + 256]
                for top in range(0, level.shape[0], 256)
                for left in range(0, level.shape[1], 256)
            )
            scale = {"resolution": (1e4 / mpp / down,) * 2, "resolutionunit": "CENTIMETER"} if mpp else {}
            layout = {"shape": level.shape, "dtype": np.uint8, "tile": (256, 256), "subfiletype": int(down > 1)}
            tiff.write(tiles, compression=compression, metadata=None, **layout, **scale, **options)
    return path


def write_mrxs(path, pixels, mpp=0.24, scanned=lambda row, column: True, image_format="PNG"):
    """One level of 256 px images with no overlap, as OpenSlide's description of the MIRAX format has it."""
    rows, columns, slide_id = pixels.shape[0] // 256, pixels.shape[1] // 256, "0" * 32
    data, records = BytesIO(), []
    for row, column in np.ndindex(rows, columns):
        if scanned(row, column):
            start = data.tell()
            Image.fromarray(pixels[row * 256 :, column * 256 :][:256, :256]).save(data, "PNG")
            records += [row * columns + column, start, data.tell() - start, 0]
    # The roots of the two tables; the level's list; its empty first page; its one page of images.
    root = 5 + len(slide_id) + 8
    index = [root, root, root + 4, 0, root + 12, len(records) // 4, 0, *records]
    folder = path.with_suffix("")
    folder.mkdir(exist_ok=True)
    (folder / "Data0000.dat").write_bytes(data.getvalue())
    (folder / "Index.dat").write_bytes(f"01.02{slide_id}".encode() + struct.pack(f"<{len(index)}i", *index))
    settings = f"""[GENERAL] SLIDE_ID={slide_id} IMAGENUMBER_X={columns} IMAGENUMBER_Y={rows} OBJECTIVE_MAGNIFICATION=20
        CameraImageDivisionsPerSide=1
        [HIERARCHICAL] HIER_COUNT=1 NONHIER_COUNT=0 INDEXFILE=Index.dat HIER_0_NAME=Slide~zoom~level HIER_0_COUNT=1
        HIER_0_VAL_0_SECTION=LEVEL
        [DATAFILE] FILE_COUNT=1 FILE_0=Data0000.dat
        [LEVEL] IMAGE_CONCAT_FACTOR=0 OVERLAP_X=0 OVERLAP_Y=0 MICROMETER_PER_PIXEL_X={mpp} MICROMETER_PER_PIXEL_Y={mpp}
        IMAGE_FILL_COLOR_BGR=16777215 DIGITIZER_WIDTH=256 DIGITIZER_HEIGHT=256 IMAGE_FORMAT={image_format}"""
    (folder / "Slidedat.ini").write_text("\n".join(settings.split()).replace("~", " "))
    Image.fromarray(pixels).reduce(8).save(path, "JPEG")
    return path
