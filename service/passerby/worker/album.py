"""Keep a track's best crops, for people to look at and for other models to embed."""

from dataclasses import dataclass
from functools import cached_property

from passerby.inference.appearance import resize
from passerby.records import Pixels
from passerby.video.photo import to_jpeg

MAX_CROPS = 4
MAX_HEIGHT_PX = 256  # what the encoders take
APART_S = 0.5  # crops closer in time than this show the same thing


@dataclass(frozen=True, eq=False)
class _Crop:
    worth: float
    time_s: float
    pixels: Pixels

    @cached_property
    def jpeg(self) -> bytes:
        return to_jpeg(self.pixels)


class Album:
    """It holds clean crops, or else the one best that is not."""

    def __init__(self) -> None:
        self._crops: list[_Crop] = []
        self._clean = False

    def offer(self, time_s: float, pixels: Pixels, score: float, clean: bool) -> None:
        if clean and not self._clean:
            self._crops, self._clean = [], True
        height, width = pixels.shape[:2]
        worth = score * min(height, MAX_HEIGHT_PX)
        rivals = [crop for crop in self._crops if not clean or time_s - crop.time_s < APART_S]
        rivals = rivals or self._crops[MAX_CROPS - 1 :]
        if clean != self._clean or any(rival.worth >= worth for rival in rivals):
            return
        shrink = max(height / MAX_HEIGHT_PX, 1)
        kept = _Crop(worth, time_s, resize(pixels, (round(height / shrink), max(round(width / shrink), 1))))
        self._crops = sorted([*(c for c in self._crops if c not in rivals), kept], key=lambda crop: -crop.worth)

    def in_order(self) -> list[Pixels]:
        return [crop.pixels for crop in sorted(self._crops, key=lambda crop: crop.time_s)]

    def jpegs(self) -> tuple[bytes, ...]:
        return tuple(crop.jpeg for crop in self._crops)
