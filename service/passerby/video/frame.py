"""A decoded picture. It is converted only if, and only as large as, something asks."""

import threading
from dataclasses import dataclass
from functools import lru_cache

import av
import numpy as np
from av.video.reformatter import VideoReformatter

from passerby.records import Pixels


class _Converters(threading.local):
    """Setting a converter up costs more than using it, and it serves one thread and one output at a time."""

    def __init__(self) -> None:
        self.to = lru_cache(maxsize=8)(lambda width, height: VideoReformatter())


_converters = _Converters()


@dataclass(eq=False)
class Frame:
    time_s: float
    picture: av.VideoFrame
    quarter_turns: int = 0  # anticlockwise, to make it upright
    _pixels: Pixels | None = None

    @property
    def size_hw(self) -> tuple[int, int]:
        height, width = self.picture.height, self.picture.width
        return (width, height) if self.quarter_turns % 2 else (height, width)

    @property
    def pixels(self) -> Pixels:
        if self._pixels is None:
            self._pixels = self.scaled(self.size_hw)
        return self._pixels

    def scaled(self, size_hw: tuple[int, int]) -> Pixels:
        height, width = size_hw[::-1] if self.quarter_turns % 2 else size_hw
        converted = _converters.to(width, height).reformat(self.picture, width, height, "rgb24", threads=1)
        return np.ascontiguousarray(np.rot90(converted.to_ndarray(), self.quarter_turns))
