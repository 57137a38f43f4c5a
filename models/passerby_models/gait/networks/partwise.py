"""A part-wise encoder after GPGait's recipe (Fu et al., ICCV 2023), narrowed to encode a walk in milliseconds.

It keeps what makes that recipe transfer: no confidences, unshared branches for joints, bones and angles, graph
convolutions confined to body parts, frames as an unordered set, and a vector for each part.
"""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from passerby.inference.joints import BODY, COCO_JOINTS, HEAD, SHOULDERS
from passerby_models.gait.networks.skeletons import PARENTS, PARTS, joints_of

WIDTH = 32
PART_WIDTH = 16
WHOLE = (list(range(COCO_JOINTS)),)
BANDS = (HEAD, BODY[:6], BODY[6:])  # head, arms and legs
POOLED = (*PARTS, *WHOLE)


class _PartConv(nn.Module):
    """A learned mixing of the joints within each of `parts`, frame by frame. Maps are [B, T, 17, C]."""

    mask: Tensor

    def __init__(self, inputs: int, outputs: int, parts: Sequence[Sequence[int]]) -> None:
        super().__init__()
        member = torch.tensor([[float(joint in part) for joint in range(COCO_JOINTS)] for part in parts])
        self.register_buffer("mask", member.T @ member)
        self.graph = nn.Parameter(torch.randn(COCO_JOINTS, COCO_JOINTS) / self.mask.sum(dim=1, keepdim=True).sqrt())
        self.own, self.others = nn.Linear(inputs, outputs), nn.Linear(inputs, outputs)
        self.norm = nn.BatchNorm1d(outputs)

    def forward(self, maps: Tensor) -> Tensor:
        mixed = self.own(maps) + self.others((self.graph * self.mask) @ maps)
        return self.norm(mixed.flatten(0, 2)).reshape_as(mixed).relu()


class _Branch(nn.Module):
    def __init__(self, channels: int) -> None:
        super().__init__()
        self.norm = nn.BatchNorm1d(COCO_JOINTS * channels)
        self.blocks = nn.Sequential(
            _PartConv(channels, WIDTH, PARTS), _PartConv(WIDTH, WIDTH, BANDS), _PartConv(WIDTH, 2 * WIDTH, WHOLE)
        )
        self.heads = nn.ModuleList(
            nn.Sequential(nn.Linear(4 * WIDTH, PART_WIDTH), nn.BatchNorm1d(PART_WIDTH)) for _ in POOLED
        )

    def forward(self, maps: Tensor) -> Tensor:
        maps = self.blocks(self.norm(maps.flatten(2).flatten(0, 1)).reshape_as(maps))
        joints = torch.cat([maps.amax(dim=1), maps.mean(dim=1)], dim=2)  # [B, 17, 4 * WIDTH]
        return torch.cat([head(joints[:, part].mean(dim=1)) for head, part in zip(self.heads, POOLED, strict=True)], 1)


class PartWise(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.branches = nn.ModuleList(_Branch(channels) for channels in (2, 2, 1))

    def forward(self, walks: Tensor) -> Tensor:
        xy = joints_of(walks)[:, ::2, :, :2]  # neighbouring frames add little to a set
        bones = xy - xy[:, :, PARENTS]
        directions = functional.normalize(bones, dim=3, eps=1e-4)
        bends = (directions * directions[:, :, PARENTS]).sum(dim=3, keepdim=True).clamp(-1, 1).acos()
        inputs = (xy - xy[:, :, SHOULDERS].mean(dim=2, keepdim=True), bones, bends)
        parts = [branch(maps) for branch, maps in zip(self.branches, inputs, strict=True)]
        return functional.normalize(torch.cat(parts, dim=1))
