"""Encoding on a GPU: threads read while it computes, and patches travel as bytes from pinned memory."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from operator import call

import numpy as np
import torch
from torch import Tensor, nn

from tmasurv.errors import InputError
from tmasurv.slides.pool import in_order

BATCH = 256


def require_gpu() -> None:
    if not torch.cuda.is_available():
        raise InputError("This job found no GPU. Run it on a machine that has one, or set `device: cpu`.")


def batches(rows: Iterable[np.ndarray], size: int, pinned: bool) -> Iterator[tuple[Tensor, int]]:
    """Batches of one shape, so that cuDNN tunes once, each with the number of real patches in it."""
    batch, filled = torch.empty(0), 0
    for row in rows:
        for patch in row:
            if filled == 0:
                batch = torch.empty((size, *patch.shape), dtype=torch.uint8, pin_memory=pinned)
            batch.numpy()[filled] = patch
            filled = (filled + 1) % size
            if filled == 0:
                yield batch, size
    if filled:
        yield batch, filled


class CudaRunner:
    precision = "float16"

    def __init__(self, encoder: nn.Module, threads: int) -> None:
        require_gpu()
        torch.backends.cudnn.benchmark = True
        self._encoder = encoder.eval().to("cuda", memory_format=torch.channels_last)  # type: ignore[call-overload]
        self.threads = threads

    def encode(self, rows: Sequence[Callable[[], np.ndarray]]) -> Iterator[np.ndarray]:
        # Results are fetched a few batches late, since each fetch waits for the GPU.
        pending: deque[Tensor] = deque()
        for batch, filled in batches(in_order(call, rows, self.threads), BATCH, pinned=True):
            with torch.inference_mode(), torch.autocast("cuda", torch.float16):
                pending.append(self._encoder(batch.to("cuda", non_blocking=True))[:filled].clone())
            if len(pending) == 16:
                yield torch.cat([pending.popleft() for _ in range(16)]).cpu().numpy()
        yield from (features.cpu().numpy() for features in pending)
