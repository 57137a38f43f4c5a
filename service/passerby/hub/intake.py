"""Move reports from the bus into the gallery. Nothing is acknowledged before it is committed."""

import logging
import threading

from passerby.bus.interface import Delivery, HubSide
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
        self._lock = threading.Lock()
        self.reports = 0

    def take(self, wait_s: float = WAIT_S) -> int:
        """Return how many reports there were."""
        with self._lock:
            delivery = self._held = self._held or self._bus.receive(wait_s)
            if reports := list(delivery.tracklets.values()):
                self._ingest(reports)
            self._bus.acknowledge(delivery)
            self._held, self.reports = None, self.reports + len(reports)
            return len(reports)

    def _ingest(self, reports: list[Tracklet]) -> None:
        """One bad report must not hold up the rest, so a batch that fails is halved until it stands alone."""
        try:
            for report in reports:
                check_models(report, self._hub.encoders)
            ingest(self._hub, reports)
        except StorageError:
            raise
        except Exception as error:
            if len(reports) > 1:
                self._ingest(reports[: len(reports) // 2])
                self._ingest(reports[len(reports) // 2 :])
                return
            log.warning(
                "a report from camera %s was refused: %s",
                reports[0].camera,
                error,
                exc_info=not isinstance(error, PasserbyError),
            )
            self._bus.refuse(reports[0], str(error))
