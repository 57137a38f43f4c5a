"""Undo what pose models get wrong from one frame to the next: lost joints, swapped sides and uneven timing."""

import numpy as np

from passerby.inference.joints import ANKLES, ELBOWS, KNEES, WRISTS
from passerby.records import Flags, Floats

SWAP_COST = 0.002  # in squared body heights: sides are changed only for a gain well above jitter


def fill_gaps(times_s: Floats, joints: Floats, min_confidence: float) -> Floats:
    """Place joints that the model did not place at all, from their neighbours in time or from their twin.

    An unsure joint that has a position keeps it: a model's guess at a hidden wrist beats a straight line.
    """
    lost = (joints[..., 2] < min_confidence) & ((joints[..., 2] <= 0) | (joints[..., :2] == 0).all(axis=2))
    filled = joints.copy()
    if not lost.any():
        return filled
    hips = np.where(lost[:, 11, None], joints[:, 12, :2], joints[:, 11, :2])  # moves with the walker
    for joint in np.flatnonzero(lost.any(axis=0)):
        known = ~lost[:, joint]
        if known.any():
            offsets = joints[known, joint, :2] - hips[known]
            guess = hips + np.column_stack([np.interp(times_s, times_s[known], axis) for axis in offsets.T])
        else:
            twin = joint + 1 if joint % 2 else max(joint - 1, 0)
            guess = np.where(lost[:, twin, None], hips, joints[:, twin, :2])
        filled[~known, joint, :2] = guess[~known]
    return filled


def repair_swaps(times_s: Floats, joints: Floats) -> Floats:
    """Relabel left and right, for legs and for arms, so that each limb moves smoothly."""
    repaired = joints.copy()
    for upper, lower in ((KNEES, ANKLES), (ELBOWS, WRISTS)):
        left, right = [upper[0], lower[0]], [upper[1], lower[1]]
        apart = (joints[:, left, :2] - joints[:, right, :2]).reshape(len(joints), -1)
        rows = np.flatnonzero(_smoothest_swaps(times_s, apart))[:, None]
        repaired[rows, left + right] = joints[rows, right + left]
    return repaired


def _smoothest_swaps(times_s: Floats, apart: Floats) -> Flags:
    """Which rows of `apart` to negate for the least acceleration, by Viterbi search.

    Positions alone cannot tell legs that cross from legs that meet and part again, so each pose is held against the
    line through its two neighbours. A state says whether the labels flip between one pose and the next.
    """
    share = ((times_s[1:-1] - times_s[:-2]) / (times_s[2:] - times_s[:-2]))[:, None]
    sign = np.array([1.0, -1.0])
    before = sign[:, None, None, None] * ((1 - share) * apart[:-2])
    after = sign[None, :, None, None] * (share * apart[2:])
    costs = ((before + after - apart[1:-1]) ** 2).sum(axis=3).transpose(2, 0, 1)  # [T - 2, flip before, flip after]
    keep, flip, choices = 0.0, SWAP_COST, []
    for (keep_keep, keep_flip), (flip_keep, flip_flip) in costs.tolist():
        choices.append((flip + flip_keep < keep + keep_keep, flip + flip_flip < keep + keep_flip))
        keep, flip = min(keep + keep_keep, flip + flip_keep), min(keep + keep_flip, flip + flip_flip) + SWAP_COST
    flips = [flip < keep]
    for choice in reversed(choices):
        flips.append(choice[flips[-1]])
    swapped = np.cumsum([False, *reversed(flips)]) % 2 == 1
    return ~swapped if swapped.mean() > 0.5 else swapped


def resample(times_s: Floats, values: Floats, rate_hz: float) -> Floats:
    """`values` along their first axis at even times from the first, by linear interpolation."""
    wanted_s = times_s[0] + np.arange(int((times_s[-1] - times_s[0]) * rate_hz + 1e-3) + 1) / rate_hz
    position = np.interp(wanted_s, times_s, np.arange(len(times_s)))
    row = np.minimum(position.astype(int), len(times_s) - 2)
    share = (position - row).reshape(-1, *[1] * (values.ndim - 1))
    return values[row] * (1 - share) + values[row + 1] * share
