"""Undo what pose models get wrong from one frame to the next: lost joints, swapped sides and uneven timing."""

import numpy as np

from passerby.inference.joints import ANKLES, EARS, ELBOWS, EYES, HEAD, HIPS, KNEES, MIRRORED, SHOULDERS, WRISTS
from passerby.records import Flags, Floats

SWAP_COST = 0.002  # in squared body heights: sides are changed only for a gain well above jitter
CONFIDENCE_WEIGHT = 0.3  # from the side, two arms overlap, and only confidence tells the near one from the far


def fill_gaps(times_s: Floats, joints: Floats, min_confidence: float) -> Floats | None:
    """Place the joints that a model left out, or return None if it never placed the head or a whole pair.

    An unsure joint that has a position keeps it: a model's guess at a hidden wrist beats a straight line.
    """
    lost = (joints[..., 2] < min_confidence) & ((joints[..., 2] <= 0) | (joints[..., :2] == 0).all(axis=2))
    hips = np.where(lost[:, HIPS[0], None], joints[:, HIPS[1], :2], joints[:, HIPS[0], :2])  # moves with the walker
    never = lost.all(axis=0)
    filled = joints.copy()
    for joint in np.flatnonzero(lost.any(axis=0) & ~never):
        known = ~lost[:, joint]
        offsets = joints[known, joint, :2] - hips[known]
        filled[:, joint, :2] = hips + np.column_stack([np.interp(times_s, times_s[known], axis) for axis in offsets.T])
    for joint in np.flatnonzero(never):
        stand_ins = [other for other in (MIRRORED[joint], *(HEAD if joint in HEAD else ())) if not never[other]]
        if not stand_ins:
            return None
        filled[:, joint, :2] = filled[:, stand_ins[0], :2]
    return filled


def repair_swaps(times_s: Floats, joints: Floats) -> Floats:
    """Relabel left and right, for the upper body and for the legs, so that each side moves smoothly."""
    repaired = joints.copy()
    for pairs in ((EYES, EARS, SHOULDERS, ELBOWS, WRISTS, HIPS), (KNEES, ANKLES)):
        left, right = ([pair[side] for pair in pairs] for side in (0, 1))
        apart = ((joints[:, left] - joints[:, right]) * (1, 1, CONFIDENCE_WEIGHT)).reshape(len(joints), -1)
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
    """`values` along their first axis at even times from the first."""
    wanted_s = times_s[0] + np.arange(int((times_s[-1] - times_s[0]) * rate_hz + 1e-3) + 1) / rate_hz
    return sample(times_s, values, wanted_s)


def sample(times_s: Floats, values: Floats, wanted_s: Floats) -> Floats:
    """`values` along their first axis at `wanted_s`, by linear interpolation."""
    position = np.interp(wanted_s, times_s, np.arange(len(times_s)))
    row = np.minimum(position.astype(int), len(times_s) - 2)
    share = (position - row).reshape(-1, *[1] * (values.ndim - 1))
    return values[row] * (1 - share) + values[row + 1] * share
