"""Preprocessing as part of the graph, and the picture on which exports are checked."""

import cv2
import numpy as np
import torch
from torch import Tensor, nn

from passerby.inference.catalogue import Scaling
from passerby.records import Pixels


class FromPixels(nn.Module):
    """uint8 [N, height, width, 3] to the float [N, 3, height, width] that a source model takes."""

    def __init__(self, scaling: Scaling) -> None:
        super().__init__()
        mean, spread = torch.tensor([scaling.mean, scaling.spread]).reshape(2, 1, 3, 1, 1)
        self.gain = nn.Buffer(1 / (255 * spread), persistent=False)
        self.offset = nn.Buffer(-mean / spread, persistent=False)

    def forward(self, images: Tensor) -> Tensor:
        return images.permute(0, 3, 1, 2).float() * self.gain + self.offset


def test_card(size_hw: tuple[int, int]) -> Pixels:
    """Two smooth random pictures, [2, height, width, 3]: they excite a network as photographs do."""
    coarse = np.random.default_rng(0).integers(0, 256, (2, 12, 12, 3), dtype=np.uint8)
    return np.stack([cv2.resize(picture, size_hw[::-1], interpolation=cv2.INTER_CUBIC) for picture in coarse])
