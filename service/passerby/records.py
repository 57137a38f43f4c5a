"""The frozen types that pass between the steps of the way through. Times are UTC epoch seconds."""

from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Flags = NDArray[np.bool_]
Pixels = NDArray[np.uint8]  # [height, width, 3], RGB

UPLOAD = ""  # the camera of a tracklet that came from an uploaded photo or clip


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
    KNOWN = "already_known"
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


@dataclass(frozen=True)
class Encoders:
    """What those who compare vectors need to know of the models that make them."""

    id: str
    appearance_size: int
    gait_size: int
    stranger_distance: float  # the cosine distance to expect between two people's raw appearance


@dataclass(frozen=True, eq=False)
class Signature:
    """What a tracklet or a photo looks like and how it walks. Vectors are raw, so calibrations can change."""

    views: Floats  # [V, D] unit appearance vectors of single crops, spread over the tracklet; V may be 0
    appearance: Floats  # [D], the mean over all embedded crops
    clean_crops: int  # how many of those were clean; with none, `appearance` is only a hint
    gait: Gait | NoGait
    encoders: str  # their id: vectors of different models never meet

    def without_views(self) -> Signature:
        """Only calibration reads them, and they are most of its size."""
        return replace(self, views=np.zeros((0, len(self.appearance)), np.float32))

    @property
    def gait_state(self) -> str:
        return "yes" if isinstance(self.gait, Gait) else self.gait.value


@dataclass(frozen=True, eq=False)
class Tracklet:
    """A stretch of one camera that surely shows one person. Each report replaces the one before."""

    id: str
    camera: str
    times_s: Floats  # [T]
    boxes_xyxy: Floats  # [T, 4], in pixels of the upright frame
    signature: Signature
    crops: tuple[bytes, ...] = ()  # JPEG, best first
    walk: Walk | None = None
    follows: str | None = None  # the tracklet that this one continues, when that was cut only for its length
    ended: bool = True
    changes: str = ""  # how the camera differs from its first state, such as by infrared

    @property
    def scene(self) -> str:
        """What is calibrated as one: a camera in one position and one kind of light."""
        return self.camera + self.changes

    @property
    def start_s(self) -> float:
        return float(self.times_s[0])

    @property
    def end_s(self) -> float:
        return float(self.times_s[-1])


class CameraState(StrEnum):
    CONNECTING = "connecting"
    LIVE = "live"
    DOWN = "down"
    PAUSED = "paused"


@dataclass(frozen=True)
class CameraStatus:
    state: CameraState = CameraState.CONNECTING
    rate_hz: float = 0.0  # frames that arrive
    lag_s: float = 0.0  # from capture to the end of the worker's steps
    shed: int = 0  # detection steps dropped for lack of time
    lost: int = 0  # tracklet reports that never reached the gallery
    reconnects: int = 0
    last_error: str | None = None
    width: int | None = None
    height: int | None = None
    clock: str = "arrival"  # or "camera": where capture times come from
    moved_s: float = 0.0  # when its view last changed for good
    worker: str | None = None
    skew_s: float = 0.0  # the worker's clock minus the server's


@dataclass(frozen=True)
class View:
    """What a camera sees now, for the live wall."""

    time_s: float
    width: int  # of the frame, in whose pixels the boxes are; the JPEG may be smaller
    height: int
    jpeg: bytes
    boxes_xyxy: dict[str, list[float]]  # by tracklet
