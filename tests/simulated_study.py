"""A small study with stored risks, as the evaluation meets it."""

import numpy as np
import pandas as pd

from tmasurv.plan.config import read_settings
from tmasurv.stats.study import Run, Study


def settings(section, **values):
    return getattr(read_settings({"cohort": {}, section: values}), section)


def patients(size=150, seed=0):
    """Outcomes in whole months, characteristics with a few unknowns, and the part of the log hazard in the image."""
    rng = np.random.default_rng(seed)
    index = pd.Index([f"{number:04d}" for number in range(size)], name="patient")
    stage, age, tissue = rng.integers(3, size=size), rng.normal(62, 10, size).round(), rng.normal(size=size)
    death = rng.exponential(80 * np.exp(-0.5 * stage - 0.02 * (age - 62) - 0.8 * tissue))
    censoring = rng.uniform(20, 130, size)
    cohort = pd.DataFrame({"time": np.ceil(np.minimum(death, censoring)), "event": (death <= censoring) * 1}, index)
    cohort["block"] = rng.choice(["A", "B", "C"], size)
    table = pd.DataFrame({"age": age, "stage": np.array(["I", "II", "III"], object)[stage]}, index)
    table["sex"] = np.where(rng.random(size) < 0.05, None, rng.choice(["female", "male"], size))
    for reader in "ABC":
        scores = np.where(tissue + rng.normal(0, 1.5, size) > 0, "high", "low")
        table[reader] = np.where(rng.random(size) < 0.05, "not evaluable", scores).astype(object)
    return cohort, table, pd.Series(tissue, index)


def stored_risks(risk, folds=5, repeats=1, holdout=False):
    """The same risks from every split. With `holdout`, the first fold is the only test set."""
    tables = []
    for repeat in range(1, repeats + 1):
        fold = np.random.default_rng(repeat).permutation(len(risk)) % folds
        for k in range(1 if holdout else folds):
            test = fold == k
            table = pd.DataFrame({"patient": risk.index, "test": test, "risk": risk.to_numpy()})
            table["inner_risk"] = table["risk"].mask(test)
            table["risk_group"] = np.where(risk > (risk if test.all() else risk[~test]).median(), "high", "low")
            tables.append(table.assign(repeat=repeat, fold="test" if holdout else str(k + 1)))
    return pd.concat(tables, ignore_index=True)


def study(size=150, runs=(("amil", "resnet50"),), horizon=60, analysis=None, seed=0, **splitting):
    """The first run sees the tissue's true risk, and each later one sees it with more noise."""
    cohort, table, tissue = patients(size, seed)
    noise = np.random.default_rng(seed + 1).normal(size=(len(runs), size))
    fitted = [
        Run(
            model,
            encoder,
            stored_risks(tissue + 0.5 * number * noise[number], **splitting),
            uses_covariates=encoder == "clinical",
            bag="" if encoder == "clinical" else next(iter(bag), "all"),
        )
        for number, (model, encoder, *bag) in enumerate(runs)
    ]
    analysis = settings("analysis", **(analysis or {}))
    return Study(cohort, table, fitted, horizon, "months", analysis, ["age", "stage", "sex"], random_folds=True)
