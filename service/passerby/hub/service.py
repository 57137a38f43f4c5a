"""The running server, less its HTTP: the hub, and the threads that feed and tend it."""

import logging
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from passerby.bus.interface import BusError, HubSide
from passerby.bus.local import LocalBus
from passerby.config import Settings
from passerby.errors import PasserbyError
from passerby.events.webhooks import Webhooks
from passerby.gallery.access import Access
from passerby.gallery.database import Database
from passerby.hub import classifier, erasure, heap
from passerby.hub.cameras import Cameras
from passerby.hub.hub import Hub
from passerby.hub.imports import Imports
from passerby.hub.intake import Intake
from passerby.hub.recalibration import ensure_index, recalibrate
from passerby.hub.uploads import Uploads
from passerby.inference.networks import Networks
from passerby.worker.shares import run_shares

CALIBRATION_REST = 10  # times as long as the last calibration took
RETRY_S = 1.0
DRAINED_BATCHES = 100
SMALL_BATCH = 50  # so few reports mean that no more are waiting

log = logging.getLogger(__name__)


class Service:
    def __init__(self, settings: Settings, database: Database, networks: Networks) -> None:
        self.settings, self.database, self.networks = settings, database, networks
        self.faults: dict[str, str] = {}  # by task: why it last failed, until it next succeeds
        self.stopped = threading.Event()
        self.access = Access(database, settings.api_key)
        self.hub = Hub(database, networks.encoders, settings)
        self.bus = _bus(settings, networks)
        self.intake = Intake(self.hub, self.bus)
        self.cameras = Cameras(self.hub, self.bus)
        self.uploads = Uploads(networks, settings, settings.data / "uploads")
        self.imports = Imports(self.hub, networks, self.cameras, settings.data / "imports")
        self.webhooks = Webhooks(database, self.stopped)
        # What the bus has still to drop. A crash or a restore may have come before it did.
        self._unerased: set[str] | None = set(self.hub.ledger.tracklets) or None
        self._threads: list[threading.Thread] = []

    def start(self) -> None:
        tasks: dict[str, tuple[Callable[[], object], float]] = {
            "ingest": (self._take, 0.0),
            "calibration": (self._calibrate, 0.25),
            "index": (self._index, 1.0),
            "cameras": (self.cameras.watch, 1.0),
            "routes": (self.cameras.learn_routes, 300.0),
            "expiry": (self._expire, min(10.0, 360 * self.settings.retention_hours)),
            "erasure": (self._erase_from_bus, 1.0),
            "imports": (partial(self.imports.work, self.stopped), 0.5),
            "heap": (heap.trim, 10.0),
            "webhooks": (self.webhooks.tend, 0.5),
        }
        if isinstance(self.bus, LocalBus):
            tasks["worker"] = (
                partial(run_shares, self.networks, self.bus, self.stopped, self.settings.processes),
                RETRY_S,
            )
        if self.settings.mqtt:
            from passerby.events.mqtt import MqttPublisher

            tasks["mqtt"] = (MqttPublisher(self.database, self.settings.mqtt, self.stopped).publish, 0.2)
        for name, (task, rest_s) in tasks.items():
            self._threads.append(
                threading.Thread(target=self._repeat, args=(name, task, rest_s), name=name, daemon=True)
            )
            self._threads[-1].start()

    def stop(self) -> None:
        self.stopped.set()
        deadline_s = time.monotonic() + 5
        for thread in self._threads:
            thread.join(max(deadline_s - time.monotonic(), 0))
        with suppress(PasserbyError):
            self.intake.take(0)

    def erase(self, person_id: int | None = None, tracklet_id: str | None = None) -> None:
        """Reports that are still on the bus are taken first, so that they go too."""
        with suppress(BusError):
            for _ in range(DRAINED_BATCHES):
                if self.intake.take(0) < SMALL_BATCH:
                    break
        if tracklet_id is not None:
            erasure.erase_tracklet(self.hub, tracklet_id)
        gone = {tracklet_id} if tracklet_id is not None else erasure.erase_person(self.hub, person_id or 0)
        classifier.forget()
        with self.hub.lock:
            self._unerased = gone | (self._unerased or set())
        with suppress(BusError):
            self._erase_from_bus()

    def _erase_from_bus(self) -> None:
        if (ids := self._unerased) is not None:
            self.bus.erase(ids)
            with self.hub.lock:
                self._unerased = None if self._unerased is ids else self._unerased

    def _repeat(self, name: str, task: Callable[[], object], rest_s: float) -> None:
        while not self.stopped.is_set():
            try:
                task()
                if self.faults.pop(name, None):
                    log.info("%s works again", name)
            except Exception as error:
                expected = isinstance(error, PasserbyError | OSError)
                fault = str(error) if expected else "an internal error; see the server's log"
                if self.faults.get(name) != fault:
                    log.error("%s: %s", name, fault, exc_info=not expected)
                self.faults[name] = fault
                self.stopped.wait(RETRY_S)
            self.stopped.wait(rest_s)

    def _take(self) -> None:
        if self.intake.take() < SMALL_BATCH:
            self.stopped.wait(0.2)  # a batch costs little more than one report

    def _calibrate(self) -> None:
        if self.hub.sample.due(time.time()):
            started_s = time.monotonic()
            recalibrate(self.hub)
            self.stopped.wait(CALIBRATION_REST * (time.monotonic() - started_s))

    def _index(self) -> None:
        ensure_index(self.hub)
        while (index := self.hub.calibrated.index) and index.seal() and not self.stopped.wait(0.02):
            pass

    def _expire(self) -> None:
        while erasure.expire(self.hub) and not self.stopped.wait(0.05):
            pass


def _bus(settings: Settings, networks: Networks) -> HubSide:
    if not settings.redis:
        return LocalBus()
    from passerby.bus.redis_hub import RedisHubBus  # one machine never loads the client

    return RedisHubBus(settings.redis, networks.names)
