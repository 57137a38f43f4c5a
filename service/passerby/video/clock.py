"""Give each frame of a live source its UTC capture time. All checks on a camera's clock are here."""

MAX_DRIFT_S = 3.0  # stamps that stray this far from arrival have jumped
TRUSTED_SKEW_S = 1.0  # a camera's own clock is used only while it agrees this well with ours
MAX_WAIT_S = 30.0  # a paced source may deliver this far ahead: a few HLS segments
MIN_STEP_S = 0.001


class CaptureClock:
    """Stamps give the spacing of frames; the camera's clock, or else the promptest arrival, gives their origin.

    A `paced` source, such as a file, delivers early. Its times may lie ahead, and its reader waits for them.
    """

    def __init__(self, paced: bool, after_s: float = 0.0) -> None:
        self.source = "arrival"
        self._paced = paced
        self._origin_s: float | None = None
        self._last_s = after_s

    def capture_time(self, stamp_s: float | None, now_s: float, camera_origin_s: float | None = None) -> float:
        self.source = "arrival"
        if stamp_s is None:
            time_s = now_s
        elif camera_origin_s is not None and abs(camera_origin_s + stamp_s - now_s) < TRUSTED_SKEW_S:
            self.source, self._origin_s = "camera", camera_origin_s
            time_s = camera_origin_s + stamp_s
        else:
            ahead_s = MAX_WAIT_S if self._paced else 0
            if self._origin_s is None or not -MAX_DRIFT_S < self._origin_s + stamp_s - now_s <= ahead_s:
                self._origin_s = now_s - stamp_s
            time_s = self._origin_s + stamp_s
        self._last_s = max(time_s, self._last_s + MIN_STEP_S)
        return self._last_s
