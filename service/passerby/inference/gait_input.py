"""Lay a prepared walk out as the fixed-size array that the gait networks take."""

import numpy as np
from numpy.typing import NDArray

from passerby.inference.skeleton import PreparedWalk

FRAMES = 48


def network_input(walk: PreparedWalk) -> NDArray[np.float32]:
    joints = walk.joints[np.linspace(0, len(walk.joints) - 1, FRAMES).round().astype(int)]
    return np.dstack([joints, np.full(joints.shape[:2], walk.stride.steps_hz)]).astype(np.float32)
