"""The frozen types that pass between the steps of the way through. Times are UTC epoch seconds."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Flags = NDArray[np.bool_]
Pixels = NDArray[np.uint8]  # [height, width, 3], RGB


class NoGait(StrEnum):
    """Why a tracklet has no gait."""

    SWITCHED_OFF = "switched_off"
    STILL_PICTURE = "still_picture"
    LOW_FRAME_RATE = "low_frame_rate"
    TOO_SMALL = "too_small"
    OCCLUDED = "occluded"
    TOO_SHORT = "too_short"
    NOT_WALKING = "not_walking"
    POOR_SKELETON = "poor_skeleton"
    SHED = "shed_under_load"


@dataclass(frozen=True, eq=False)
class Walk:
    """One person's skeletons, as the pose model gave them."""

    times_s: Floats  # [T], rising, not always evenly
    # [T, 17 or 21, 3]: x and y in frame pixels, and confidence from 0 to 1. COCO's 17 joints come first;
    # BlazePose adds left heel, right heel, left toe and right toe.
    joints: Floats


@dataclass(frozen=True, eq=False)
class Gait:
    vector: Floats  # [G], raw: before any site calibration
    quality: float  # above 0, and 1 for a long clean walk
