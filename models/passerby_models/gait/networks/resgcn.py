"""Residual graph convolutions over COCO's skeleton, shared by GaitGraph and GaitDLF. Maps are [B, C, T, 17].

Attribute names follow the GaitGraph authors' checkpoint, so that it loads as it is.
"""

from collections.abc import Sequence
from itertools import pairwise

import torch
from scipy.sparse.csgraph import shortest_path
from torch import Tensor, nn

from passerby.inference.joints import COCO_JOINTS

CHAINS: tuple[tuple[int, ...], ...] = (
    (0, 1, 3, 5, 7, 9),
    (0, 2, 4, 6, 8, 10),
    (5, 6),
    (5, 11, 13, 15),
    (6, 12, 14, 16),
    (11, 12),
)
MAX_HOPS = 3
USED_HOPS = 3  # 0, 1 and 2: the published model builds the third hop, and counts it in the weights, but never uses it
TEMPORAL_KERNEL = 9
REDUCTION = 8  # a bottleneck's outer width over its inner: the R8 in the models' names


def adjacency() -> Tensor:
    """[hops, from, to]: one over the number of joints near `to`, for joints exactly that many hops apart."""
    links = torch.zeros(COCO_JOINTS, COCO_JOINTS)
    for chain in CHAINS:
        links[chain[:-1], chain[1:]] = 1
    hops = torch.from_numpy(shortest_path(links.numpy(), directed=False))
    return (hops == torch.arange(MAX_HOPS + 1)[:, None, None]) / (hops <= MAX_HOPS).sum(dim=0)


class GraphConv(nn.Module):
    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.gcn = nn.Conv2d(inputs, USED_HOPS * outputs, 1)

    def forward(self, maps: Tensor, graph: Tensor) -> Tensor:
        by_hop = self.gcn(maps).permute(0, 2, 3, 1)  # [B, T, 17, hops * C]
        rows = by_hop.reshape(-1, by_hop.shape[1], COCO_JOINTS * USED_HOPS, self.gcn.out_channels // USED_HOPS)
        return (graph[:USED_HOPS].permute(2, 1, 0).flatten(1) @ rows).permute(0, 3, 1, 2)


def _temporal_conv(channels: int, stride: int = 1) -> nn.Conv2d:
    return nn.Conv2d(channels, channels, (TEMPORAL_KERNEL, 1), (stride, 1), (TEMPORAL_KERNEL // 2, 0))


class _Plain(nn.Module):
    def __init__(self, conv: nn.Module, outputs: int) -> None:
        super().__init__()
        self.conv, self.bn = conv, nn.BatchNorm2d(outputs)

    def forward(self, maps: Tensor, *graph: Tensor) -> Tensor:
        return self.bn(self.conv(maps, *graph)).relu()


class _Bottleneck(_Plain):
    def __init__(self, conv: nn.Module, inputs: int, outputs: int, stride: int = 1) -> None:
        inner = outputs // REDUCTION
        super().__init__(conv, inner)
        self.conv_down, self.bn_down = nn.Conv2d(inputs, inner, 1), nn.BatchNorm2d(inner)
        self.conv_up, self.bn_up = nn.Conv2d(inner, outputs, 1), nn.BatchNorm2d(outputs)
        nn.init.zeros_(self.bn_up.weight)  # each block starts as its skip
        self.residual = nn.Sequential()
        if inputs != outputs or stride != 1:
            self.residual = nn.Sequential(nn.Conv2d(inputs, outputs, 1, (stride, 1)), nn.BatchNorm2d(outputs))

    def forward(self, maps: Tensor, *graph: Tensor) -> Tensor:
        inner = super().forward(self.bn_down(self.conv_down(maps)).relu(), *graph)
        return (self.bn_up(self.conv_up(inner)) + self.residual(maps)).relu()


class Block(nn.Module):
    """A convolution over the joints, then one over time."""

    def __init__(self, scn: nn.Module, tcn: nn.Module) -> None:
        super().__init__()
        self.scn, self.tcn = scn, tcn
        self.edge = nn.Parameter(torch.ones(MAX_HOPS + 1, COCO_JOINTS, COCO_JOINTS))

    def forward(self, maps: Tensor, graph: Tensor) -> Tensor:
        return self.tcn(self.scn(maps, graph * self.edge))


def _bottleneck_block(inputs: int, outputs: int, stride: int = 1) -> Block:
    inner = outputs // REDUCTION
    return Block(
        _Bottleneck(GraphConv(inner, inner), inputs, outputs),
        _Bottleneck(_temporal_conv(inner, stride), outputs, outputs, stride),
    )


class _Branch(nn.Module):
    A: Tensor

    def __init__(self, widths: Sequence[int]) -> None:
        super().__init__()
        self.register_buffer("A", adjacency())
        self.bn = nn.BatchNorm2d(widths[0])
        first = Block(_Plain(GraphConv(*widths[:2]), widths[1]), _Plain(_temporal_conv(widths[1]), widths[1]))
        self.layers = nn.ModuleList([first, *(_bottleneck_block(*pair) for pair in pairwise(widths[1:]))])

    def forward(self, maps: Tensor) -> Tensor:
        maps = self.bn(maps.contiguous(memory_format=torch.channels_last))  # twice as fast on a CPU
        for layer in self.layers:
            maps = layer(maps, self.A)
        return maps


class ResGcn(nn.Module):
    """Unshared input branches, joined along channels into one stream that halves the frames as it widens."""

    A: Tensor

    def __init__(self, branches: int, branch_widths: Sequence[int], main_widths: Sequence[int]) -> None:
        super().__init__()
        self.register_buffer("A", adjacency())
        self.input_branches = nn.ModuleList(_Branch(branch_widths) for _ in range(branches))
        self.main_stream = nn.ModuleList(
            _bottleneck_block(inputs, outputs, stride=1 if inputs == outputs else 2)
            for inputs, outputs in pairwise([branches * branch_widths[-1], *main_widths])
        )
        for module in self.modules():
            if isinstance(module, nn.Conv2d):
                nn.init.kaiming_normal_(module.weight, mode="fan_out")

    def extract(self, inputs: Sequence[Tensor]) -> Tensor:
        maps = torch.cat([branch(part) for branch, part in zip(self.input_branches, inputs, strict=True)], dim=1)
        for block in self.main_stream:
            maps = block(maps, self.A)
        return maps
