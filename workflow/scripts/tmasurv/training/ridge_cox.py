"""Ridge Cox regression on each bag's mean features: the `ridge` model, and where the networks start."""

from collections.abc import Iterator

import numpy as np

from tmasurv.inputs.splits import INNER_FOLDS
from tmasurv.stats.cox import RiskSets
from tmasurv.training.examples import Examples, standardisation

# The features are scaled to a total variance of 1, so 1 / penalty is the prior variance of the log hazard,
# whatever the encoder and its width.
PENALTIES = 10 ** np.arange(2, -2.1, -0.5)
HOPELESS = 8.0  # this far below the best held-out log-likelihood, lighter penalties are not tried
MAX_STEPS = 100


def ridge_path(x: np.ndarray, time: np.ndarray, event: np.ndarray, penalties: np.ndarray) -> Iterator[np.ndarray]:
    """For each penalty in turn, what `stats.cox.fit_cox` would find, but fast on a thousand columns.

    Every Newton step uses the Hessian at zero, so one factorisation serves the whole path.
    """
    sets = RiskSets(time, event)
    x, died = x[sets.order], event[sets.order].astype(float)
    curvature, axes = np.linalg.eigh(sets.derivatives(x, np.zeros(x.shape[1]))[2])

    def objective(coef: np.ndarray, penalty: float) -> tuple[float, np.ndarray]:
        risk = x @ coef
        risk = np.maximum(risk - risk.max(), -600)
        hazard = np.exp(risk)
        total = sets.sums(hazard[:, None])[:, 0]
        value = risk @ died - np.log(total).sum() - penalty * coef @ coef / 2
        return value, (died - hazard * sets.spread(1 / total)) @ x - penalty * coef

    coef = np.zeros(x.shape[1])
    for penalty in penalties:
        (value, slope), length = objective(coef, penalty), 1.0
        for _ in range(MAX_STEPS):
            step = axes @ (slope @ axes / (curvature.clip(min=0) + penalty))
            if step @ slope < 1e-7:
                break
            new_value, new_slope = objective(coef + length * step, penalty)
            if new_value > value:
                coef, value, slope, length = coef + length * step, new_value, new_slope, length * 1.2
            else:
                length /= 2
        yield coef


def ridge_members(examples: Examples, time: np.ndarray, event: np.ndarray, folds: np.ndarray) -> np.ndarray:
    """(inner folds, width): weights on the raw features, each fitted without its fold.

    Penalties are averaged by their held-out likelihood. Picking the best alone is erratic in a small cohort.
    """
    mean, scale = standardisation(examples.means)
    scale = scale * np.sqrt(len(scale))
    x = (examples.means - mean) / scale
    # With fewer bags than features, the weights lie in the span of the bags.
    basis = np.linalg.qr(x.T)[0] if len(x) < x.shape[1] else np.eye(x.shape[1])
    x = x @ basis
    time, event, folds = (values[examples.owner] for values in (time, event, folds))
    repeats = len(x) / len(np.unique(examples.owner))  # a patient's cores are not independent evidence
    held_out = [folds == fold for fold in range(INNER_FOLDS)]
    paths = [ridge_path(x[~out], time[~out], event[~out], PENALTIES * repeats) for out in held_out]
    sets = [RiskSets(time[out], event[out]) for out in held_out]

    fits, scores = [], []
    for members in zip(*paths, strict=True):
        fits.append(members)
        likelihoods = [s.log_likelihood(x[out] @ coef) for s, out, coef in zip(sets, held_out, members, strict=True)]
        scores.append(sum(likelihoods) / repeats)
        if scores[-1] < max(scores) - HOPELESS:
            break
    return np.average(fits, axis=0, weights=np.exp(np.array(scores) - max(scores))) @ basis.T / scale
