"""VGG-16's last convolution at every foreground position of a core."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import pairwise
from math import ceil
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from tmasurv.drs.foreground import SHRINK, foreground
from tmasurv.drs.winograd import Winograd
from tmasurv.features.cuda import require_gpu
from tmasurv.features.network import Normalise
from tmasurv.slides.cores import Core
from tmasurv.slides.patches import lay_grid, read_row
from tmasurv.slides.pool import in_order, progress

STRIDE = 16
WIDTH = 512
THIRD_POOL = 17  # layers up to here are large and see little; later ones are small and see far


def _spans(length: int, side: int, stride: int) -> list[tuple[int, int]]:
    cuts = np.linspace(0, length // stride, ceil(length / side) + 1).round().astype(int) * stride
    return list(pairwise(cuts.tolist()))


def tiled(network: Callable[[Tensor], Tensor], image: Tensor, side: int, stride: int, halo: int) -> Tensor:
    """The same as `network(image)`, if `halo` covers its receptive field and is a multiple of its stride."""

    def tile(top: int, bottom: int, left: int, right: int) -> Tensor:
        above, before = min(top, halo), min(left, halo)
        part = image[:, :, top - above : bottom + halo, left - before : right + halo]
        result = network(part.contiguous(memory_format=torch.channels_last))[
            :, :, above // stride :, before // stride :
        ]
        return result[:, :, : (bottom - top) // stride, : (right - left) // stride]

    rows, columns = (_spans(length, side, stride) for length in image.shape[2:])
    return torch.cat([torch.cat([tile(*row, *column) for column in columns], dim=3) for row in rows], dim=2)


def fastest_precision(device: str) -> torch.dtype:
    if device == "cuda":
        return torch.float16
    return torch.bfloat16 if torch.cpu._is_avx512_bf16_supported() else torch.float32


class Describer:
    def __init__(self, entry: dict[str, Any], backbone: Any, device: str, side: int = 768) -> None:
        if device == "cuda":
            require_gpu()
        self.device, self.dtype, self.side = device, fastest_precision(device), side
        self.normalise = Normalise(entry).to(device)
        layers = list(backbone.to(device, self.dtype, memory_format=torch.channels_last).children())
        if self.dtype == torch.float32:
            layers = [Winograd(x) if isinstance(x, nn.Conv2d) and x.in_channels > 3 else x for x in layers]
        self.early, self.late = nn.Sequential(*layers[:THIRD_POOL]), nn.Sequential(*layers[THIRD_POOL:])

    def _early(self, pixels: Tensor) -> Tensor:
        return self.early(self.normalise(pixels.permute(0, 2, 3, 1)).to(self.dtype))

    def __call__(self, pixels: np.ndarray) -> np.ndarray:
        """uint8 (height, width, 3), in multiples of STRIDE, to (height / STRIDE, width / STRIDE, WIDTH)."""
        with torch.inference_mode():
            image = torch.from_numpy(pixels).to(self.device)[None].permute(0, 3, 1, 2)
            middle = tiled(self._early, image, self.side, stride=8, halo=24)
            return tiled(self.late, middle, self.side // 2, stride=2, halo=10)[0].permute(1, 2, 0).float().cpu().numpy()


def describe_core(core: Core, describer: Describer, mpp: float, min_tissue_mm2: float) -> np.ndarray:
    """(positions, WIDTH); none for a core with too little foreground."""
    nothing = np.empty((0, WIDTH), np.float32)
    if not core.tissue.any():
        return nothing
    grid = lay_grid(core, 2 * STRIDE, mpp)
    pixels = np.vstack([read_row(core, grid, row) for row in range(grid.rows)])
    mpp = core.mpp * grid.downsample
    mask = foreground(pixels, core.glass, mpp)
    if mask.sum() * (SHRINK * mpp / 1000) ** 2 <= min_tissue_mm2:
        return nothing
    n = STRIDE // SHRINK
    return describer(pixels)[mask.reshape(len(mask) // n, n, -1, n).mean(axis=(1, 3)) >= 0.5]


def describe_cores(
    cores: list[Core], describer: Describer, mpp: float, min_tissue_mm2: float, threads: int, name: str
) -> Iterator[tuple[int, np.ndarray]]:
    torch.set_num_threads(1)  # a thread for each core instead, so that no number depends on the thread count
    work = partial(describe_core, describer=describer, mpp=mpp, min_tissue_mm2=min_tissue_mm2)
    with progress(f"Describing {name}", len(cores), "cores") as bar:
        for core, descriptors in zip(cores, in_order(work, cores, threads), strict=True):
            yield core.number, descriptors
            bar.update()
