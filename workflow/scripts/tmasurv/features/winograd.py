"""The transforms of Winograd's F(4, 3): a 3 x 3 convolution with a quarter of the multiplications.

A 6 x 6 tile gives 4 x 4 outputs, as OUTPUT @ ((INPUT @ tile) * spectrum of the kernel). It pays in float32 on a CPU,
where direct convolution already runs at the processor's peak. Half precision is too coarse for it.
"""

import numpy as np

POINTS = np.array([0, 1, -1, 2, -0.5])  # and infinity; these keep rounding errors small


def _powers(count: int) -> np.ndarray:
    """Evaluates a polynomial of `count` coefficients at each point."""
    return np.vstack([POINTS[:, None] ** np.arange(count), np.eye(count)[-1]])


def _both_axes(transform: np.ndarray) -> np.ndarray:
    return np.kron(transform, transform)


INPUT = _both_axes(np.linalg.inv(_powers(6)).T).astype(np.float32, order="C")
OUTPUT = _both_axes(_powers(4).T).astype(np.float32, order="C")


def kernel_spectra(weights: np.ndarray) -> np.ndarray:
    """From (outputs, inputs, 3, 3) to (36, inputs, outputs)."""
    spectra = _both_axes(_powers(3)) @ weights.transpose(2, 3, 1, 0).reshape(9, -1)
    return spectra.astype(np.float32).reshape(36, weights.shape[1], -1)
