"""Where training starts: at the ridge model, which a small cohort can afford, with the pooling that suits it best."""

import numpy as np

from tmasurv.stats.cox import RiskSets
from tmasurv.training.examples import Examples, standardisation
from tmasurv.training.interface import Patients
from tmasurv.training.networks import Network, Start
from tmasurv.training.ridge_cox import ridge_members

SCALING_ROWS = 8192


def _pool(scores: np.ndarray, starts: np.ndarray, spread: np.ndarray, sharpness: float) -> np.ndarray:
    """From (rows, members) to (bags, members), as a network pools them at its `Start`."""
    if sharpness == np.inf:
        return np.maximum.reduceat(scores, starts)
    attention = np.exp(2 * sharpness * np.tanh(scores / (2 * spread)))
    return np.add.reduceat(attention * scores, starts) / np.add.reduceat(attention, starts)


def start_at_ridge(
    networks: list[Network], examples: Examples, train: Patients, folds: np.ndarray, rng: np.random.Generator
) -> None:
    """One network for each inner fold. They share one sharpness of attention, averaged by held-out likelihood."""
    bags = rng.permutation(len(examples.spans))[:SCALING_ROWS]
    mean, scale = standardisation(examples.sample(bags, SCALING_ROWS // len(bags), rng)[0])
    weights = ridge_members(examples, train.time, train.event, folds)
    columns = weights.T.astype(np.float32)
    scores = np.concatenate([examples.read(slice(*span)) @ columns for span in examples.spans]) - weights @ mean
    sizes = np.diff(examples.spans)[:, 0]
    starts, spread = np.cumsum(sizes) - sizes, scores.std(axis=0) + 1e-12
    ridge_spread = _pool(scores, starts, spread, 0).std(axis=0)

    def attempt(sharpness: float) -> tuple[float, np.ndarray]:
        risks = _pool(scores, starts, spread, sharpness)
        gains = ridge_spread / (risks.std(axis=0) + 1e-12)  # keeps the risks as shrunk as the penalty chose
        likelihood = 0.0
        for fold, gain in enumerate(gains):
            bags = np.flatnonzero(folds[examples.owner] == fold)
            risk = gain * examples.per_patient(risks[bags, fold], bags)
            likelihood += RiskSets(train.time[folds == fold], train.event[folds == fold]).log_likelihood(risk)
        return likelihood, gains

    choices = networks[0].SHARPNESSES
    sharpness = choices[0]
    if len(choices) > 1:
        likelihoods = np.array([attempt(choice)[0] for choice in choices])
        sharpness = float(np.average(choices, weights=np.exp(likelihoods - likelihoods.max())))
    gains = attempt(sharpness)[1]
    for fold, network in enumerate(networks):
        network.start_at(Start(mean, scale, gains[fold] * weights[fold], gains[fold] * spread[fold], sharpness))
