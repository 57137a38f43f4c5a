"""The steps from frames to tracklets, which live cameras, recordings and uploaded clips all take."""

from collections import deque
from collections.abc import Generator, Iterable
from contextlib import closing
from dataclasses import dataclass

from passerby.inference.networks import Networks
from passerby.video.frame import Frame
from passerby.worker.follower import Follower, Update
from passerby.worker.handover import ahead
from passerby.worker.scout import Region, Scout
from passerby.worker.steps import Step, steps

RECORDED_AHEAD = 3  # steps
LIVE_AHEAD = 3  # steps; with the one in hand, under a second at the default rate
HURRIED_STEPS = 10  # after shedding a step, a camera gathers no gait for this many


@dataclass(eq=False)
class Load:
    """How a live camera is keeping up."""

    shed: int = 0
    hurried_steps: int = 0

    def drop_oldest(self, waiting: deque[Step | None]) -> None:
        oldest = next((step for step in waiting if step), None)
        waiting.remove(oldest)
        self.shed += bool(oldest)
        self.hurried_steps = HURRIED_STEPS

    def hurried(self) -> bool:
        self.hurried_steps = max(self.hurried_steps - 1, 0)
        return self.hurried_steps > 0


class Pipeline:
    def __init__(
        self, camera: str, networks: Networks, gait: bool, rate_hz: float, region: Region | None = None
    ) -> None:
        self.scout, self.load = Scout(networks.detector, region), Load()
        self._follower = Follower(camera, networks, gait, self.load.hurried)
        self._rate_hz = rate_hz

    def recorded(self, frames: Iterable[Frame]) -> Generator[Update]:
        """Lose nothing."""
        with closing(ahead(self.scout.search(steps(frames, self._rate_hz)), RECORDED_AHEAD)) as findings:
            yield from self._follower.follow(findings)

    def live(self, frames: Iterable[Frame | None]) -> Generator[Update]:
        """Never keep the decoder waiting: shed steps, and count them."""
        with closing(ahead(steps(frames, self._rate_hz), LIVE_AHEAD, self.load.drop_oldest)) as waiting:
            yield from self._follower.follow(self.scout.search(waiting))
