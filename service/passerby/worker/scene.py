"""Watch a camera's background on thumbnails: whether anything moves, and whether the camera itself has changed."""

import cv2
import numpy as np

from passerby.records import Floats, Pixels
from passerby.video.frame import Frame

THUMBNAIL_PX = 96 * 72  # the smallest person that is found covers a dozen of these
CHANGE = 12  # grey levels; noise stays far below it once averaged into a thumbnail
MIN_CHANGED_PX = 3
CHECK_EVERY_S = 2.0
GREY = 3.0  # mean spread between a pixel's colours; only a monochrome picture has so little
MOVED_LIKENESS = 0.35  # correlation of edges with the background's; a crowd leaves it over 0.5
MOVED_AFTER_S = 10.0
BACKGROUND_GAIN = 0.05
MIN_CONTRAST = 2.0  # a dark or blinded picture says nothing about where the camera points


class Scene:
    def __init__(self, size_hw: tuple[int, int]) -> None:
        scale = min((THUMBNAIL_PX / (size_hw[0] * size_hw[1])) ** 0.5, 1)
        self._size_hw = max(round(size_hw[0] * scale), 1), max(round(size_hw[1] * scale), 1)
        self.infrared = False
        self.moved_s = 0.0
        self._searched: Pixels | None = None
        self._background: Floats | None = None
        self._checked_s = self._familiar_s = -np.inf

    def change(self, frame: Frame) -> Floats | None:
        """The box, in fractions of the picture, around all that differs from the last frame that had a change."""
        thumbnail, (height, width) = frame.grey(self._size_hw), self._size_hw
        differs = np.ones_like(thumbnail) if self._searched is None else cv2.absdiff(thumbnail, self._searched) > CHANGE
        if np.count_nonzero(differs) < min(MIN_CHANGED_PX, differs.size):
            return None
        left, top, wide, high = cv2.boundingRect(differs.view(np.uint8))
        self._searched = thumbnail
        if frame.time_s - self._checked_s >= CHECK_EVERY_S:
            self._checked_s = frame.time_s
            self.infrared = bool(np.ptp(frame.scaled(self._size_hw), axis=2).mean() < GREY)
            self._check_position(frame.time_s, thumbnail)
        return np.array([left, top, left + wide, top + high]) / (width, height, width, height)

    def _check_position(self, time_s: float, thumbnail: Pixels) -> None:
        across, down = (cv2.Sobel(thumbnail, cv2.CV_32F, *axis) for axis in ((1, 0), (0, 1)))
        edges = np.hypot(across, down, dtype=np.float32).ravel()
        if edges.std() < MIN_CONTRAST:
            return
        if self._background is None:
            self._background, self._familiar_s = edges, np.inf
        elif np.corrcoef(edges, self._background)[0, 1] >= MOVED_LIKENESS:
            self._background += BACKGROUND_GAIN * (edges - self._background)
            self._familiar_s = np.inf
        else:
            self._familiar_s = min(self._familiar_s, time_s)
            if time_s - self._familiar_s >= MOVED_AFTER_S:
                self.moved_s, self._background = self._familiar_s, None
