"""A decoded picture. It is converted only if, and only as large as, something asks."""

import threading
from dataclasses import dataclass
from functools import lru_cache

import av
import cv2
import numpy as np
from av.video.plane import VideoPlane
from av.video.reformatter import VideoReformatter

from passerby.records import Pixels

HALVED_FORMATS = ("yuv420p", "yuvj420p")
MAX_HALVED = 0.5


class _Converters(threading.local):
    """Setting a converter up costs more than using it, and it serves one thread and one output at a time."""

    def __init__(self) -> None:
        self.to = lru_cache(maxsize=8)(lambda width, height: VideoReformatter())


_converters = _Converters()


def _values(plane: VideoPlane) -> Pixels:
    return np.asarray(plane).reshape(-1, plane.line_size)[: plane.height, : plane.width]


@dataclass(eq=False)
class Frame:
    time_s: float
    picture: av.VideoFrame
    quarter_turns: int = 0  # anticlockwise, to make it upright
    _pixels: Pixels | None = None
    _half: Pixels | None = None

    @property
    def size_hw(self) -> tuple[int, int]:
        height, width = self.picture.height, self.picture.width
        return (width, height) if self.quarter_turns % 2 else (height, width)

    @property
    def pixels(self) -> Pixels:
        if self._pixels is None:
            self._pixels = self.scaled(self.size_hw)
        return self._pixels

    def shrunk(self, scale: float) -> tuple[Pixels, float]:
        """Pixels at that scale or larger, and the scale that they have. Half the size costs a third as much."""
        picture = self.picture
        if scale > MAX_HALVED or picture.format.name not in HALVED_FORMATS or picture.width % 4 or picture.height % 4:
            return self.pixels, 1.0
        if self._half is None:
            half = av.VideoFrame(picture.width // 2, picture.height // 2, picture.format.name)
            half.colorspace, half.color_range = picture.colorspace, picture.color_range
            for source, target in zip(picture.planes, half.planes, strict=True):
                cv2.resize(_values(source), (target.width, target.height), _values(target))
            self._half = Frame(self.time_s, half, self.quarter_turns).pixels
        return self._half, 0.5

    def scaled(self, size_hw: tuple[int, int]) -> Pixels:
        height, width = size_hw[::-1] if self.quarter_turns % 2 else size_hw
        converted = _converters.to(width, height).reformat(self.picture, width, height, "rgb24", threads=1)
        return np.ascontiguousarray(np.rot90(converted.to_ndarray(), self.quarter_turns))

    def grey(self, size_hw: tuple[int, int]) -> Pixels:
        """A small [height, width] picture of brightness, made without converting the frame where that can be."""
        if (
            not self.picture.format.name.startswith(("yuv4", "yuvj4", "nv12"))
            or self.picture.format.components[0].bits > 8
        ):
            return np.asarray(cv2.cvtColor(self.scaled(size_hw), cv2.COLOR_RGB2GRAY))
        luma = _values(self.picture.planes[0])
        height, width = size_hw[::-1] if self.quarter_turns % 2 else size_hw
        # Sampling to twice the size and halving that averages 16 pixels for each, however large the frame.
        small = cv2.resize(cv2.resize(luma, (2 * width, 2 * height)), (width, height), interpolation=cv2.INTER_AREA)
        return np.ascontiguousarray(np.rot90(small, self.quarter_turns))
