"""What workers and the hub say to each other, whichever bus carries it."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol

from passerby.config import Camera
from passerby.errors import PasserbyError
from passerby.records import CameraStatus, Tracklet, View

WATCH_S = 5.0  # a camera sends views for this long after someone last asked for one
VIEW_LIFE_S = 3.0


class BusError(PasserbyError):
    """The bus cannot be reached just now."""


@dataclass(frozen=True)
class Plan:
    """What the hub wants run. A worker is given the same, cut down to its own cameras."""

    cameras: Sequence[Camera] = ()
    encoders: str = ""
    gait: bool = True
    detections_per_s: float = 5.0
    watched: Collection[str] = ()


@dataclass(frozen=True)
class Delivery:
    tracklets: Mapping[str, Tracklet] = field(default_factory=dict)  # by receipt
    receipts: Sequence[str] = ()


@dataclass(frozen=True)
class Health:
    waiting: int = 0
    dead_letters: int = 0
    workers: Mapping[str, str] = field(default_factory=dict)  # each one's state: "working", or why it was refused


class WorkerSide(Protocol):
    def heartbeat(self, statuses: Mapping[str, CameraStatus]) -> Plan:
        """Report on the cameras that are running, and learn which should be."""

    def publish(self, tracklets: Sequence[Tracklet]) -> None:
        """Never blocks and never fails: what cannot be sent waits within a bound, and loss is counted."""

    def show(self, camera: str, view: View) -> None: ...


class HubSide(Protocol):
    def announce(self, plan: Plan) -> None: ...

    def receive(self, wait_s: float) -> Delivery: ...

    def acknowledge(self, delivery: Delivery) -> None:
        """Only once it is committed."""

    def refuse(self, tracklet: Tracklet, reason: str) -> None: ...

    def statuses(self) -> Mapping[str, CameraStatus]: ...

    def view(self, camera: str) -> View | None: ...

    def erase(self, tracklet_ids: Collection[str]) -> None: ...

    def health(self) -> Health: ...
