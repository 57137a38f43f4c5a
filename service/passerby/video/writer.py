"""Write pictures as an H.264 video file."""

from fractions import Fraction
from pathlib import Path
from types import TracebackType
from typing import Self

import av

from passerby.records import Pixels

TICKS_PER_S = 90_000


class VideoWriter:
    def __init__(self, path: Path, rate_hz: float) -> None:
        self._container = av.open(f"file:{path}", "w", format="mp4")
        options = {"preset": "veryfast", "crf": "20", "bf": "0", "g": str(round(2 * rate_hz))}
        self._stream = self._container.add_stream("h264", Fraction(rate_hz).limit_denominator(1001), options)
        self._stream.codec_context.time_base = Fraction(1, TICKS_PER_S)
        self._started = False

    def write(self, pixels: Pixels, time_s: float) -> None:
        if not self._started:  # H.264 wants even sides
            codec = self._stream.codec_context
            codec.height, codec.width = (side + side % 2 for side in pixels.shape[:2])
            self._started = True
        picture = av.VideoFrame.from_ndarray(pixels, format="rgb24")
        picture.pts, picture.time_base = round(time_s * TICKS_PER_S), Fraction(1, TICKS_PER_S)
        self._container.mux(self._stream.encode(picture))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, trace: TracebackType | None) -> None:
        with self._container:
            self._container.mux(self._stream.encode())
