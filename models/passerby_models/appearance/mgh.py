"""MGH (Yan et al., CVPR 2020): hypergraphs over the stripes of a clip's frames, on a ResNet-50."""

from itertools import pairwise
from pathlib import Path

import torch
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn.functional import normalize, pad
from torchvision.models import resnet50

CHANNELS = 2048
STRIPES = (1, 2, 4, 8)
WIDTHS = (2048, 1024, 1024, 1024)  # as in the authors' code, which makes the 5,120 that GAF-Net reports
LAYERS = 2
NEIGHBOURS = 3
RANGES = (1, 3, 5)  # in frames: a node has one hyperedge within each
OUT_OF_RANGE = -2.0  # below any cosine


class ResNet50(nn.Module):
    """[N, 3, H, W] to [N, 2048]. Its last stage has stride 1, which keeps enough rows for stripes."""

    def __init__(self) -> None:
        super().__init__()
        self.resnet = resnet50()
        self.resnet.layer4[0].conv2.stride = self.resnet.layer4[0].downsample[0].stride = (1, 1)
        del self.resnet.avgpool, self.resnet.fc

    @torch.no_grad()
    def start_from(self, path: Path) -> None:
        """The hub's weights are ten times the size that the recipes' rates assume, and would hardly move. Each batch
        norm makes up for shrinking the convolution before it, so the network computes what it did."""
        self.resnet.load_state_dict({name: t for name, t in load_file(path).items() if not name.startswith("fc.")})
        for conv, norm in pairwise(self.resnet.modules()):
            if isinstance(conv, nn.Conv2d):
                shrink = (conv.weight[0].numel() ** -0.5 / conv.weight.std()).clamp(max=1)
                conv.weight *= shrink
                norm.running_mean *= shrink
                norm.running_var *= shrink**2

    def maps(self, images: Tensor) -> Tensor:
        for layer in self.resnet.children():
            images = layer(images)
        return images

    def forward(self, images: Tensor) -> Tensor:
        return self.maps(images).mean((2, 3))


def messages(nodes: Tensor, frames: Tensor) -> Tensor:
    """[N, V, C] to the same: each node's hyperedges, weighted by how much they resemble it.

    A hyperedge is the mean of a node's nearest others within a range of frames. A node with none stands for itself.
    """
    unit = normalize(nodes, dim=2)
    places = torch.arange(nodes.shape[1], device=nodes.device)
    alike, gaps, others = unit @ unit.transpose(1, 2), (frames[:, None] - frames).abs(), places[:, None] != places
    edges = []
    for reach in RANGES:
        allowed = others & (gaps <= reach)
        scores = torch.where(allowed, alike, OUT_OF_RANGE)
        least = pad(scores, (0, NEIGHBOURS), value=OUT_OF_RANGE).topk(NEIGHBOURS).values[..., -1:]
        members = (allowed & (scores >= least)).to(nodes.dtype)
        members = members + ~others * (1 - members.amax(2, keepdim=True))
        edges.append(members @ nodes / members.sum(2, keepdim=True))
    stacked = torch.stack(edges, 2)  # [N, V, ranges, C]
    weights = (normalize(stacked, dim=3) * unit[:, :, None]).sum(3, keepdim=True).softmax(2)
    return (weights * stacked).sum(2)


class Hypergraph(nn.Module):
    def __init__(self, stripes: int, width: int) -> None:
        super().__init__()
        self.stripes = stripes
        self.layers = nn.ModuleList(
            nn.Sequential(nn.Linear(2 * inputs, width, bias=False), nn.BatchNorm1d(width), nn.ReLU())
            for inputs in (CHANNELS, *[width] * (LAYERS - 1))
        )
        self.attention = nn.Linear(width, 1, bias=False)

    def forward(self, rows: Tensor) -> Tensor:
        """[N, T, 8, C] to [N, width]."""
        nodes = rows.reshape(rows.shape[0], -1, STRIPES[-1] // self.stripes, CHANNELS).mean(2)  # [N, T * stripes, C]
        frames = torch.arange(nodes.shape[1], device=rows.device) // self.stripes
        for layer in self.layers:
            joined = torch.cat([nodes, messages(nodes, frames)], 2)
            nodes = layer(joined.flatten(0, 1)).reshape(joined.shape[0], joined.shape[1], -1)
        return (self.attention(nodes).softmax(1) * nodes).sum(1)


class Mgh(ResNet50):
    """[N, T, 3, H, W] to [N, 5120]. H is a multiple of 128."""

    def __init__(self) -> None:
        super().__init__()
        self.graphs = nn.ModuleList(map(Hypergraph, STRIPES, WIDTHS, strict=True))

    def forward(self, images: Tensor) -> Tensor:
        maps = self.maps(images.flatten(0, 1)).mean(3)  # [N * T, C, H / 16]
        rows = maps.transpose(1, 2).reshape(images.shape[0], images.shape[1], STRIPES[-1], -1, CHANNELS).mean(3)
        return torch.cat([graph(rows) for graph in self.graphs], 1)
