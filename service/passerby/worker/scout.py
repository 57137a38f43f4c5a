"""Find the people in one camera's steps, looking no more often and no more closely than it must."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from passerby.inference.detector import Detections, Detector, Zoom
from passerby.tracking.boxes import heights
from passerby.video.frame import Frame
from passerby.worker.scene import Scene
from passerby.worker.steps import Step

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
            if scene.changed(step.frame):
                people = self._detect(step.frame, zoom)
                self.moved_s = max(self.moved_s, scene.moved_s)
            yield Found(step, people, scene.infrared)

    def _detect(self, frame: Frame, zoom: Zoom) -> Detections:
        scale, (height, width) = zoom.scale(frame.time_s), frame.size_hw
        input_hw = self._detector.input_size(frame.size_hw, scale)
        found = self._detector(frame.scaled(input_hw))
        boxes, scores = found.boxes_xyxy * np.tile([width / input_hw[1], height / input_hw[0]], 2), found.scores
        if self._region is not None:
            feet = (np.column_stack([(boxes[:, 0] + boxes[:, 2]) / 2, boxes[:, 3]]) / (width, height)).clip(0, 1)
            inside = np.array([cv2.pointPolygonTest(self._region, foot, False) >= 0 for foot in feet.tolist()], bool)
            boxes, scores = boxes[inside], scores[inside]
        zoom.saw(heights(boxes[scores >= 1]))
        return Detections(boxes, scores)
