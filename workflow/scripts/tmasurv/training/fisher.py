"""A diagonal Gaussian mixture, and the improved Fisher vector (Perronnin et al. 2010) as VLFeat defines it."""

from dataclasses import dataclass

import numpy as np

CHUNK = 4096  # descriptors at a time; all posteriors at once would take gigabytes
NEGLIGIBLE = 1e-6
# (descriptors, EM steps): most steps on a small sample, the last on all of it.
SCHEDULE = ((20_000, 40), (200_000, 10), (None, 2))


@dataclass(frozen=True)
class Mixture:
    weights: np.ndarray  # (components,)
    means: np.ndarray  # (components, width)
    variances: np.ndarray

    def moments(self, descriptors: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each component's sums of 1, x and x squared, weighted by its posterior: all that EM and the vector need."""
        precision, width = 1 / self.variances, self.means.shape[1]
        constant = np.log(self.weights) - 0.5 * (np.log(self.variances) + self.means**2 * precision).sum(axis=1)
        linear = np.column_stack([constant, self.means * precision, -0.5 * precision]).astype(np.float32)
        sums = np.zeros(linear.shape)
        for start in range(0, len(descriptors), CHUNK):
            x = descriptors[start : start + CHUNK].astype(np.float32)
            powers = np.hstack([np.ones((len(x), 1), np.float32), x, x * x])
            posterior = linear @ powers.T
            # The floor keeps clear of denormal numbers, which are slow.
            np.exp(np.maximum(posterior - posterior.max(axis=0), -40), out=posterior)
            posterior /= posterior.sum(axis=0)
            sums += (posterior * (posterior >= NEGLIGIBLE)) @ powers
        return sums[:, :1], sums[:, 1 : 1 + width], sums[:, 1 + width :]

    def step(self, descriptors: np.ndarray, min_variance: np.ndarray) -> "Mixture":
        count, first, second = self.moments(descriptors)
        count = count + NEGLIGIBLE
        means = first / count
        return Mixture(count[:, 0] / count.sum(), means, np.maximum(second / count - means**2, min_variance))


def fit_mixture(descriptors: np.ndarray, components: int, seed: int) -> Mixture:
    """`descriptors` must be in random order. scikit-learn's EM would need over 4 GB for the paper's 4 million."""
    from sklearn.cluster import kmeans_plusplus

    start = descriptors[: SCHEDULE[0][0]].astype(np.float64)
    means, _ = kmeans_plusplus(start, components, random_state=seed)
    variance = start.var(axis=0) + NEGLIGIBLE
    mixture = Mixture(np.full(components, 1 / components), means, np.tile(variance / 4, (components, 1)))
    for count, steps in SCHEDULE:
        for _ in range(steps):
            mixture = mixture.step(descriptors[:count], 1e-3 * variance)
    return mixture


def fisher_vector(descriptors: np.ndarray, mixture: Mixture) -> np.ndarray:
    """The gradients for all means, then for all deviations; a signed square root; unit length."""
    count, first, second = mixture.moments(descriptors)
    means, variances, weights = mixture.means, mixture.variances, mixture.weights[:, None]
    u = (first - count * means) / np.sqrt(variances * weights)
    v = ((second - 2 * means * first + count * means**2) / variances - count) / np.sqrt(2 * weights)
    vector = (np.stack([u, v]) * (weights >= NEGLIGIBLE)).ravel() / max(len(descriptors), 1)
    vector = np.sign(vector) * np.sqrt(np.abs(vector))
    return vector / max(float(np.linalg.norm(vector)), 1e-12)
