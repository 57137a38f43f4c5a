"""Plain statistics of a walk: the baseline that a learned encoder has to beat."""

import torch
from torch import Tensor, nn

from passerby.inference.joints import LEFT, RIGHT


class JointStatistics(nn.Module):
    """Mean and spread of left-right symmetric joint positions, and cadence."""

    def forward(self, walks: Tensor) -> Tensor:
        left, right = walks[:, :, LEFT, :2], walks[:, :, RIGHT, :2]
        symmetric = torch.cat([(left + right) / 2, (left - right).abs() / 2], dim=2).flatten(2)  # [B, T, 32]
        return torch.cat([symmetric.mean(dim=1), symmetric.std(dim=1), 0.05 * walks[:, 0, :1, 3]], dim=1)
