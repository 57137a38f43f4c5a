"""Find people in a picture, and choose how large a picture that takes."""

from bisect import bisect
from collections import deque
from dataclasses import dataclass

import cv2
import numpy as np

from passerby.inference.catalogue import Model
from passerby.inference.sessions import Network
from passerby.records import Floats, Pixels

STRIDE_PX = 32  # input sides are multiples of the networks' coarsest stride
MIN_SIDE_PX = 4
MAX_PEOPLE = 200
ZOOMS = (0.67, 0.8, 1.0, 1.25, 1.6, 2.0, 2.5)  # of the model's usual input, along a side
GPU_ZOOM = 1.6
COMMON_HW = (1080, 1920)


@dataclass(frozen=True, eq=False)
class Detections:
    boxes_xyxy: Floats  # [N, 4], best first
    scores: Floats  # [N], relative to the model: from 1 up it is sure


class Detector:
    def __init__(self, model: Model, network: Network, one_size: bool = False) -> None:
        """A GPU wants `one_size`: it is slow on each new shape, and batches only those that are the same."""
        self.model, self._network, self.zooms = model, network, (GPU_ZOOM,) if one_size else ZOOMS

    def input_size(self, size_hw: tuple[int, int], scale: float) -> tuple[int, int]:
        height, width = (max(round(side * scale / STRIDE_PX), 1) * STRIDE_PX for side in size_hw)
        return height, width

    def warm_up(self) -> None:
        self._network.warm_up((*self.input_size(COMMON_HW, self.scale_for(COMMON_HW, self.zooms[0])), 3))

    def scale_for(self, size_hw: tuple[float, float], zoom: float) -> float:
        """The factor that gives a picture of this size `zoom` squared times the usual number of pixels."""
        return zoom * (self.model.size_hw[0] * self.model.size_hw[1] / (size_hw[0] * size_hw[1])) ** 0.5

    def __call__(self, pixels: Pixels) -> Detections:
        """Boxes are in the pixels of the picture given, which the caller has scaled."""
        height, width = pixels.shape[:2]
        spare = [(0, -height % STRIDE_PX), (0, -width % STRIDE_PX), (0, 0)]
        padded = np.pad(pixels, spare, constant_values=114) if height % STRIDE_PX or width % STRIDE_PX else pixels
        boxes, scores = (output[0] for output in self._network(padded[None]))
        likely = scores >= self.model.faint_score
        boxes, scores = boxes[likely].clip(0, [width, height, width, height]), scores[likely]
        sides = boxes[:, 2:] - boxes[:, :2]
        boxes_xywh = np.hstack([boxes[:, :2], sides]).tolist()
        kept = np.array(cv2.dnn.NMSBoxes(boxes_xywh, scores.tolist(), 0, self.model.max_overlap), np.int64)
        kept = kept[sides[kept].min(1) >= MIN_SIDE_PX][:MAX_PEOPLE]
        return Detections(boxes[kept], scores[kept] / self.model.sure_score)


class Zoom:
    """Fits one camera's input size to its people: cost goes with the pixels, and large people need few.

    Now and then it looks closer than it thinks it needs to, since those it misses cannot tell it so.
    """

    MEMORY = 200  # people
    MIN_PEOPLE = 20
    SMALL = 0.05  # the quantile of height that must still be found
    CLOSER_EVERY_S = 4.0
    CLOSER_BY = 3  # steps

    def __init__(self, detector: Detector, size_hw: tuple[float, float]) -> None:
        self._person_px = detector.model.person_px
        scales = [detector.scale_for(size_hw, zoom) for zoom in detector.zooms]
        usual = max(bisect(detector.zooms, 1.0) - 1, 0)
        # Enlarging adds no detail, so it stops at the usual size.
        self._scales = scales[: usual + 1] + [scale for scale in scales[usual + 1 :] if scale <= 1.01]
        self._heights: deque[float] = deque(maxlen=self.MEMORY)
        self._step = usual
        self._closer_s = -np.inf
        self._closer, self._whole = False, len(detector.zooms) == 1 or not detector.model.takes_parts

    def scale(self, time_s: float) -> float:
        self._closer = time_s - self._closer_s >= self.CLOSER_EVERY_S
        if self._closer:
            self._closer_s = time_s
        return self._scales[min(self._step + self.CLOSER_BY * self._closer, len(self._scales) - 1)]

    @property
    def may_crop(self) -> bool:
        """A closer look takes in the whole picture, and so does a detector that wants one size, or all of it."""
        return not self._closer and not self._whole

    def saw(self, heights_px: Floats) -> None:
        """Take the heights, in frame pixels, of the people surely found at the last `scale`."""
        # A closer look is one in twenty, and is the only one that can see the smallest people.
        self._heights.extend(heights_px.tolist() * (self.MIN_PEOPLE // 4 if self._closer else 1))
        if len(self._heights) >= self.MIN_PEOPLE:
            small_px = sorted(self._heights)[int(self.SMALL * len(self._heights))]
            self._step = min(int(np.searchsorted(self._scales, self._person_px / small_px)), len(self._scales) - 1)
