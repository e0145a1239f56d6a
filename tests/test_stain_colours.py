"""Telling stains apart by the colour of their pixels."""

import numpy as np
import pytest

from slide_files import GLASS, PINK
from tmasurv.slides.colour import colouring


def stained(haematoxylin, other, amount):
    """Pixels by the law of Beer and Lambert, from the stains' optical densities in red, green and blue."""
    amounts = np.random.default_rng(0).gamma(1.5, [haematoxylin, amount], (2000, 2))
    return (GLASS * np.exp(-amounts @ np.array([(0.65, 0.70, 0.29), other]))).astype(np.uint8)


@pytest.mark.parametrize(
    ("pixels", "expected"),
    [
        (stained(0.25, (0.07, 0.99, 0.11), 0.3), "eosin"),
        (np.tile(np.uint8(PINK), (50, 1)), "eosin"),
        (stained(0.25, (0.27, 0.57, 0.78), 0.2), "dab"),
        (stained(0.25, (0.27, 0.57, 0.78), 0.0001), "haematoxylin"),
        (np.tile(np.uint8(GLASS), (50, 1)), "unclear"),
    ],
)
def test_what_a_stain_looks_like(pixels, expected):
    assert colouring(pixels, GLASS) == expected
