"""The networks. Each scores every row of a bag, and pools the scores into the bag's risk."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn

HIDDEN = 512
ATTENTION = 256


@dataclass(frozen=True)
class Start:
    """A row's score is s = (row - mean) @ weights, and its attention is in proportion to
    exp(2 * attention_sharpness * tanh(s / (2 * spread))). A sharpness of 0 takes the bag's mean, and
    infinity stands for its maximum.
    """

    mean: np.ndarray
    scale: np.ndarray
    weights: np.ndarray
    spread: float
    attention_sharpness: float


class Network(nn.Module):
    """Max pooling: a bag's risk is that of its worst patch. On bags of one row, this is a plain perceptron."""

    SHARPNESSES: tuple[float, ...] = (np.inf,)
    mean: Tensor
    scale: Tensor
    offset: Tensor

    def __init__(self, width: int, hidden: int = HIDDEN) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(width))
        self.register_buffer("scale", torch.ones(width))
        self.register_buffer("offset", torch.zeros(1))  # the Cox loss cannot learn one
        self.projection = nn.Linear(width, hidden)
        self.prediction = nn.Linear(hidden, 1)

    def attend(self, embeddings: Tensor, scores: Tensor, present: Tensor) -> Tensor:
        worst = scores.masked_fill(~present, -torch.inf).argmax(dim=1)
        return nn.functional.one_hot(worst, scores.shape[1]).to(scores.dtype)

    def explain(self, rows: Tensor, sizes: Tensor) -> tuple[Tensor, Tensor]:
        """Attention and share of the risk, both (bags, longest bag), for bags given one after the other."""
        present = torch.arange(int(sizes.max()), device=sizes.device) < sizes[:, None]
        embeddings = self.projection((rows - self.mean).div_(self.scale)).relu_()
        # The prediction layer is linear, so pooling its scores is the same as scoring the pooled embedding.
        scores = _pad(self.prediction(embeddings)[:, 0] - self.offset, present)
        attention = self.attend(embeddings, scores, present)
        return attention, attention * scores

    def forward(self, rows: Tensor, sizes: Tensor) -> Tensor:
        return self.explain(rows, sizes)[1].sum(dim=1)

    @torch.no_grad()
    def start_at(self, start: Start) -> None:
        """Compute just what `start` describes. The other units keep their random weights, with no effect yet."""
        self.mean.copy_(torch.from_numpy(start.mean))
        self.scale.copy_(torch.from_numpy(start.scale))
        direction = torch.from_numpy(start.weights * start.scale)
        length = direction.norm().clamp(min=1e-12)
        # Two units carry the score through the ReLU, as relu(s) - relu(-s) = s.
        self.projection.weight[:2] = torch.stack([direction, -direction]) / length
        self.prediction.weight.zero_()
        self.prediction.weight[0, :2] = torch.stack([length, -length])


class AttentionNetwork(Network):
    """Gated attention pooling: equations 1 and 2 of the lung study."""

    # Some tumours are as bad as their average, others as their worst region.
    SHARPNESSES = (0.0, 1.0, 2.0, 4.0)

    def __init__(self, width: int) -> None:
        super().__init__(width)
        self.attention_v = nn.Linear(HIDDEN, ATTENTION)
        self.attention_u = nn.Linear(HIDDEN, ATTENTION)
        self.attention_z = nn.Linear(ATTENTION, 1)

    def attend(self, embeddings: Tensor, scores: Tensor, present: Tensor) -> Tensor:
        gated = self.attention_v(embeddings).tanh_() * self.attention_u(embeddings).sigmoid_()
        return _pad(self.attention_z(gated)[:, 0], present).masked_fill(~present, -torch.inf).softmax(dim=1)

    @torch.no_grad()
    def start_at(self, start: Start) -> None:
        super().start_at(start)
        # One unit carries the sharpness, with its gate half open.
        self.attention_v.weight[0] = self.prediction.weight[0] / max(2 * start.spread, 1e-12)
        self.attention_u.weight[0] = 0
        self.attention_z.weight.zero_()
        self.attention_z.weight[0, 0] = 4 * start.attention_sharpness


@torch.no_grad()
def initialise(network: nn.Module, rng: np.random.Generator) -> None:
    """Xavier-normal weights, from a generator that gives the same numbers on every device."""
    for layer in network.modules():
        if isinstance(layer, nn.Linear):
            deviation = (2 / (layer.in_features + layer.out_features)) ** 0.5
            layer.weight.copy_(torch.from_numpy(rng.standard_normal(layer.weight.shape, np.float32) * deviation))
            layer.bias.zero_()


def _pad(values: Tensor, present: Tensor) -> Tensor:
    return values.new_zeros(present.shape).masked_scatter(present, values)
