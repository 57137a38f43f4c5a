"""Move reports from the bus into the gallery. Nothing is acknowledged before it is committed."""

import logging
import threading
from contextlib import suppress

from passerby.bus.interface import BusError, Delivery, HubSide
from passerby.errors import PasserbyError, StorageError
from passerby.hub.hub import Hub
from passerby.hub.ingest import check_models, ingest
from passerby.records import Tracklet

WAIT_S = 0.2

log = logging.getLogger(__name__)


class Intake:
    def __init__(self, hub: Hub, bus: HubSide) -> None:
        self._hub, self._bus = hub, bus
        self._held: Delivery | None = None  # kept while the store cannot take it
        self._unerased: set[str] = set()  # those that came after their erasure, so that the bus has held them again
        self._lock = threading.Lock()
        self.reports = 0

    def take(self, wait_s: float = WAIT_S) -> int:
        """Return how many reports there were."""
        with self._lock:
            delivery = self._held = self._held or self._bus.receive(wait_s)
            reports = list(delivery.tracklets.values())
            if fitting := [report for report in reports if self._fits(report)]:
                self._ingest(fitting)
            self._unerased |= {report.id for report in reports if report.id in self._hub.ledger.tracklets}
            if self._unerased:
                with suppress(BusError):  # a Redis that is out of memory refuses this until it has been drained
                    self._bus.erase(self._unerased)
                    self._unerased = set()
            self._bus.acknowledge(delivery)
            self._held, self.reports = None, self.reports + len(reports)
            return len(reports)

    def _fits(self, report: Tracklet) -> bool:
        try:
            check_models(report, self._hub.encoders)
        except PasserbyError as error:
            self._refuse(report, error)
            return False
        return True

    def _ingest(self, reports: list[Tracklet]) -> None:
        """One bad report must not hold up the rest, so a batch that fails is halved until it stands alone."""
        try:
            ingest(self._hub, reports)
        except StorageError, OSError, MemoryError:
            raise  # no fault of the reports
        except Exception as error:
            if len(reports) == 1:
                self._refuse(reports[0], error)
            else:
                self._ingest(reports[: len(reports) // 2])
                self._ingest(reports[len(reports) // 2 :])

    def _refuse(self, report: Tracklet, error: Exception) -> None:
        unexpected = None if isinstance(error, PasserbyError) else error
        log.warning("a report from camera %r was refused: %s", report.camera, error, exc_info=unexpected)
        self._bus.refuse(report, str(error))
