"""Give each frame of a live source its UTC capture time. All checks on a camera's clock are here."""

MAX_DRIFT_S = 3.0  # stamps that stray this far from arrival have jumped
TRUSTED_SKEW_S = 1.0  # a camera's own clock is used only while it agrees this well with ours
MIN_STEP_S = 0.001


class CaptureClock:
    """Stamps give the spacing of frames; the camera's clock, or else the promptest arrival, gives their origin.

    A `paced` source, such as a file, delivers early. Its times may lie ahead, and its reader waits for them.
    """

    def __init__(self, paced: bool, after_s: float = 0.0) -> None:
        self.source = "arrival"
        self.jump_s = 0.0  # by how much the last frame's stamp jumped, if it did
        self._paced = paced
        self._origin_s: float | None = None
        self._stamp_s: float | None = None
        self._last_s = after_s

    def capture_time(self, stamp_s: float | None, now_s: float, camera_origin_s: float | None = None) -> float:
        """Times rise, unless this host's own clock is set back."""
        self.source, self.jump_s = "arrival", 0.0
        if self._last_s - now_s > 2 * MAX_DRIFT_S:
            self._last_s, self._origin_s = 0.0, None
        step_s = 0.0 if stamp_s is None or self._stamp_s is None else stamp_s - self._stamp_s
        self._stamp_s = stamp_s
        if stamp_s is None:
            time_s = now_s
        elif camera_origin_s is not None and abs(camera_origin_s + stamp_s - now_s) < TRUSTED_SKEW_S:
            self.source, self._origin_s = "camera", camera_origin_s
            time_s = camera_origin_s + stamp_s
        else:
            ahead_s = MAX_DRIFT_S if self._paced else 0
            drift_s = 0.0 if self._origin_s is None else self._origin_s + stamp_s - now_s
            if self._origin_s is None or not -MAX_DRIFT_S < drift_s <= ahead_s:
                self._origin_s = now_s - stamp_s
                # Frames that were only held up on the way, here or in the network, keep their spacing.
                self.jump_s = step_s if abs(drift_s) >= MAX_DRIFT_S and abs(step_s) > MAX_DRIFT_S else 0.0
            time_s = self._origin_s + stamp_s
        self._last_s = max(time_s, self._last_s + MIN_STEP_S)
        return self._last_s
