"""GaitDLF (Wei et al., J. Supercomputing 2024): GaitGraph2's extractor, then a global and a local stream.

The extractor and the global stream follow the paper. The text we have lacks the section on the local stream's two
modules, so `LimbMapping` and `DynamicFusion` are our reading of what the rest of the paper says about them.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

from passerby.inference.joints import NOSE
from passerby_models.gait.networks.resgcn import ResGcn
from passerby_models.gait.networks.skeletons import PARENTS, PARTS, maps_of

CHANNELS = 256
STREAM_WIDTH = 128
GATE_WIDTH = 16


def branch_inputs(poses: Tensor) -> list[Tensor]:
    """Joints, velocities and bones, each [B, 5, T, 17], from [B, 3, T, 17]."""
    xy, confidence = poses[:, :2], poses[:, 2:]
    moves = [
        functional.pad(xy[:, :, ahead:][:, :, : xy.shape[2] - 2] - xy[:, :, :-2], (0, 0, 0, 2)) for ahead in (1, 2)
    ]
    bones = xy - xy[..., PARENTS]
    angles = torch.acos(bones / (bones.norm(dim=1, keepdim=True) + 1e-4))
    return [
        torch.cat([poses, xy - xy[..., [NOSE]]], dim=1),
        torch.cat([moves[0], confidence, moves[1]], dim=1),
        torch.cat([bones, confidence, angles], dim=1),
    ]


def _mapping() -> nn.Module:
    return nn.Sequential(nn.Linear(CHANNELS, STREAM_WIDTH), nn.BatchNorm1d(STREAM_WIDTH), nn.LeakyReLU())


class LimbMapping(nn.Module):
    """Pool each body part, and map it with weights of its own: [B, part, STREAM_WIDTH]."""

    def __init__(self) -> None:
        super().__init__()
        self.parts = nn.ModuleList(_mapping() for _ in PARTS)

    def forward(self, maps: Tensor) -> Tensor:
        joints = maps.mean(dim=2)
        return torch.stack(
            [map_(joints[..., part].mean(dim=2)) for map_, part in zip(self.parts, PARTS, strict=True)], 1
        )


class DynamicFusion(nn.Module):
    """Sum the parts, gating each channel by what the part shows and by what the whole body shows."""

    def __init__(self) -> None:
        super().__init__()
        self.own, self.body = (
            nn.Sequential(nn.Linear(STREAM_WIDTH, GATE_WIDTH), nn.ReLU(), nn.Linear(GATE_WIDTH, STREAM_WIDTH))
            for _ in range(2)
        )

    def forward(self, parts: Tensor) -> Tensor:
        gates = torch.sigmoid(self.own(parts) + self.body(parts.mean(dim=1, keepdim=True)))
        return (gates * parts).sum(dim=1)


class GaitDlf(ResGcn):
    def __init__(self) -> None:
        super().__init__(branches=3, branch_widths=(5, 64, 32), main_widths=(128, CHANNELS))  # GaitGraph2's N21-R8
        self.global_stream = _mapping()
        self.local_stream = nn.Sequential(LimbMapping(), DynamicFusion())
        # Both streams end almost wholly positive, which would crowd every walk into one corner of the sphere.
        self.neck = nn.BatchNorm1d(2 * STREAM_WIDTH)

    def forward(self, walks: Tensor) -> Tensor:
        maps = self.extract(branch_inputs(maps_of(walks)))
        streams = [self.global_stream(maps.mean(dim=(2, 3))), self.local_stream(maps)]
        return functional.normalize(self.neck(torch.cat(streams, dim=1)))
