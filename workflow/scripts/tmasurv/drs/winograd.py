"""Winograd's convolution in torch, for images of any size."""

import torch
from torch import Tensor, nn

from tmasurv.features import winograd

CHUNK = 80_000  # tiles x channels at a time, so that the transforms stay in the cache
INPUT, OUTPUT = torch.from_numpy(winograd.INPUT), torch.from_numpy(winograd.OUTPUT)


class Winograd(nn.Module):
    """The same as `conv` (stride 1, padding 1) on one channels-last image."""

    def __init__(self, conv: nn.Conv2d) -> None:
        super().__init__()
        self.kernels = torch.from_numpy(winograd.kernel_spectra(conv.weight.detach().numpy()))
        self.bias = conv.bias

    def forward(self, image: Tensor) -> Tensor:
        _, channels, height, width = image.shape
        padded = nn.functional.pad(image[0].permute(1, 2, 0), (0, 0, 1, 1 + -width % 4, 1, 1 + -height % 4))
        tiles = padded.unfold(0, 6, 4).unfold(1, 6, 4).permute(3, 4, 0, 1, 2)
        rows, columns = tiles.shape[2:4]
        result = image.new_empty(rows, 4, columns, 4, self.kernels.shape[2])
        step = max(1, CHUNK // (columns * channels))
        for top in range(0, rows, step):
            spectra = (INPUT @ tiles[:, :, top : top + step].reshape(36, -1)).view(36, -1, channels)
            part = (OUTPUT @ torch.bmm(spectra, self.kernels).view(36, -1)).view(4, 4, -1, columns, result.shape[4])
            torch.add(part.permute(2, 0, 3, 1, 4), self.bias, out=result[top : top + step])  # type: ignore[arg-type]
        return result.view(1, 4 * rows, 4 * columns, -1)[:, :height, :width].permute(0, 3, 1, 2)
