"""Keep reading one camera, whatever it does."""

import logging
import threading
import time
from collections.abc import Iterator

from passerby.config import Camera
from passerby.errors import PasserbyError
from passerby.records import CameraState
from passerby.video.clock import CaptureClock
from passerby.video.decode import SILENCE_S, Kind, RefusedError, kind_of, open_video, pictures, quarter_turns
from passerby.video.frame import Frame

FIRST_RETRY_S, LAST_RETRY_S = 0.5, 4.0
REFUSED_RETRY_S = 60.0  # cameras lock an account after a few wrong passwords in a row
JUMPED = "its timestamps jumped"

log = logging.getLogger(__name__)


class LiveSource:
    """A file is played at its own speed, again and again, as if it were a camera."""

    def __init__(self, camera: Camera) -> None:
        self.state = CameraState.CONNECTING
        self.last_error: str | None = None
        self.reconnects = 0
        self.size_hw: tuple[int, int] | None = None
        self.clock = CaptureClock(paced=False)
        self._camera = camera
        self._last_s = 0.0
        self._stopped = threading.Event()

    def stop(self) -> None:
        self._stopped.set()

    def frames(self) -> Iterator[Frame | None]:
        """None marks a break: nothing before it continues after it."""
        retry_s = FIRST_RETRY_S
        while not self._stopped.is_set():
            tried_s = time.monotonic()
            try:
                for frame in self._connection():
                    if frame is None:
                        yield None
                        continue
                    if frame.size_hw != self.size_hw and self.size_hw:
                        log.warning("camera %s changed to %dx%d", self._camera.id, *frame.size_hw[::-1])
                        yield None
                    if self.state is not CameraState.LIVE:
                        log.info("camera %s is live", self._camera.id)
                    self.state, self.size_hw, retry_s = CameraState.LIVE, frame.size_hw, FIRST_RETRY_S
                    yield frame
                yield None
            except PasserbyError as error:
                if self.state is CameraState.LIVE:
                    self.reconnects += 1
                    yield None
                if self.state is not CameraState.DOWN or self.last_error != str(error):
                    log.warning("camera %s (%s) is down: %s", self._camera.id, self._camera.shown_source, error)
                self.state, self.last_error = CameraState.DOWN, str(error)
                # Time spent on a silent camera counts as waiting, so that its return is noticed as soon as any other.
                rest_s = max(retry_s - (time.monotonic() - tried_s), FIRST_RETRY_S)
                self._stopped.wait(REFUSED_RETRY_S if isinstance(error, RefusedError) else rest_s)
                retry_s = min(2 * retry_s, LAST_RETRY_S)

    def _connection(self) -> Iterator[Frame | None]:
        kind = kind_of(self._camera.address)
        self.clock = CaptureClock(kind in (Kind.FILE, Kind.HTTP), after_s=self._last_s)
        turns, frames, pictured_s = None, 0, time.monotonic()
        with open_video(self._camera.address) as (container, stream):
            # Motion JPEG over HTTP has no stamps; FFmpeg invents them at 25 a second.
            stamped = kind is Kind.FILE or "jpeg" not in container.format.name
            for packet in container.demux(stream):
                for picture in pictures(packet):
                    if picture.is_corrupt:
                        continue
                    turns = quarter_turns(picture, self._camera.rotation) if turns is None else turns
                    stamp_s = frames / float(stream.guessed_rate or 25) if picture.time is None else picture.time
                    origin_us = container.start_time_realtime
                    origin_s = origin_us / 1e6 if origin_us else None
                    before_s = self._last_s
                    self._last_s = self.clock.capture_time(stamp_s if stamped else None, time.time(), origin_s)
                    if self._last_s < before_s:
                        log.warning("this host's clock was set back by %.0f s", before_s - self._last_s)
                        yield None
                    elif self.clock.jump_s and kind is not Kind.FILE:
                        self._note_jump()
                    if kind in (Kind.FILE, Kind.HTTP):
                        self._stopped.wait(self._last_s - time.time())
                    frames, pictured_s = frames + 1, time.monotonic()
                    yield Frame(self._last_s, picture, turns)
                if self._stopped.is_set():
                    return
                if time.monotonic() - pictured_s > 2 * SILENCE_S:
                    raise PasserbyError("the camera sends data that cannot be decoded")
        if kind is not Kind.FILE or frames < 2:
            raise PasserbyError("the stream ended")

    def _note_jump(self) -> None:
        """Capture times go on unbroken, so nothing ends. Some cameras do it at every frame, so it is logged once."""
        noted = (self.last_error or "").startswith(JUMPED)
        self.last_error = f"{JUMPED} by {self.clock.jump_s:+.0f} s"
        if not noted:
            log.warning("camera %s: %s", self._camera.id, self.last_error)
