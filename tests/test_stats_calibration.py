"""A short run of benchmarks/calibration.py, enough to notice a test that has lost its allowance or its power."""

import runpy
from pathlib import Path

import numpy as np
import pandas as pd

BENCHMARK = runpy.run_path(str(Path(__file__).parents[1] / "benchmarks" / "calibration.py"))


def test_noise_fools_the_textbook_logrank_and_not_ours():
    rng = np.random.default_rng(0)
    rates = pd.DataFrame([BENCHMARK["noise_image"](rng, number, False) for number in range(160)]).mean()
    assert rates["textbook logrank"] > 0.1 > rates.drop("textbook logrank").max()


def test_a_useful_image_is_found():
    rng = np.random.default_rng(0)
    assert np.mean([BENCHMARK["useful_image"](rng, 1, True)["adjusted risk"] for _ in range(30)]) > 0.75
