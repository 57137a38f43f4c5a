"""What Passerby keeps in Redis, and how it connects."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import redis
from pydantic import SecretStr, TypeAdapter
from redis.backoff import NoBackoff
from redis.retry import Retry

from passerby.bus.interface import BusError, Plan
from passerby.config import redact
from passerby.errors import PasserbyError
from passerby.records import CameraStatus

PLAN = "passerby:plan"  # JSON, with the cameras' credentials
WORKERS = "passerby:workers"  # hash of name to JSON: capacity, state, and when it was last heard
LEASES = "passerby:leases"  # hash of camera to its worker
RENEWED = "passerby:renewed"  # hash of camera to when its lease was last renewed
STATUSES = "passerby:statuses"  # hash of camera to JSON
TRACKLETS = "passerby:tracklets"  # stream; an entry is deleted when it is acknowledged, and never before
DEAD = "passerby:dead"  # stream of entries that cannot be taken, with the reason
ERASED = "passerby:erased"  # set of tracklet ids that may not be published
VIEW, WATCH = "passerby:view:", "passerby:watch:"  # and a camera; both expire in seconds
GROUP = "hub"

LEASE_S = 4.0
SOCKET_TIMEOUT_S = 2.0  # longer than any blocking read
MAX_ENTRIES = 20_000  # about 500 MB; past this, reports wait in the workers

plans, statuses = TypeAdapter(Plan), TypeAdapter(CameraStatus)


class Connection:
    def __init__(self, url: SecretStr) -> None:
        self.shown = redact(url.get_secret_value())
        try:
            self._client = redis.Redis.from_url(
                url.get_secret_value(),
                socket_timeout=SOCKET_TIMEOUT_S,
                socket_connect_timeout=SOCKET_TIMEOUT_S,
                retry=Retry(NoBackoff(), 0),
                protocol=2,
            )
        except ValueError:
            raise PasserbyError("setting redis: not a redis:// or rediss:// address") from None

    @contextmanager
    def __call__(self) -> Iterator[Any]:
        """The client, untyped since redis-py's annotations are shared with its async twin."""
        try:
            yield self._client
        except redis.AuthenticationError:
            raise BusError(f"Redis at {self.shown} refused the password") from None
        except (redis.ConnectionError, redis.TimeoutError):
            raise BusError(f"Redis at {self.shown} cannot be reached") from None
        except redis.RedisError as error:
            raise BusError(f"Redis at {self.shown} refused a command: {error}") from None

    def clock(self) -> tuple[float, float]:
        """Redis's time, and how far this host's clock is ahead of it."""
        with self() as client:
            before_s, (seconds, microseconds), after_s = time.time(), client.time(), time.time()
        now_s = seconds + microseconds / 1e6
        return now_s, (before_s + after_s) / 2 - now_s
