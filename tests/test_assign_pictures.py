"""The picture of a grid shows the tissue as it is."""

import numpy as np
import pytest
from PIL import Image

from simulated_arrays import PITCH, picture_of, section
from tmasurv.dearray.assign import assign_cores
from tmasurv.dearray.decide import Match
from tmasurv.dearray.pictures import draw_assignment, save_small
from tmasurv.slides.reader import Overview

DOWNSAMPLE = 20


def test_every_core_keeps_its_colours_under_the_grid_and_the_labels(tmp_path):
    array = section(picture_of("..#### .##### ###### #####c"))
    match = Match(array.cores.assign(pin=-1), array.positions.replace("P008", "S19-000123-A1"), "as_drawn")
    # A smooth ramp of colours, which a palette would turn into bands.
    y, x = np.indices((8 * PITCH // DOWNSAMPLE, 10 * PITCH // DOWNSAMPLE))
    pixels = np.dstack([60 + x / 4, 60 + y / 4, np.full(x.shape, 180)]).astype(np.uint8)
    overview = Overview(pixels, np.ones(x.shape, bool), (0, 0), DOWNSAMPLE, 10)
    figure = draw_assignment(overview, assign_cores(match, match.best, array.cores[:0]), "slide")
    save_small(figure, tmp_path / "grid.png")
    with Image.open(tmp_path / "grid.png") as image:
        picture = np.array(image.convert("RGB"), int)

    steps = np.linspace(-1, 1, 41)
    disc = np.array([(across, down) for across in steps for down in steps if np.hypot(across, down) < 0.85])
    for core in array.cores.itertuples():
        points = (core.x, core.y) + core.radius * disc
        column, from_bottom = figure.axes[0].transData.transform(points).astype(int).T
        scanned_column, scanned_row = (points // DOWNSAMPLE).astype(int).T
        assert picture[-1 - from_bottom, column] == pytest.approx(pixels[scanned_row, scanned_column], abs=2)
