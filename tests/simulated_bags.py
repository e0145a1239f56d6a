"""Small cohorts of bags and covariates, with a known risk."""

import numpy as np
import pandas as pd

from tmasurv.bags.stored import Bags
from tmasurv.training.interface import Patients


def outcomes(risk, rng):
    """Whole months, so that times are tied."""
    death, last_contact = rng.exponential(40 * np.exp(-risk)), rng.uniform(20, 150, len(risk))
    return np.ceil(np.minimum(death, last_contact)), death <= last_contact


def as_bags(features, cores=2):
    """From (patients, patches, width)."""
    count, patches, width = features.shape
    ids = np.array([f"P{i:04}" for i in range(count)], object)
    start = np.arange(count * cores) * (patches // cores)
    table = {"patient": ids.repeat(cores), "slide": "s", "core": np.arange(count * cores), "start": start}
    return ids, Bags(features.reshape(-1, width), pd.DataFrame(table).assign(stop=start + patches // cores))


def simulate(count=100, patches=6, width=12, cores=2, seed=0):
    """The hazard rises with stage and with the share of planted patches. Also returns which those are."""
    rng = np.random.default_rng(seed)
    planted = rng.random((count, patches)) < rng.random((count, 1)) ** 2
    features = rng.normal(size=(count, patches, width))
    features[planted, : width // 3] += 3
    ids, bags = as_bags(features.astype(np.float16), cores)
    stage = rng.integers(0, 3, count)
    covariates = pd.DataFrame(
        {"age": rng.normal(65, 9, count), "stage": np.array(["I", "II", "III"], object)[stage]}, ids
    )
    return Patients(ids, *outcomes(3 * planted.mean(axis=1) + stage - 2, rng), covariates, bags), planted
