"""Lay a prepared walk out as the fixed-size array that every gait network takes."""

import numpy as np
from numpy.typing import NDArray

from passerby.inference.joints import COCO_JOINTS
from passerby.inference.skeleton import RATE_HZ, PreparedWalk
from passerby.inference.skeleton_repair import sample

STRIDES = 3  # about FULL_WALK_S
STRIDE_FRAMES = 16
FRAMES = STRIDES * STRIDE_FRAMES
# Columns of a frame.
JOINTS = slice(0, 3 * COCO_JOINTS)  # x, y and confidence of each
SWAY = slice(JOINTS.stop, JOINTS.stop + 2)  # x and y of the hips, from their smooth path
# The same in every frame: log steps a second, then travel a step: across, down, and the growth of log size.
MOTION = slice(SWAY.stop, SWAY.stop + 4)
COLUMNS = MOTION.stop


def network_input(walk: PreparedWalk) -> NDArray[np.float32]:
    """[FRAMES, COLUMNS]: whole strides, starting with the feet apart.

    A short walk repeats its own strides. So every phase counts the same in an average, wherever the walk was cut,
    and a frame's index gives its phase.
    """
    times_s = np.arange(len(walk.joints)) / RATE_HZ
    duration_s, step_s = times_s[-1], 1 / walk.stride.steps_hz
    stride_s = 2 * step_s
    curve = np.vander(times_s, 3)
    sway = walk.path - curve @ np.linalg.lstsq(curve, walk.path, rcond=None)[0]
    frames = np.hstack([walk.joints.reshape(len(times_s), -1), sway])

    centred_s = (duration_s - STRIDES * stride_s) / 2
    start_s = walk.stride.widest_s + step_s * np.round((centred_s - walk.stride.widest_s) / step_s)
    wanted_s = start_s + np.arange(FRAMES) * stride_s / STRIDE_FRAMES
    wanted_s += stride_s * np.ceil(np.maximum(-wanted_s, 0) / stride_s)
    wanted_s -= stride_s * np.ceil(np.maximum(wanted_s - duration_s, 0) / stride_s)
    wanted_s[wanted_s < 0] += step_s  # just under a stride was seen: the other step stands in

    travel = np.polyfit(times_s, np.column_stack([walk.path, walk.log_size]), 1)[0] * step_s
    motion = np.tile([np.log(walk.stride.steps_hz), *travel], (FRAMES, 1))
    return np.hstack([sample(times_s, frames, wanted_s), motion]).astype(np.float32)
