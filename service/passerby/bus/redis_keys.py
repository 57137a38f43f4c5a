"""What Passerby keeps in Redis, and how it connects."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Literal

import redis
from pydantic import BaseModel, SecretStr, TypeAdapter
from redis.backoff import NoBackoff
from redis.retry import Retry

from passerby.bus.interface import BusError
from passerby.config import Camera, redact
from passerby.errors import PasserbyError
from passerby.records import CameraStatus

PLAN = "passerby:plan"  # a WrittenPlan, with the cameras' credentials
WORKERS = "passerby:workers"  # hash of name to JSON: capacity, state, when it joined and when it was last heard
LEASES = "passerby:leases"  # hash of camera to its worker
RENEWED = "passerby:renewed"  # hash of camera to when its lease was last renewed
PULSE = "passerby:pulse"  # hash: when any worker was last heard, and until when no camera changes hands
STATUSES = "passerby:statuses"  # hash of camera to JSON
LOST = "passerby:lost"  # hash of "CAMERA WORKER" to a count, so that loss outlives the worker and its lease
TRACKLETS = "passerby:tracklets"  # stream; an entry is deleted when it is acknowledged, and never before
DEAD = "passerby:dead"  # stream of entries that cannot be taken, with the reason
ERASED = "passerby:erased"  # set of tracklet ids that may not be published
UNSCRUBBED = "passerby:unscrubbed"  # while Redis's files may hold someone erased: the stream's last entry at that time
VIEW, WATCH = "passerby:view:", "passerby:watch:"  # and a camera; both expire in seconds
GROUP = "hub"

LEASE_S = 4.0
SOCKET_TIMEOUT_S = 2.0  # longer than any blocking read
MAX_ENTRIES = 20_000  # about 500 MB; past this, reports wait in the workers

statuses = TypeAdapter(CameraStatus)


class WrittenPlan(BaseModel):
    version: Literal[1]
    cameras: list[Camera]
    encoders: str
    models: dict[str, str]  # each role's, for workers that are given no choice of their own
    gait: bool
    detections_per_s: float


class RefusedError(BusError):
    """The password or the certificate is wrong, which waiting will not mend."""


class Connection:
    def __init__(self, url: SecretStr) -> None:
        self.shown = redact(url.get_secret_value())
        self.failed_s = -float("inf")  # on the monotonic clock
        try:
            self._client = redis.Redis.from_url(
                url.get_secret_value(),
                socket_timeout=SOCKET_TIMEOUT_S,
                socket_connect_timeout=SOCKET_TIMEOUT_S,
                retry=Retry(NoBackoff(), 0),
                protocol=2,
            )
            pool = self._client.connection_pool
            pool.connection_class(**pool.connection_kwargs)  # unknown options fail here, and not at first use
        except ValueError, TypeError, redis.RedisError:
            raise PasserbyError(
                "setting redis: not an address such as redis://:PASSWORD@HOST:6379; percent-encode the password"
            ) from None

    @contextmanager
    def __call__(self) -> Iterator[Any]:
        """The client, untyped since redis-py's annotations are shared with its async twin."""
        try:
            yield self._client
        except redis.RedisError as error:
            self.failed_s = time.monotonic()
            raise self._explain(error) from None

    def _explain(self, error: redis.RedisError) -> BusError:
        if isinstance(error, redis.AuthenticationError):
            return RefusedError(f"Redis at {self.shown} refused the password")
        if "CERTIFICATE_VERIFY_FAILED" in str(error):
            return RefusedError(
                f"Redis at {self.shown} has a certificate that is not trusted for that name: "
                "add ?ssl_ca_certs=FILE to the address"
            )
        if isinstance(error, redis.ResponseError):
            # A pipeline's error quotes the command, which may hold pictures or the cameras' passwords.
            cause = str(error).rpartition("caused error: ")[2].partition(", with args")[0]
            return BusError(f"Redis at {self.shown} refused a command: {cause[:200]}")
        return BusError(f"Redis at {self.shown} cannot be reached")

    def clock(self) -> tuple[float, float]:
        """Redis's time, and how far this host's clock is ahead of it, as nearly as the round trip can tell."""
        with self() as client:
            before_s, (seconds, microseconds), after_s = time.time(), client.time(), time.time()
        now_s = seconds + microseconds / 1e6
        return now_s, min(max(before_s - now_s, 0), after_s - now_s)

    def close(self) -> None:
        self._client.close()
