import shutil

import numpy as np
import pandas as pd
import pytest
import tifffile
from PIL import Image

from slide_files import BLUE, GLASS, glass, paint_core, write_mrxs, write_tiff
from tmasurv.errors import InputError
from tmasurv.features.extract import plan_rows
from tmasurv.slides import reader
from tmasurv.slides.cores import read_cores, write_cores
from tmasurv.slides.pool import in_order
from tmasurv.slides.reader import Slide
from tmasurv.slides.tissue import segment_image, segment_slide

ONE_CORE = paint_core(glass(1536, 1536), 768, 768, 450)


def cores_of(path, *discs, mpp=None):
    table = pd.DataFrame(discs or [(768, 768, 450)], columns=["x", "y", "radius"])
    with Slide(path, mpp) as slide:
        return list(segment_slide(slide, table.assign(core=table.index)))


def patches_of(core, mpp=0.24):
    return np.concatenate([row.read() for row in plan_rows([core], 256, mpp, 0.5)])


def image_core(path, pixels, mpp=0.24):
    Image.fromarray(pixels).save(path)
    with Slide(path, mpp) as image:
        return segment_image(image, 0)


def test_a_slide_near_the_scale_is_read_as_it_is(tmp_path):
    (core,) = cores_of(write_tiff(tmp_path / "a.tiff", ONE_CORE, mpp=0.26))
    rows = plan_rows([core], 256, 0.24, 0.99)
    x, y = rows[0].grid.coords(rows[0].cells)[0]
    np.testing.assert_array_equal(rows[0].read()[0], ONE_CORE[y : y + 256, x : x + 256])


@pytest.mark.parametrize("downsamples", [(1,), (1, 2, 4), (1, 4, 16)])
def test_patches_are_sized_in_micrometres_whatever_the_pyramid(tmp_path, downsamples):
    (core,) = cores_of(write_tiff(tmp_path / "a.tiff", ONE_CORE, downsamples=downsamples))
    row = plan_rows([core], 256, 0.48, 0.5)[0]
    x, y = row.grid.coords(row.cells)[0]
    expected = np.asarray(Image.fromarray(ONE_CORE[y : y + 512, x : x + 512]).reduce(2))
    assert np.abs(row.read()[0].astype(int) - expected).mean() < 1


def test_a_coarser_slide_is_enlarged_and_an_overview_is_refused(tmp_path):
    (core,) = cores_of(write_tiff(tmp_path / "a.tiff", ONE_CORE, mpp=0.48))
    assert len(patches_of(core)) == pytest.approx(np.pi * 900**2 / 256**2, rel=0.15)
    with pytest.raises(InputError, match="too coarse"):
        patches_of(cores_of(tmp_path / "a.tiff", mpp=8)[0])


def test_unscanned_and_black_area_become_glass(tmp_path):
    pixels = ONE_CORE.copy()
    pixels[1024:, 768:] = 0
    path = write_tiff(tmp_path / "a.tiff", pixels, downsamples=(1,), unscanned={(0, 1), (1, 2)})
    patches = patches_of(cores_of(path)[0])
    assert patches.max(axis=-1).min() > 100
    with Slide(path) as slide:
        overview = slide.overview()
    assert tuple(overview.pixels[2, 11]) == GLASS and not overview.scanned[2, 11]


def test_no_patch_holds_a_touching_neighbour(tmp_path):
    pixels = paint_core(paint_core(glass(1280, 2304), 700, 640, 450), 1590, 640, 450, BLUE)
    pink, blue = cores_of(write_tiff(tmp_path / "a.tiff", pixels), (700, 640, 450), (1590, 640, 450))
    rows = plan_rows([pink], 256, 0.24, 0.01)
    assert min(row.read()[..., 0].min() for row in rows) > BLUE[0]
    assert blue.tissue_mm2 == pytest.approx(np.pi * 0.108**2, rel=0.1)


def test_a_core_image_loses_the_slivers_of_its_neighbours(tmp_path):
    pixels = paint_core(paint_core(glass(1024, 1024), 512, 512, 400), 1200, 1200, 450, BLUE)
    core = image_core(tmp_path / "a.png", pixels)
    assert min(row.read()[..., 0].min() for row in plan_rows([core], 256, 0.24, 0.01)) > BLUE[0]


def test_an_image_that_is_all_tissue_gives_all_its_patches(tmp_path):
    assert len(patches_of(image_core(tmp_path / "a.jpg", paint_core(glass(768, 1024), 0, 0, 9000)))) == 12


def test_clear_corners_become_glass(tmp_path):
    alpha = 255 * (ONE_CORE != GLASS).any(axis=2, keepdims=True)
    core = image_core(tmp_path / "a.png", (np.dstack([ONE_CORE, alpha]) * (alpha > 0)).astype(np.uint8))
    assert patches_of(core).max(axis=-1).min() > 100


def test_an_empty_image_has_no_tissue(tmp_path):
    assert plan_rows([image_core(tmp_path / "a.png", glass(512, 512))], 256, 0.24, 0.5) == []


def test_cores_survive_storage(tmp_path):
    (core,) = cores_of(write_tiff(tmp_path / "é a.tiff", ONE_CORE))
    write_cores([core], tmp_path / "tissue.h5")
    np.testing.assert_equal(vars(read_cores(tmp_path / "tissue.h5")[0]), vars(core))


def test_threads_read_what_one_does(tmp_path):
    rows = plan_rows(cores_of(write_tiff(tmp_path / "a.tiff", ONE_CORE, compression="jpeg")), 64, 0.24, 0.5)
    np.testing.assert_equal(list(in_order(lambda row: row.read(), rows, 4)), [row.read() for row in rows])


@pytest.mark.parametrize("mpp", [None, 0.025, 352.8, 1000])
def test_a_missing_or_implausible_pixel_size_needs_the_sheets(tmp_path, mpp):
    path = write_tiff(tmp_path / "a.tiff", glass(256, 256), mpp=mpp)
    with pytest.raises(InputError, match=r"a\.tiff states .*`mpp`"):
        Slide(path)
    with Slide(path, mpp=0.5) as slide:
        assert slide.mpp == 0.5


def test_aperio_scale_comes_from_mpp_not_the_objective(tmp_path):
    description = "Aperio Image Library\n256x256|AppMag = 20|MPP = 0.234"
    with Slide(write_tiff(tmp_path / "a.svs", glass(256, 256), None, (1,), description=description)) as slide:
        assert slide.mpp == 0.234


def test_a_colour_profile_changes_no_pixel(tmp_path):
    from PIL import ImageCms

    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("LAB")).tobytes()
    plain, tagged = (
        write_tiff(tmp_path / "a.tiff", ONE_CORE),
        write_tiff(tmp_path / "b.tiff", ONE_CORE, iccprofile=profile),
    )
    np.testing.assert_array_equal(patches_of(cores_of(plain)[0]), patches_of(cores_of(tagged)[0]))


def test_mrxs_has_bounds_and_glass_where_unscanned(tmp_path):
    path = write_mrxs(
        tmp_path / "a.mrxs", ONE_CORE, scanned=lambda row, column: min(row, column) > 0 and row + column > 2
    )
    with Slide(path) as slide:
        assert slide.bounds == (256, 256, 1280, 1280) and slide.overview().origin == (256, 256)
    patches = patches_of(cores_of(path)[0])
    assert len(patches) >= 8 and patches.max(axis=-1).min() > 100


def test_an_mrxs_preview_is_never_taken_for_the_slide(tmp_path):
    write_mrxs(tmp_path / "a.mrxs", glass(512, 512))
    for name in ("renamed.mrxs", "a.MRXS"):
        shutil.copy(tmp_path / "a.mrxs", tmp_path / name)
        with pytest.raises(InputError, match=r"Slidedat\.ini"):
            Slide(tmp_path / name, mpp=0.24)


def test_jpeg_xr_says_what_to_export(tmp_path):
    with pytest.raises(InputError, match="8-bit RGB with JPEG"):
        Slide(write_mrxs(tmp_path / "a.mrxs", glass(512, 512), image_format="JPEGXR"))


def test_a_corrupt_tile_names_the_slide_and_the_core(tmp_path):
    path = write_tiff(tmp_path / "broken.tiff", ONE_CORE, compression="jpeg")
    with tifffile.TiffFile(path) as tiff:
        offset, length = tiff.pages[0].dataoffsets[14], tiff.pages[0].databytecounts[14]
    with path.open("r+b") as file:
        file.seek(offset)
        file.write(bytes(length))
    with pytest.raises(InputError, match=r"broken\.tiff cannot be read.*core 0"):
        patches_of(cores_of(path)[0])


@pytest.mark.parametrize("pixels", [(255 - ONE_CORE) // np.uint8([8, 8, 1]), ONE_CORE[..., 0].astype(np.uint16)])
def test_fluorescence_is_refused(tmp_path, pixels):
    with pytest.raises(InputError, match="fluorescence"):
        image_core(tmp_path / "a.png", pixels)


def test_a_flat_image_past_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(reader, "MAX_FLAT_PIXELS", 10**6)
    with pytest.raises(InputError, match="limit for a flat image is 1 million"):
        image_core(tmp_path / "a.png", ONE_CORE)


def test_a_scan_longer_than_a_glass_slide_has_a_wrong_pixel_size(tmp_path):
    with pytest.raises(InputError, match="more than a glass slide"):
        image_core(tmp_path / "a.png", glass(20, 900), mpp=250)
