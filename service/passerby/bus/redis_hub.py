"""The hub's end of Redis Streams. It takes each entry at least once, and the store makes that exactly once."""

import json
import logging
import time
from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Any

import msgpack
import redis
from pydantic import SecretStr

from passerby import codec
from passerby.bus import redis_erasure
from passerby.bus import redis_keys as keys
from passerby.bus.interface import WATCH_S, Delivery, Health, Plan
from passerby.errors import PasserbyError
from passerby.records import CameraState, CameraStatus, Tracklet, View

BATCH = 250
CONSUMER = "server"  # there is one at a time
RECLAIM_EVERY_S = 5.0
SUSPECT_DELIVERIES = 3  # an entry that was in hand at so many crashes is taken alone, so that the blame is its own
MAX_DELIVERIES = 20  # and at so many, it is taken for their cause
MAX_DEAD_LETTERS, DEAD_LETTER_LIFE_S = 100, 3600

_ACKNOWLEDGE = """
redis.call('XACK', KEYS[1], unpack(ARGV))
redis.call('XDEL', KEYS[1], unpack(ARGV, 2))
"""

log = logging.getLogger(__name__)


class RedisHubBus:
    def __init__(self, url: SecretStr, models: Mapping[str, str] | None = None) -> None:
        self._redis, self._models = keys.Connection(url), dict(models or {})
        self._reclaim_s = 0.0
        self._cameras: list[str] = []

    def announce(self, plan: Plan) -> None:
        """The hub repeats this every second, which is also when an erasure's last step is tried again."""
        self._cameras = [camera.id for camera in plan.cameras]
        cameras = [camera.revealed() for camera in plan.cameras]
        written = json.dumps({**vars(plan), "version": 1, "models": self._models, "cameras": cameras})
        with self._redis() as client:
            if client.get(keys.PLAN) != written.encode():
                client.set(keys.PLAN, written)
                if gone := {id.decode() for id in client.hkeys(keys.STATUSES)} - set(self._cameras):
                    client.hdel(keys.STATUSES, *gone)
            redis_erasure.finish(client)

    def receive(self, wait_s: float) -> Delivery:
        with self._redis() as client:
            try:
                entries = self._abandoned(client) or self._new(client, wait_s)
            except redis.ResponseError as error:
                if not str(error).startswith(("NOGROUP", "UNBLOCKED")):  # the second, if it is deleted during the wait
                    raise
                client.xgroup_create(keys.TRACKLETS, keys.GROUP, "0", mkstream=True)
                entries = self._new(client, wait_s)
        tracklets = {}
        for receipt, fields in entries:
            try:
                tracklets[receipt.decode()] = codec.unpack(fields.get(b"tracklet", b""))
            except PasserbyError as error:
                self._bury(fields.get(b"tracklet", b""), str(error))
        return Delivery(tracklets, [receipt.decode() for receipt, _ in entries])

    def _new(self, client: Any, wait_s: float) -> Any:
        block_ms = int(1000 * min(wait_s, keys.SOCKET_TIMEOUT_S / 2)) or None  # 0 would block for ever
        streams = client.xreadgroup(keys.GROUP, CONSUMER, {keys.TRACKLETS: ">"}, BATCH, block_ms)
        return streams[0][1] if streams else []

    def _abandoned(self, client: Any) -> Any:
        """There is one hub, and it holds nothing unacknowledged when it asks: so whatever is pending was abandoned."""
        if time.monotonic() < self._reclaim_s:
            return []
        while pending := client.xpending_range(keys.TRACKLETS, keys.GROUP, "-", "+", BATCH):
            deliveries = max(entry["times_delivered"] for entry in pending)
            taken = pending[:1] if deliveries >= SUSPECT_DELIVERIES else pending
            receipts = [entry["message_id"] for entry in taken]
            entries = client.xclaim(keys.TRACKLETS, keys.GROUP, CONSUMER, 0, receipts)
            if missing := len(receipts) - len(entries):  # Redis 7 drops them from the pending list as it answers
                self._bury(b"", f"{missing} reports were deleted from Redis before they were stored")
            if entries and taken[0]["times_delivered"] >= MAX_DELIVERIES:
                self._bury(entries[0][1].get(b"tracklet", b""), f"delivered {MAX_DELIVERIES} times and never stored")
                self.acknowledge(Delivery(receipts=receipts))
            elif entries:
                return entries
        self._reclaim_s = time.monotonic() + RECLAIM_EVERY_S
        return []

    def acknowledge(self, delivery: Delivery) -> None:
        if delivery.receipts:
            with self._redis() as client:
                # Not MULTI, which a Redis that is out of memory refuses, though this is what frees it.
                client.eval(_ACKNOWLEDGE, 1, keys.TRACKLETS, keys.GROUP, *delivery.receipts)

    def refuse(self, tracklet: Tracklet, reason: str) -> None:
        self._bury(codec.pack(tracklet), reason)

    def _bury(self, payload: bytes, reason: str) -> None:
        log.warning("a report went to %s: %s", keys.DEAD, reason)
        with self._redis() as client:
            letter = {"reason": reason, "tracklet": payload}
            try:
                batch = client.pipeline().xadd(keys.DEAD, letter, maxlen=MAX_DEAD_LETTERS, approximate=False)
                batch.expire(keys.DEAD, DEAD_LETTER_LIFE_S, nx=True).execute()
            except redis.OutOfMemoryError:
                log.warning("Redis is out of memory, so that dead letter is not kept")

    def statuses(self) -> Mapping[str, CameraStatus]:
        now_s, skew_s = self._redis.clock()
        with self._redis() as client:
            batch = client.pipeline(transaction=False)
            written, renewed, losses = batch.hgetall(keys.STATUSES).hgetall(keys.RENEWED).hgetall(keys.LOST).execute()
        lost = Counter[str]()
        for whose, count in losses.items():
            lost[whose.decode().partition(" ")[0]] += int(count)
        just_back = time.monotonic() - self._redis.failed_s < keys.LEASE_S  # the workers have had no time to renew
        found = {}
        for camera in self._cameras:
            if camera.encode() in written and now_s - float(renewed.get(camera.encode(), 0)) < 2 * keys.LEASE_S:
                status = keys.statuses.validate_json(written[camera.encode()])
                found[camera] = replace(status, skew_s=round(status.skew_s - skew_s, 3), lost=lost[camera])
            else:
                state = CameraState.DOWN if camera.encode() in written and not just_back else CameraState.CONNECTING
                found[camera] = CameraStatus(state, lost=lost[camera], last_error="no worker has this camera")
        return found

    def view(self, camera: str) -> View | None:
        with self._redis() as client:
            client.set(keys.WATCH + camera, 1, px=int(1000 * WATCH_S))
            packed = client.get(keys.VIEW + camera)
        return View(**msgpack.unpackb(packed)) if packed else None

    def erase(self, tracklet_ids: Collection[str]) -> None:
        with self._redis() as client:
            redis_erasure.begin(client, tracklet_ids, self._cameras)
            redis_erasure.finish(client)

    def health(self) -> Health:
        now_s = self._redis.clock()[0]
        with self._redis() as client:
            batch = client.pipeline(transaction=False)
            waiting, dead, written = batch.xlen(keys.TRACKLETS).xlen(keys.DEAD).hgetall(keys.WORKERS).execute()
        workers = {name.decode(): json.loads(worker) for name, worker in written.items()}
        gone = {name for name, w in workers.items() if w["state"] == "working" and now_s - w["heard"] > keys.LEASE_S}
        return Health(waiting, dead, {name: "silent" if name in gone else w["state"] for name, w in workers.items()})
