"""The bus within one machine."""

import time
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from passerby.bus.backlog import Backlog
from passerby.bus.interface import VIEW_LIFE_S, WATCH_S, Delivery, Health, Plan
from passerby.records import CameraStatus, Tracklet, View

BATCH = 250


class LocalBus:
    def __init__(self) -> None:
        self._plan, self._backlog, self._refused = Plan(), Backlog(), 0
        self._statuses: dict[str, CameraStatus] = {}
        self._views: dict[str, tuple[float, View]] = {}
        self._asked_s: dict[str, float] = {}

    def heartbeat(self, statuses: Mapping[str, CameraStatus]) -> Plan:
        now_s, planned = time.monotonic(), {camera.id for camera in self._plan.cameras}
        self._statuses = {id: status for id, status in {**self._statuses, **statuses}.items() if id in planned}
        for camera, (shown_s, _) in list(self._views.items()):
            if now_s - shown_s > VIEW_LIFE_S:
                self._views.pop(camera, None)
        return replace(self._plan, watched=[id for id in planned if now_s - self._asked_s.get(id, -1e9) < WATCH_S])

    def publish(self, tracklets: Sequence[Tracklet]) -> None:
        self._backlog.put(tracklets)

    def show(self, camera: str, view: View) -> None:
        self._views[camera] = time.monotonic(), view

    def announce(self, plan: Plan) -> None:
        self._plan = plan

    def receive(self, wait_s: float) -> Delivery:
        return Delivery({tracklet.id: tracklet for tracklet in self._backlog.peek(BATCH, wait_s)})

    def acknowledge(self, delivery: Delivery) -> None:
        self._backlog.done(delivery.tracklets.values())

    def refuse(self, tracklet: Tracklet, reason: str) -> None:
        self._refused += 1

    def statuses(self) -> Mapping[str, CameraStatus]:
        lost = self._backlog.lost()
        return {id: replace(status, lost=lost[id]) for id, status in self._statuses.items()}

    def view(self, camera: str) -> View | None:
        self._asked_s[camera] = time.monotonic()
        return self._views.get(camera, (0, None))[1]

    def erase(self, tracklet_ids: Collection[str]) -> None:
        self._backlog.erase(tracklet_ids)
        self._views = {}

    def health(self) -> Health:
        return Health(len(self._backlog), self._refused)
