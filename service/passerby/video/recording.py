"""Read a video file from start to end, losing no frame."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import av
from av.container import InputContainer

from passerby.errors import PasserbyError
from passerby.video.decode import Kind, kind_of, open_video, pictures, quarter_turns
from passerby.video.frame import Frame

ASSUMED_RATE_HZ = 25  # for bare streams that declare none
MISSING_END_S = 1.0  # a file that ends this much sooner than it declares was cut short


class Recording:
    """Opening it proves that it is video. Times run from `start_s`, however the file stamps them."""

    def __init__(self, path: Path, start_s: float = 0.0, rotation: int = 0, name: str | None = None) -> None:
        self.path, self.start_s, self.name = path, start_s, name or str(path)
        self._rotation = rotation
        self.frame_times_s: list[float] = []  # of every frame read so far
        self.size_hw = (0, 0)  # of the last frame read
        self.fault: str | None = None  # set at the end, if part of the file could not be read
        with self._open() as (container, stream):
            self.rate_hz = float(stream.average_rate or stream.guessed_rate or ASSUMED_RATE_HZ)
            self.duration_s = (container.duration or 0) / av.time_base
            if container.format.name == "avi":  # its duration is guessed from the size; the count is the header's
                self.duration_s = max(self.duration_s, stream.frames / self.rate_hz)
            if not any(map(pictures, container.demux(stream))):
                raise PasserbyError("it holds no picture that can be decoded")

    @contextmanager
    def _open(self) -> Iterator[tuple[InputContainer, av.VideoStream]]:
        try:
            if kind_of(str(self.path)) is not Kind.FILE:
                raise PasserbyError("not a video file")
            with open_video(str(self.path)) as opened:
                yield opened
        except PasserbyError as error:
            raise type(error)(f"{self.name}: {error}") from None

    def frames(self) -> Iterator[Frame]:
        times_s = self.frame_times_s = []
        offset_s, turns, read_to_s = 0.0, None, 0.0
        with self._open() as (container, stream):
            for packet in container.demux():  # sound too, since the declared duration covers it
                if packet.pts is not None and packet.time_base:
                    read_to_s = max(read_to_s, float((packet.pts + (packet.duration or 0)) * packet.time_base))
                if packet.stream is not stream:
                    continue
                for picture in pictures(packet):  # type: ignore[arg-type]
                    next_s = times_s[-1] + 1 / self.rate_hz if times_s else self.start_s
                    stamp_s = next_s - offset_s if picture.time is None else picture.time
                    if not times_s or stamp_s + offset_s <= times_s[-1]:  # joined files restart their stamps
                        offset_s = next_s - stamp_s
                    times_s.append(stamp_s + offset_s)
                    turns = quarter_turns(picture, self._rotation) if turns is None else turns
                    if not picture.is_corrupt:
                        frame = Frame(times_s[-1], picture, turns)
                        self.size_hw = frame.size_hw
                        yield frame
        if self.duration_s - max(read_to_s, self.seconds_read) > MISSING_END_S:
            self.fault = f"{self.name}: cut short: it holds {self.seconds_read:.1f} s of {self.duration_s:.1f} s"

    @property
    def seconds_read(self) -> float:
        return self.frame_times_s[-1] - self.start_s + 1 / self.rate_hz if self.frame_times_s else 0.0
