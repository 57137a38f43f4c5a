"""Statistics of a walk, chosen by hand. None depends on which side a pose model called left."""

import math

import torch
from torch import Tensor, nn

from passerby.inference.gait_input import COLUMNS, FRAMES, MOTION, STRIDE_FRAMES, SWAY
from passerby.inference.joints import ANKLES, EARS, ELBOWS, HIPS, KNEES, LEFT, NOSE, RIGHT, SHOULDERS, WRISTS
from passerby.inference.stride import SLOPE
from passerby_models.gait.networks.resgcn import CHAINS
from passerby_models.gait.networks.skeletons import joints_of

SHARPNESS = 5.0  # of the choice between the arms: a confidence gap of 0.45, usual from the side, gives 9 to 1
EXTREME_FRAMES = FRAMES // 6
STEEPEST = 0.3  # body heights a step down the picture; steeper views all look alike
CADENCE_WEIGHT = 0.3  # makes the spread of log cadence between people about that of the other joint statistics
# How far each kind of statistic may differ between the simulator and real poses, as a share of its variance.
# Chosen on KTH people 1-12.
POSE_DOUBT, TIMING_DOUBT, MOTION_DOUBT, VIEW_DOUBT = 0.2, 1.0, 0.02, 1e-3
ARM_REST = 0.01  # body heights: an arm that swings less than this gives no phase


class BoneLengths(nn.Module):
    """A baseline: each bone's mean length in the picture, in body heights."""

    def forward(self, walks: Tensor) -> Tensor:
        xy = joints_of(walks)[..., :2]
        starts, ends = ([joint for chain in CHAINS for joint in chain[part]] for part in (slice(-1), slice(1, None)))
        return (xy[:, :, starts] - xy[:, :, ends]).norm(dim=3).mean(dim=1)


class JointStatistics(nn.Module):
    """A baseline: mean and spread of left-right symmetric joint positions, and cadence."""

    def forward(self, walks: Tensor) -> Tensor:
        xy = joints_of(walks)[..., :2]
        left, right = xy[:, :, LEFT], xy[:, :, RIGHT]
        symmetric = torch.cat([left + right, (left - right).abs()], dim=2).flatten(2) / 2  # [B, T, 32]
        cadence = CADENCE_WEIGHT * walks[:, 0, MOTION][:, :1]
        return torch.cat([symmetric.mean(dim=1), symmetric.std(dim=1), cadence], dim=1)


class StrideStatistics(nn.Module):
    """Posture, build and movement, each summed up over the stride; then cadence, pace and the view."""

    def forward(self, walks: Tensor) -> Tensor:
        return torch.cat([values for values, _ in _statistics(walks)], dim=1)

    @staticmethod
    def doubts() -> Tensor:
        """For each output, how little the training data's precision should be believed."""
        groups = _statistics(torch.zeros(1, FRAMES, COLUMNS))
        return torch.cat([torch.full_like(values[0], doubt) for values, doubt in groups])


def _statistics(walks: Tensor) -> list[tuple[Tensor, float]]:
    """Groups of statistics, each [B, S], with their doubt."""
    joints, arms = joints_of(walks), _arms(joints_of(walks))
    signals = torch.cat([*_trunk(joints), *_legs(joints), *arms, walks[..., SWAY]], dim=2)
    smooth = (2 * signals + signals.roll(1, dims=1) + signals.roll(-1, dims=1)) / 4
    extremes = [smooth.topk(EXTREME_FRAMES, dim=1, largest=high).values.mean(dim=1) for high in (False, True)]
    step_cos, step_sin = _swing(smooth, STRIDE_FRAMES // 2)
    pace, view = _motion(walks[:, 0, MOTION])
    return [
        (torch.cat([smooth.mean(dim=1), smooth.std(dim=1), *extremes, step_sin], dim=1), POSE_DOUBT),
        (torch.cat([step_cos, *_stride_swing(signals, arms[0][..., :1])], dim=1), TIMING_DOUBT),
        (pace, MOTION_DOUBT),
        (view, VIEW_DOUBT),
    ]


def _middle(joints: Tensor, pair: list[int]) -> Tensor:
    return joints[:, :, pair, :2].mean(dim=2)


def _apart(joints: Tensor, pair: list[int]) -> Tensor:
    return (joints[:, :, pair[0], :2] - joints[:, :, pair[1], :2]).abs()


def _bones(joints: Tensor, start: list[int], end: list[int]) -> Tensor:
    """[B, T, side, 2]."""
    return joints[:, :, end, :2] - joints[:, :, start, :2]


def _trunk(joints: Tensor) -> list[Tensor]:
    shoulders = _middle(joints, SHOULDERS)
    head = [_middle(joints, part) - shoulders for part in (EARS, [NOSE])]
    return [shoulders, *head, _apart(joints, SHOULDERS)[..., :1], _apart(joints, HIPS)[..., :1]]


def _legs(joints: Tensor) -> list[Tensor]:
    knees, ankles = _middle(joints, KNEES), _middle(joints, ANKLES)
    signals = [knees, ankles, ankles - knees]
    for upper, lower in ((HIPS, KNEES), (KNEES, ANKLES)):
        across = joints[:, :, lower, 0]
        leading, trailing = across.amax(dim=2, keepdim=True), across.amin(dim=2, keepdim=True)
        length = _bones(joints, upper, lower).norm(dim=3).mean(dim=2, keepdim=True)
        signals += [leading, trailing, leading - trailing, length]
    return signals


def _arms(joints: Tensor) -> list[Tensor]:
    """From the side a model guesses the far arm, so each arm counts by the model's confidence in it.

    The first signal is how far the wrist is ahead of the shoulder.
    """
    upper, fore = _bones(joints, SHOULDERS, ELBOWS), _bones(joints, ELBOWS, WRISTS)
    bend = upper[..., 1:] * fore[..., :1] - upper[..., :1] * fore[..., 1:]
    bones = [upper + fore, upper, fore]
    each = torch.cat([*bones, *(bone.norm(dim=3, keepdim=True) for bone in bones), bend], dim=3)
    trust = (SHARPNESS * (joints[:, :, ELBOWS, 2:] + joints[:, :, WRISTS, 2:]) / 2).softmax(dim=2)
    return [(trust * each).sum(dim=2), _apart(joints, ELBOWS)[..., :1], _apart(joints, WRISTS)[..., :1]]


def _swing(signals: Tensor, period_frames: int) -> tuple[Tensor, Tensor]:
    """[B, T, S] to the cosine and the sine of that period, each [B, S]."""
    phase = torch.arange(signals.shape[1], device=signals.device)[:, None] * (2 * math.pi / period_frames)
    return (signals * phase.cos()).mean(dim=1), (signals * phase.sin()).mean(dim=1)


def _stride_swing(signals: Tensor, wrist: Tensor) -> tuple[Tensor, Tensor]:
    """What repeats only every second step, timed by the near wrist: the legs cannot say which step is which."""
    (cos, sin), (wrist_cos, wrist_sin) = _swing(signals, STRIDE_FRAMES), _swing(wrist, STRIDE_FRAMES)
    size = (wrist_cos**2 + wrist_sin**2).sqrt() + ARM_REST
    return (cos * wrist_cos + sin * wrist_sin) / size, (sin * wrist_cos - cos * wrist_sin) / size


def _motion(motion: Tensor) -> tuple[Tensor, Tensor]:
    """Pace and view. The view says nothing of the person: it lets a linear map take its effect out of the rest."""
    log_cadence, across, down = motion[:, 0], motion[:, 1], motion[:, 2]
    step = (across**2 + (SLOPE * down) ** 2).sqrt()
    slant = down.abs().clamp(max=STEEPEST)
    pace = [log_cadence, across, across * log_cadence.exp(), step]
    return torch.stack(pace, dim=1), torch.stack([slant, slant**2], dim=1)
