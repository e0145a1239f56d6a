import io
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from scipy import ndimage

from synthetic_overviews import DAB, GREY, HE, PALE_IHC, Drawing
from tmasurv.detect.cores import detect_cores, find_cores
from tmasurv.detect.diameter import check_diameter
from tmasurv.errors import InputError
from tmasurv.figures.detection import draw_detection
from tmasurv.slides.reader import Slide

EMPTY = (1, 2)  # a position inside the array
STAINS = pytest.mark.parametrize("stain", [HE, PALE_IHC], ids=["HE", "IHC"])
PENS = {"black": (2.5, 2.5, 2.5), "blue": (2.2, 1.6, 0.4), "green": (1.8, 0.5, 1.2), "red": (0.15, 1.8, 1.7)}


def places(cores):
    return (cores.x + 1j * cores.y).to_numpy()


def found(drawing, pixels=None, within=0.2, **scale):
    """The cores in the order drawn, after checking that there is one at each and no other."""
    cores = find_cores(drawing.overview(pixels, **scale))
    distance = abs(np.array(drawing.truth)[:, None] - places(cores))
    assert len(cores) == len(drawing.truth)
    assert distance.min(axis=1).max() < within * drawing.radius
    return cores.iloc[distance.argmin(axis=1)]


def as_slide(drawing, folder, mpp):
    Image.fromarray(drawing.pixels()).save(folder / "slide.png")
    return Slide(folder / "slide.png", mpp)


@pytest.mark.parametrize(("diameter_um", "radius"), [(100, 12), (240, 25), (600, 6), (1000, 17), (2000, 45)])
def test_cores_of_any_size_are_found_and_measured(diameter_um, radius):
    cores = found(Drawing(3, 4, radius).fill(), diameter_um=diameter_um)
    assert cores.radius.between(0.97 * radius, 1.2 * radius).all()
    assert not cores.doubtful.any()


def test_coordinates_are_level_0_pixels_of_the_whole_canvas():
    drawing = Drawing().fill()
    cores = find_cores(replace(drawing.overview(), origin=(5000, 700), downsample=30.5))
    assert list(cores.columns) == ["core", "x", "y", "radius", "doubtful"]
    assert list(cores.core) == list(range(20))
    assert places(cores).mean() == pytest.approx(np.mean(drawing.truth) * 30.5 + 5000 + 700j, abs=8)
    assert cores.radius.median() == pytest.approx(12 * 30.5, rel=0.1)


@pytest.mark.parametrize("glass", [(235, 225, 190), (190, 190, 195), (255, 255, 255), (245, 220, 232)])
def test_pale_cores_on_tinted_glass_in_uneven_light(glass):
    drawing = Drawing().fill(PALE_IHC)
    drawing.density += (0.2 * (abs(drawing.grid - drawing.grid.mean()) / 150) ** 2)[..., None]
    assert not found(drawing, drawing.pixels(glass)).doubtful.any()


def test_pale_cores_among_dark_ones():
    drawing = Drawing(pitch=1.25)
    for number, place in enumerate(drawing.places.flat):
        drawing.core(place, PALE_IHC if number % 3 == 0 else DAB)
    found(drawing)


def test_a_torn_pale_core_that_compression_turned_grey():
    drawing = Drawing().fill(PALE_IHC, but=[EMPTY])
    place = drawing.places[EMPTY]
    found(drawing.core(place, (0.05, 0.05, 0.05), keep=drawing.grid.real > place.real))


def test_noise_and_compression():
    drawing, file = Drawing().fill(PALE_IHC, but=[EMPTY]), io.BytesIO()
    Image.fromarray(drawing.pixels(noise=5)).save(file, "JPEG", quality=50)
    found(drawing, np.asarray(Image.open(file)))


@STAINS
@pytest.mark.parametrize("fill", [0, 255])
@pytest.mark.parametrize("scanned", ["frame", "islands"])
def test_unscanned_area_painted_black_or_white(stain, fill, scanned):
    drawing = Drawing(pitch=2, margin=8).fill(stain, but=[EMPTY])
    away = drawing.grid[..., None] - np.array(drawing.truth)
    outside = np.maximum(abs(away.real), abs(away.imag)).min(axis=2) > {"frame": 3.2, "islands": 1.6}[scanned] * 12
    pixels = drawing.pixels((238, 238, 238))
    pixels[outside] = fill
    assert not found(drawing, pixels).doubtful.any()


@STAINS
@pytest.mark.parametrize("pitch", [0.97, 1.05])
def test_touching_cores(stain, pitch):
    assert not found(Drawing(5, 6, pitch=pitch).fill(stain, but=[EMPTY])).doubtful.any()


@STAINS
@pytest.mark.parametrize("damage", ["torn", "pieces", "opposite ends", "half", "crescent", "hollow", "lace"])
def test_what_is_left_of_a_core_is_one_core_where_it_was(stain, damage):
    drawing = Drawing().fill(stain, but=[EMPTY])
    at = (drawing.grid - drawing.places[EMPTY]) / drawing.radius
    keep = {
        "torn": abs(at.real + 0.3 * at.imag) > 0.2,
        "pieces": (abs(at.real) > 0.25) & (abs(at.imag) > 0.25),
        "opposite ends": abs(at.real) > 0.55,
        "half": at.imag > 0,
        "crescent": abs(at - 0.5) > 1,
        "hollow": abs(at) > 0.65,
        "lace": drawing.grain > 1.1,
    }[damage]
    found(drawing.core(drawing.places[EMPTY], stain, keep=keep))


def test_facing_halves_of_two_cores_are_not_joined():
    drawing = Drawing(pitch=1.15).fill(but=[(1, 1), (1, 2)])
    left, right = drawing.places[1, 1:3]
    drawing.core(left, keep=drawing.grid.real > left.real).core(right, keep=drawing.grid.real < right.real)
    found(drawing, within=0.3)


def test_a_scrap_is_doubtful_on_a_position_and_nothing_between_positions():
    drawing = Drawing(pitch=2).fill(but=[EMPTY]).core(Drawing(pitch=2).places[EMPTY], radii=0.5)
    drawing.mark(drawing.disc(drawing.places[2:, :2].mean(), 0.5), HE)
    assert list(found(drawing, within=0.6).doubtful) == [False] * 19 + [True]


def test_two_cores_on_top_of_each_other_are_doubtful():
    drawing = Drawing(pitch=2.2).fill()
    drawing.mark(drawing.disc(drawing.places[EMPTY] + 1.2 * drawing.radius), HE)
    cores = find_cores(drawing.overview())
    pair = abs(places(cores) - drawing.places[EMPTY]) < 2.5 * drawing.radius
    assert pair.any()
    assert list(cores.doubtful) == list(pair)


def test_cores_cut_by_the_edge_keep_their_centres():
    found(Drawing(turn=0, margin=0.3).fill(but=[(0, 0), (0, 4), (3, 0), (3, 4)]))


@pytest.mark.parametrize("radii", [0.6, 1.15, 1.35, 1.7, 2.5])
def test_a_core_from_another_punch_is_one_core_and_is_covered(radii):
    drawing = Drawing(pitch=2.2).fill(but=[EMPTY])
    core = found(drawing.core(drawing.places[EMPTY], radii=radii), within=0.45).iloc[-1]
    assert abs(core.x + 1j * core.y - drawing.places[EMPTY]) + radii * drawing.radius < 1.1 * core.radius


@pytest.mark.parametrize("side", [2, 3])
def test_tight_sectors_are_not_taken_for_large_cores(side):
    drawing = Drawing(2 * side + 1, 2 * side + 1, pitch=1.05)
    found(drawing.fill(but=[index for index in np.ndindex(drawing.places.shape) if side in index]))


def test_staggered_rows():
    drawing = Drawing(turn=0, pitch=1.3)
    drawing.places[::2] += 1.3 * drawing.radius
    assert not found(drawing.fill()).doubtful.any()


@pytest.mark.parametrize("shape", ["slab", "oval"])
def test_a_section_of_control_tissue_beside_the_array_holds_no_core(shape):
    drawing = Drawing(4, 10, turn=0)
    drawing.fill(but=[(row, column) for row in range(4) for column in range(5, 10)])
    at = (drawing.grid - drawing.places[:, 7:9].mean()) / drawing.radius
    section = {"slab": (abs(at.real) < 2.5) & (abs(at.imag) < 6), "oval": np.hypot(at.real, 0.7 * at.imag) < 4.5}[shape]
    drawing.density[section] += drawing.grain[section, None] * HE
    found(drawing)


def test_a_marker_core_off_the_array_is_kept():
    drawing = Drawing(margin=9).fill()
    assert not found(drawing.core(25 + 40j)).doubtful.any()


@pytest.mark.parametrize(("rows", "columns", "diameter_um"), [(1, 1, 1000), (1, 2, 600), (1, 3, 200), (2, 2, 120)])
def test_a_handful_of_cores(rows, columns, diameter_um):
    found(Drawing(rows, columns).fill(), diameter_um=diameter_um)


@STAINS
@pytest.mark.parametrize("pen", PENS)
def test_a_pen_stroke_over_an_empty_position_is_no_core(stain, pen):
    drawing = Drawing(margin=6).fill(stain, but=[EMPTY])
    drawing.mark(drawing.line(drawing.places[0, 2] - 50j, drawing.places[3, 2] + 50j, 0.6), PENS[pen])
    found(drawing, within=0.3)


@STAINS
@pytest.mark.parametrize("pen", ["black", "blue", "green"])
def test_pen_dots_and_a_ring_around_the_array_are_no_cores(stain, pen):
    drawing = Drawing(margin=9).fill(stain, but=[EMPTY])
    ring = abs(abs(drawing.grid - drawing.places.mean()) - 135) < 10
    found(drawing.mark(ring | drawing.disc(drawing.places[EMPTY]), PENS[pen]))


@STAINS
@pytest.mark.parametrize("dirt", ["coverslip", "bubble", "large bubble", "smudge", "dust", "hair"])
def test_dirt_over_an_empty_position_is_no_core(stain, dirt):
    drawing = Drawing().fill(stain, but=[EMPTY])
    place = drawing.places[EMPTY]
    mask, density, blur = {
        "coverslip": (drawing.line(place - 300, place + 300, 0.35), 0.6, 0),
        "bubble": (drawing.disc(place) & ~drawing.disc(place, 0.8), 0.7, 0),
        "large bubble": (drawing.disc(place - 48, 4.1) & ~drawing.disc(place - 48, 3.8), 0.7, 0),
        "smudge": (drawing.disc(place, 0.7), 0.2, 0.25),
        "dust": (ndimage.binary_dilation(drawing.rng.random(drawing.grid.shape) < 0.004), 0.5, 0),
        "hair": (drawing.line(place - 60 - 50j, place + 60 + 50j, 0.15), 0.8, 0),
    }[dirt]
    found(drawing.mark(mask, density * np.array(GREY), blur), within=0.3)


@pytest.mark.parametrize("kind", ["blank", "dust", "bubbles", "section", "biopsies", "speck of an image"])
def test_a_slide_that_is_no_tma_is_an_error_and_not_a_placeholder(kind):
    drawing = Drawing(6, 7)
    anywhere = drawing.rng.choice(drawing.grid.ravel(), 25)
    if kind == "dust":
        drawing.mark(np.any([drawing.disc(place, 0.4) for place in anywhere], axis=0), (0.4, 0.4, 0.4))
    if kind == "bubbles":
        drawing.mark(np.any([drawing.disc(at, 2) & ~drawing.disc(at, 1.7) for at in anywhere[:4]], axis=0), GREY)
    if kind == "section":  # with round follicles in it
        drawing.core(drawing.places.mean(), keep=abs(drawing.grid.imag - 130) < 80, radii=12)
        drawing.mark(np.any([drawing.disc(place) for place in anywhere], axis=0) & drawing.density.any(axis=2), HE)
    if kind == "biopsies":
        for y in (60, 130, 200):
            drawing.mark(drawing.line(40 + y * 1j, 270 + (y + 20) * 1j, 2), HE)
    pixels = drawing.pixels()[:3, :3] if kind == "speck of an image" else None
    with pytest.raises(InputError, match="no TMA cores"):
        find_cores(drawing.overview(pixels))


def test_a_wrong_pixel_size_is_named_with_the_file(tmp_path):
    with as_slide(Drawing().fill(), tmp_path, 0.25) as slide, pytest.raises(InputError, match=r"slide\.png.*mpp"):
        detect_cores(slide)


def test_a_stated_diameter_is_only_a_cross_check(tmp_path):
    with as_slide(Drawing().fill(), tmp_path, 25) as slide:
        cores = detect_cores(slide)
        assert len(cores) == 20
        assert "core_diameter_um is 600" in check_diameter(slide, cores, 600)
        for wrong in (400, 1000):
            with pytest.raises(InputError, match=rf"slide\.png: the cores are 6\d\d um wide.* is {wrong}"):
                check_diameter(slide, cores, wrong)


def test_the_picture_outlines_each_core_and_keeps_the_name_as_text(tmp_path):
    cores = pd.DataFrame({"core": [0, 1], "x": [50, 90], "y": [48, 50], "radius": 12, "doubtful": [False, True]})
    with as_slide(Drawing(1, 2).fill(), tmp_path, 25) as slide:
        figure = draw_detection(slide, cores, r"$\block$", synthetic=True)
    figure.savefig(tmp_path / "picture.png", dpi=30)
    (axes,) = figure.axes
    assert [(circle.center, circle.get_linestyle()) for circle in axes.patches] == [((50, 48), "-"), ((90, 50), "--")]
    assert axes.get_title().startswith(r"$\block$ (synthetic data)")
