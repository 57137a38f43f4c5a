"""Find the people in one camera's steps, looking no more often and no more closely than it must."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from passerby.inference.appearance import resize
from passerby.inference.detector import STRIDE_PX, Detections, Detector, Zoom
from passerby.records import Floats
from passerby.tracking.boxes import heights
from passerby.video.frame import Frame
from passerby.worker.scene import Scene
from passerby.worker.steps import Step

LARGE = 0.35  # the scale of the detector's input
MARGIN_PX = 12  # in the detector's input, around where it looks

Region = Sequence[tuple[float, float]]


@dataclass(frozen=True)
class Found:
    step: Step
    people: Detections
    infrared: bool


class Scout:
    def __init__(self, detector: Detector, region: Region | None = None) -> None:
        self._detector = detector
        self._region = None if region is None else np.array(region, np.float32)
        self.moved_s = 0.0

    def search(self, steps: Iterable[Step | None]) -> Iterator[Found | None]:
        size_hw, people = None, Detections(np.zeros((0, 4)), np.zeros(0))
        for step in steps:
            if step is None:
                yield None
                continue
            if step.frame.size_hw != size_hw:
                if size_hw:
                    yield None
                size_hw = step.frame.size_hw
                zoom, scene = Zoom(self._detector, size_hw), Scene(size_hw)
            if (change := scene.change(step.frame)) is not None:
                known = people.boxes_xyxy / np.tile(size_hw[::-1], 2)
                people = self._detect(step.frame, zoom, np.vstack([change, known]))
                self.moved_s = max(self.moved_s, scene.moved_s)
            yield Found(step, people, scene.infrared)

    def _detect(self, frame: Frame, zoom: Zoom, places: Floats) -> Detections:
        """`places` are boxes, in fractions of the picture: outside them, nobody was and nothing has changed."""
        scale, (height, width) = zoom.scale(frame.time_s), frame.size_hw
        input_wh = np.array(self._detector.input_size(frame.size_hw, scale)[::-1])
        low, size = np.zeros(2, int), input_wh
        if zoom.may_crop:
            first, last = places[:, :2].min(0) * input_wh - MARGIN_PX, places[:, 2:].max(0) * input_wh + MARGIN_PX
            size = np.minimum(np.ceil((last - first) / STRIDE_PX) * STRIDE_PX, input_wh).astype(int)
            low = np.clip((first + last - size) / 2, 0, input_wh - size).astype(int)
        input_hw = int(input_wh[1]), int(input_wh[0])
        # FFmpeg is slow to shrink a large frame.
        pixels = resize(frame.shrunk(scale)[0], input_hw) if scale < LARGE else frame.scaled(input_hw)
        found = self._detector(pixels[low[1] : low[1] + size[1], low[0] : low[0] + size[0]])
        boxes, scores = (found.boxes_xyxy + np.tile(low, 2)) * np.tile((width, height) / input_wh, 2), found.scores
        if self._region is not None:
            feet = (np.column_stack([(boxes[:, 0] + boxes[:, 2]) / 2, boxes[:, 3]]) / (width, height)).clip(0, 1)
            inside = np.array([cv2.pointPolygonTest(self._region, foot, False) >= 0 for foot in feet.tolist()], bool)
            boxes, scores = boxes[inside], scores[inside]
        zoom.saw(heights(boxes[scores >= 1]))
        return Detections(boxes, scores)
