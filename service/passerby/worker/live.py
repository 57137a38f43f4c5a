"""Run the cameras that the bus hands to this process, each in threads of its own."""

import logging
import threading
import time
from collections import deque
from collections.abc import Iterator

from passerby.bus.interface import Plan, WorkerSide
from passerby.config import Camera
from passerby.inference.networks import Networks
from passerby.records import CameraState, CameraStatus, View
from passerby.video.frame import Frame
from passerby.video.live import LiveSource
from passerby.video.photo import to_jpeg
from passerby.worker.follower import Update
from passerby.worker.pipeline import Pipeline

HEARTBEAT_S = 0.25
VIEW_SIDE_PX, VIEW_QUALITY = 960, 75
RESTART_S = 2.0

log = logging.getLogger(__name__)


def _work_of(camera: Camera, plan: Plan) -> tuple[object, ...]:
    """All that a running camera depends on: renaming it does not interrupt it."""
    return camera.address, camera.region, camera.rotation, plan.gait, plan.detections_per_s


class CameraTask(threading.Thread):
    def __init__(self, camera: Camera, plan: Plan, networks: Networks, bus: WorkerSide) -> None:
        super().__init__(name=f"camera {camera.id}", daemon=True)
        self.work, self.watched = _work_of(camera, plan), False
        self._camera, self._bus, self._source = camera, bus, LiveSource(camera)
        self._pipeline = Pipeline(camera.id, networks, plan.gait, plan.detections_per_s, camera.region)
        self._arrivals_s: deque[float] = deque(maxlen=50)
        self._lag_s, self._stopped = 0.0, threading.Event()

    def stop(self) -> None:
        self._stopped.set()
        self._source.stop()

    def status(self) -> CameraStatus:
        source, arrivals_s = self._source, list(self._arrivals_s)
        live = source.state is CameraState.LIVE and len(arrivals_s) > 1
        height, width = source.size_hw or (None, None)
        return CameraStatus(
            source.state,
            rate_hz=round((len(arrivals_s) - 1) / (arrivals_s[-1] - arrivals_s[0]), 1) if live else 0.0,
            lag_s=round(self._lag_s, 3) if live else 0.0,
            shed=self._pipeline.load.shed,
            reconnects=source.reconnects,
            last_error=source.last_error,
            width=width,
            height=height,
            clock=source.clock.source,
            moved_s=self._pipeline.scout.moved_s,
        )

    def run(self) -> None:
        while not self._stopped.is_set():
            try:
                for update in self._pipeline.live(self._frames()):
                    self._take(update)
            except Exception:
                log.exception("camera %s failed, and starts again", self._camera.id)
                self._stopped.wait(RESTART_S)

    def _frames(self) -> Iterator[Frame | None]:
        for frame in self._source.frames():
            if frame:
                self._arrivals_s.append(frame.time_s)
            else:
                self._arrivals_s.clear()
            yield frame

    def _take(self, update: Update) -> None:
        if update.tracklets:
            self._bus.publish(update.tracklets)
        if not (frame := update.frame):
            return
        self._lag_s = max(time.time() - frame.time_s, 0)
        if self.watched:
            (height, width), scale = frame.size_hw, min(VIEW_SIDE_PX / max(frame.size_hw), 1)
            small = (
                frame.pixels if scale == 1 else frame.scaled((round(height * scale) or 1, round(width * scale) or 1))
            )
            boxes = {id: box.round(1).tolist() for id, box in update.in_view.items()}
            self._bus.show(self._camera.id, View(frame.time_s, width, height, to_jpeg(small, VIEW_QUALITY), boxes))


def run_worker(networks: Networks, bus: WorkerSide, stopped: threading.Event) -> None:
    tasks: dict[str, CameraTask] = {}
    try:
        while not stopped.is_set():
            plan = bus.heartbeat({id: task.status() for id, task in tasks.items()})
            wanted = {camera.id: camera for camera in plan.cameras}
            for id, task in list(tasks.items()):
                task.watched = id in plan.watched
                if id not in wanted or task.work != _work_of(wanted[id], plan):
                    task.stop()
                if not task.is_alive():
                    del tasks[id]
            for id in wanted.keys() - tasks.keys():
                tasks[id] = CameraTask(wanted[id], plan, networks, bus)
                tasks[id].start()
            stopped.wait(HEARTBEAT_S)
    finally:
        for task in tasks.values():
            task.stop()
        deadline_s = time.monotonic() + RESTART_S
        for task in tasks.values():
            task.join(max(deadline_s - time.monotonic(), 0))
