"""The `open` set's encoder: colour and texture by height on the body, from an ImageNet ResNet-18."""

from pathlib import Path

import torch
from safetensors.torch import load_file
from torch import Tensor, nn
from torchvision.models import ResNet, resnet18

STRIPES = 4
VECTOR_SIZE = STRIPES * (64 + 128 + 256)
CENTRE_SPREAD = 0.25  # of the crop's width: the sides are mostly background


class Stripes(nn.Module):
    """[N, 3, 128, 64] to [N, 1792]. The last stage is left out: it knows "person" and little about which."""

    def __init__(self) -> None:
        super().__init__()
        self._take(resnet18())

    def start_from(self, path: Path) -> None:
        resnet = resnet18()
        resnet.load_state_dict(load_file(path))
        self._take(resnet)

    def _take(self, resnet: ResNet) -> None:
        self.stem = nn.Sequential(resnet.conv1, resnet.bn1, resnet.relu, resnet.maxpool)
        self.stages = nn.ModuleList([resnet.layer1, resnet.layer2, resnet.layer3])

    def forward(self, images: Tensor) -> Tensor:
        maps, parts = self.stem(images), []
        for stage in self.stages:
            maps = stage(maps)
            height, width = map(int, maps.shape[2:])
            across = (torch.arange(width, device=maps.device) + 0.5) / width - 0.5
            weighted = maps * torch.exp(-0.5 * (across / CENTRE_SPREAD) ** 2)
            stripes = nn.functional.avg_pool2d(weighted, (height // STRIPES, width))  # [N, C, 4, 1]
            parts.append(nn.functional.normalize(stripes, dim=1).flatten(1))
        return torch.cat(parts, 1)
