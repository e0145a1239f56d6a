"""How often the tests on cross-validated risks reject, on simulated cohorts where the truth is known.

    PYTHONPATH=workflow/scripts python benchmarks/calibration.py [--cohorts 5000]

The image model is a Cox model of a few features, cheap enough to cross-validate thousands of times. The tests are
the pipeline's own. The exit status is 1 if a target is missed.
"""

import argparse
import itertools
import sys
from collections.abc import Callable

import numpy as np
import pandas as pd

from tmasurv.stats.cox import RiskSets
from tmasurv.stats.estimate import LEVEL
from tmasurv.stats.inference import batch_gap, c_difference, concordances, group_logrank, hazard_ratio, logrank, mean_c
from tmasurv.stats.scored import Scored

FOLDS = 10
# Patients, image features, and whether the folds count as drawn at random. Null cohorts take these in turn.
DESIGNS = list(itertools.product((120, 330), (1, 5), (True, False)))
STAGE_EFFECT = 0.6
IMAGE_EFFECT = 0.34  # adds about 0.02 to the C of stage and age; the run prints how much
BLOCK_EFFECT = 0.8


class Cohort:
    """Whole-month times, so there are ties; about 60% events; folds stratified by event."""

    def __init__(
        self,
        rng: np.random.Generator,
        log_hazard: np.ndarray,
        random_folds: bool,
        repeats: int = 1,
        group: np.ndarray | None = None,
    ) -> None:
        size = len(log_hazard)
        death, censoring = rng.exponential(60 * np.exp(-log_hazard)), rng.uniform(12, 120, size)
        self.time, self.event = np.ceil(np.minimum(death, censoring)), death <= censoring
        self.fold = np.empty((repeats, size), int)
        for fold in self.fold:
            fold[np.lexsort((rng.random(size), self.event))] = np.arange(size) % FOLDS
        if group is not None:
            self.fold[:] = group % FOLDS
        self.random_folds, self.group = random_folds, group
        self.training = [
            (repeat, fold == k, RiskSets(self.time[fold != k], self.event[fold != k]))
            for repeat, fold in enumerate(self.fold)
            for k in range(FOLDS)
        ]

    def cross_validate(self, x: np.ndarray) -> Scored:
        """Each fold's model is one Newton step of Cox regression; its cut-off is the training median."""
        risk, high = np.empty(self.fold.shape), np.empty(self.fold.shape, bool)
        for repeat, test, sets in self.training:
            _, residuals, information = sets.derivatives(x[~test][sets.order], np.zeros(x.shape[1]))
            fitted = x @ np.linalg.solve(information, residuals.sum(axis=0))
            risk[repeat, test], high[repeat, test] = fitted[test], fitted[test] > np.median(fitted[~test])
        return Scored.of(np.arange(len(x)), self.time, self.event, self.fold, risk, high, self.random_folds, self.group)


def clinical(rng: np.random.Generator, size: int) -> tuple[np.ndarray, np.ndarray]:
    """Stage and age, standardised, and their log hazard."""
    covariates = np.column_stack([(rng.integers(1, 5, size) - 2.5) / 1.118, rng.normal(size=size)])
    return covariates, covariates @ [STAGE_EFFECT, 0.25]


def adjusted_tests(image: Scored, covariates: np.ndarray) -> dict[str, bool]:
    return {
        "adjusted risk": hazard_ratio(image, image.score, covariates).p < LEVEL,
        "adjusted group": hazard_ratio(image, image.high, covariates).p < LEVEL,
    }


def noise_image(rng: np.random.Generator, number: int, prognostic: bool, repeats: int = 1) -> dict[str, bool]:
    size, width, random_folds = DESIGNS[number % len(DESIGNS)]
    covariates, log_hazard = clinical(rng, size)
    cohort = Cohort(rng, log_hazard * prognostic, random_folds, repeats)
    image, other = (cohort.cross_validate(rng.normal(size=(size, width))) for _ in range(2))
    c = concordances(image, image.risk)
    interval = mean_c(c, image.inflation).logit_interval("c")
    return {
        "logrank": group_logrank(image).p < LEVEL,
        "subgroup logrank": group_logrank(image.subset(covariates[:, 0] > 0)).p < LEVEL,
        "group hazard ratio": hazard_ratio(image, image.high).p < LEVEL,
        **adjusted_tests(image, covariates),
        "difference in C": c_difference(c, concordances(other, other.risk), image.inflation).p < LEVEL,
        "C interval misses 0.5": not interval["c_low"] <= 0.5 <= interval["c_high"],
        "textbook logrank": logrank(image.time, image.event, image.high[0]).p < LEVEL,
    }


def mirror_image(rng: np.random.Generator, number: int) -> dict[str, bool]:
    size, width, random_folds = DESIGNS[number % len(DESIGNS)]
    covariates, log_hazard = clinical(rng, size)
    x = rng.normal(size=(size, width))
    x[:, 0] = covariates[:, 0] + x[:, 0] * rng.uniform(0.3, 1.5)
    return adjusted_tests(Cohort(rng, log_hazard, random_folds).cross_validate(x), covariates)


def useful_image(rng: np.random.Generator, width: int, random_folds: bool) -> dict[str, float]:
    covariates, log_hazard = clinical(rng, 330)
    x = rng.normal(size=(330, width))
    cohort = Cohort(rng, log_hazard + IMAGE_EFFECT * x[:, 0], random_folds)
    image = cohort.cross_validate(x)
    both, alone = (cohort.cross_validate(each) for each in (np.column_stack([x, covariates]), covariates))
    gain = c_difference(concordances(both, both.risk), concordances(alone, alone.risk), image.inflation)
    test = hazard_ratio(image, image.score, covariates)
    return {"adjusted risk": test.p < LEVEL and test.value > 0, "gain in C": gain.value}


def blocks(rng: np.random.Generator, size: int, seen: bool, effect: float, tissue: float) -> dict[str, bool]:
    """Six blocks. `seen`: they differ in the image. `effect` and `tissue` are log hazards per standard deviation."""
    block = rng.permutation(size) % 6
    level = (block - 2.5) / 1.708
    x = rng.normal(size=(size, 5))
    x[:, 0] += 3 * level * seen
    image = Cohort(rng, effect * level + tissue * x[:, 1], True).cross_validate(x)
    return {"flagged": batch_gap(image, block)[2] < LEVEL}


def unseen_blocks(rng: np.random.Generator) -> dict[str, bool]:
    """Twenty blocks, each with its own look and, unrelated to that, its own hazard. The folds keep them whole."""
    block = np.arange(330) % 20
    cohort = Cohort(rng, BLOCK_EFFECT * rng.normal(size=20)[block], False, group=block)
    image = cohort.cross_validate(rng.normal(size=(330, 5)) + rng.normal(size=(20, 5))[block])
    interval = mean_c(concordances(image, image.risk), image.inflation).logit_interval("c")
    return {
        "logrank": group_logrank(image).p < LEVEL,
        **adjusted_tests(image, clinical(rng, 330)[0]),
        "C interval misses 0.5": not interval["c_low"] <= 0.5 <= interval["c_high"],
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cohorts", type=int, default=5000, help="for each null; other cases get a fifth")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    rng = np.random.default_rng(arguments.seed)
    many, some = arguments.cohorts, arguments.cohorts // 5
    missed = []

    def run(title: str, count: int, simulate: Callable[[int], dict], low: float = 0.0, high: float = 0.065) -> None:
        print(f"{title} ({count} cohorts)")
        for test, rate in pd.DataFrame([simulate(number) for number in range(count)]).mean().items():
            shown_only = test in ("textbook logrank", "gain in C")
            good = shown_only or low <= rate <= (0.07 if "interval" in test else high)
            print(f"  {test:24}{rate:.3f}{'' if good else '  MISSED'}", flush=True)
            missed.append(not good)

    run("All noise", many, lambda n: noise_image(rng, n, False))
    run("Prognostic covariates, noise image", many, lambda n: noise_image(rng, n, True))
    run("An image that mirrors stage", many, lambda n: mirror_image(rng, n))
    run("Noise image, three repeats", some, lambda n: noise_image(rng, n, True, repeats=3))
    run("Folds by block, and blocks that differ", some, lambda _: unseen_blocks(rng))
    run("Power, one feature", some, lambda n: useful_image(rng, 1, n % 2 == 0), 0.75, 1)
    run("Power, with four features of noise", some, lambda n: useful_image(rng, 5, n % 2 == 0), 0.75, 1)
    run("Only the block is prognostic, 330 patients", some, lambda _: blocks(rng, 330, True, BLOCK_EFFECT, 0), 0.9, 1)
    run("Only the block is prognostic, 120 patients", some, lambda _: blocks(rng, 120, True, BLOCK_EFFECT, 0), 0, 1)
    for title, seen, tissue in (
        ("No block effect, noise image", False, 0.0),
        ("No block effect, prognostic image", False, 0.7),
        ("Blocks differ in the image, not in outcome", True, 0.0),
    ):
        run(title, some, lambda n, s=seen, t=tissue: blocks(rng, (120, 330)[n % 2], s, 0, t), high=0.1)
    sys.exit(any(missed))


if __name__ == "__main__":
    main()
