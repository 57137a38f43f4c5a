"""Gather one track's skeletons while it walks in the clear. Pose is the dearest step, so it waits for proof."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from passerby.inference.gait import MIN_RATE_HZ, MIN_WALK_S
from passerby.inference.networks import Networks
from passerby.inference.pose import PoseCrop
from passerby.records import Floats, Gait, NoGait, Walk
from passerby.tracking import boxes as geometry
from passerby.video.frame import Frame
from passerby.worker.steps import SLACK_S, Step

PROOF_S = 1.4 * MIN_WALK_S  # slow walkers need more than the usual stride's time
ENOUGH_S = 2.2  # two strides; a third adds little
MIN_PACE = 0.25  # heights a second, a third of the usual pace
DEPTH_PACE = 3.0  # walking at the camera changes a box's height this many times less than walking across shifts it
MAX_GAP_S = 0.45
MAX_TRIES = 2
DETAIL_PX = 160  # a person's height, past which neither pose nor appearance gains


@dataclass(frozen=True, eq=False)
class _Moment:
    time_s: float
    box: Floats
    crop: PoseCrop


class WalkWatch:
    def __init__(self, networks: Networks, known: Callable[[], bool]) -> None:
        """`known` says whether another walk by this person would add nothing."""
        self._networks, self._known = networks, known
        self.walk: Walk | None = None
        self._gait: Gait | NoGait | None = None
        self._obstacles = Counter[NoGait]()
        self._tries = 0
        self._waiting: list[_Moment] = []  # not posed yet
        self._last: _Moment | None = None
        self._posed: list[tuple[float, Floats]] = []  # of the stretch under way

    @property
    def gait(self) -> Gait | NoGait:
        return self._gait or (self._obstacles.most_common(1) or [(NoGait.TOO_SHORT, 0)])[0][0]

    def see(self, step: Step, box: Floats, clean: bool, hurried: bool) -> None:
        if not self._posed and (isinstance(self._gait, Gait) or self._tries >= MAX_TRIES):
            return
        if hurried or not clean:
            small = geometry.heights(box) < geometry.MIN_HEIGHT_PX
            self._obstacles[NoGait.SHED if clean else NoGait.TOO_SMALL if small else NoGait.OCCLUDED] += 1
            self.finish()
            return
        if self._last and step.frame.time_s - self._last.time_s > MAX_GAP_S + (len(step.between) > 2):
            self._obstacles[NoGait.OCCLUDED if step.between else NoGait.LOW_FRAME_RATE] += 1
            self.finish()
            return
        self._keep(step, box)
        if self._posed:
            self._pose()
            if self._posed[-1][0] - self._posed[0][0] >= ENOUGH_S - SLACK_S:
                self.finish()
        elif (span_s := self._waiting[-1].time_s - self._waiting[0].time_s) >= PROOF_S - SLACK_S:
            self._try(span_s)

    def finish(self) -> None:
        """End the stretch under way."""
        if self._posed and (self.walk is None or len(self._posed) > len(self.walk.times_s)):
            self._encode()
        self._waiting, self._posed, self._last = [], [], None

    def _keep(self, step: Step, box: Floats) -> None:
        moments = [(step.frame, box)]
        if (last := self._last) and step.between:
            times_s = np.array([frame.time_s for frame in step.between])
            boxes = geometry.interpolate(times_s, np.array([last.time_s, step.frame.time_s]), np.array([last.box, box]))
            moments = [*zip(step.between, boxes, strict=True), *moments]
        self._waiting += [self._moment(frame, at) for frame, at in moments]
        self._last = self._waiting[-1]

    def _moment(self, frame: Frame, box: Floats) -> _Moment:
        pixels, scale = frame.shrunk(DETAIL_PX / float(geometry.heights(box)))
        return _Moment(frame.time_s, box, self._networks.pose.crop(pixels, box, scale))

    def _try(self, span_s: float) -> None:
        first, last = self._waiting[0].box, self._waiting[-1].box
        growth = DEPTH_PACE * (geometry.heights(last) - geometry.heights(first))
        travel = np.linalg.norm([*(geometry.centres(last) - geometry.centres(first)), growth])
        sparse = len(self._waiting) - 1 < MIN_RATE_HZ * (span_s - SLACK_S)
        if sparse or travel < MIN_PACE * span_s * geometry.heights(first + last) / 2:
            self._obstacles[NoGait.LOW_FRAME_RATE if sparse else NoGait.NOT_WALKING] += 1
            self._waiting = [moment for moment in self._waiting if moment.time_s > self._waiting[0].time_s + 0.15]
            return
        if self._known():
            self._gait, self._tries, self._waiting = NoGait.KNOWN, MAX_TRIES, []
            return
        self._tries += 1
        self._pose()
        self._encode()
        if self._gait not in (NoGait.TOO_SHORT, NoGait.NOT_WALKING) and not isinstance(self._gait, Gait):
            self._posed, self._last = [], None

    def _pose(self) -> None:
        skeletons = self._networks.pose([moment.crop for moment in self._waiting])
        self._posed += zip((moment.time_s for moment in self._waiting), skeletons, strict=True)
        self._waiting = []

    def _encode(self) -> None:
        walk = Walk(*map(np.array, zip(*self._posed, strict=True)))
        gait = self._networks.gait.encode(walk)
        if not isinstance(self._gait, Gait) or (isinstance(gait, Gait) and gait.quality >= self._gait.quality):
            self._gait, self.walk = gait, walk if isinstance(gait, Gait) else None
