"""An encoder's network, from its entry."""

from pathlib import Path
from typing import Any

import timm
import torch
from safetensors.torch import load_file
from torch import Tensor, nn


def create_backbone(entry: dict[str, Any], **options: Any) -> nn.Module:
    arguments = {
        key: getattr(timm.layers, value, None) or getattr(nn, value) if key in ("mlp_layer", "act_layer") else value
        for key, value in entry["arguments"].items()
    }
    head = {"features_only": True, "out_indices": (entry["stage"],)} if entry["pooling"] == "stage" else {}
    options.update(arguments | head, num_classes=0)
    return timm.create_model(entry["model"], **options).eval()


def load_backbone(entry: dict[str, Any], weights: str | Path) -> nn.Module:
    backbone = create_backbone(entry)
    backbone.load_state_dict(load_file(weights))  # strict, so that no layer keeps random weights
    return backbone.requires_grad_(False)


class Normalise(nn.Module):
    """uint8 (n, height, width, 3) to what a network takes."""

    mean: Tensor
    std: Tensor

    def __init__(self, entry: dict[str, Any]) -> None:
        super().__init__()
        self.register_buffer("mean", 255 * torch.tensor(entry["mean"]).view(1, 3, 1, 1))
        self.register_buffer("std", 255 * torch.tensor(entry["std"]).view(1, 3, 1, 1))

    def forward(self, pixels: Tensor) -> Tensor:
        return (pixels.permute(0, 3, 1, 2).float() - self.mean) / self.std


class Encoder(nn.Module):
    """uint8 patches (n, size, size, 3) to features (n, width)."""

    def __init__(self, entry: dict[str, Any], backbone: Any) -> None:
        super().__init__()
        self.entry, self.backbone, self.normalise = entry, backbone, Normalise(entry)

    def _fit(self, images: Tensor) -> Tensor:
        size, side = self.entry["size"], self.entry["input"]
        if side == size:
            return images
        if self.entry["fit"] == "crop":
            start = (size - side) // 2
            return images[:, :, start : start + side, start : start + side]
        return nn.functional.interpolate(images, (side, side), mode="bilinear", antialias=True)

    def forward(self, patches: Tensor) -> Tensor:
        images, pooling = self._fit(self.normalise(patches)), self.entry["pooling"]
        if pooling == "model":
            return self.backbone(images).float()
        if pooling == "stage":
            return self.backbone(images)[0].float().mean(dim=(2, 3))
        tokens = self.backbone.forward_features(images).float()
        if pooling == "class":
            return tokens[:, 0]
        return torch.cat([tokens[:, 0], tokens[:, self.backbone.num_prefix_tokens :].mean(dim=1)], dim=1)
