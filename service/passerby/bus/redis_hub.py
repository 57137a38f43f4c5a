"""The hub's end of Redis Streams. It takes each entry at least once, and the store makes that exactly once."""

import json
import logging
import secrets
import time
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

import msgpack
import redis
from pydantic import SecretStr

from passerby import codec
from passerby.bus import redis_keys as keys
from passerby.bus.interface import WATCH_S, Delivery, Health, Plan
from passerby.errors import PasserbyError
from passerby.records import CameraState, CameraStatus, Tracklet, View

BATCH = 250
RECLAIM_EVERY_S = 5.0
MAX_DELIVERIES = 20  # an entry that has been in hand at so many crashes is taken for their cause
MAX_DEAD_LETTERS, DEAD_LETTER_LIFE_S = 100, 3600
ERASED_LIFE_S = 7 * 86400

log = logging.getLogger(__name__)


class RedisHubBus:
    def __init__(self, url: SecretStr) -> None:
        self._redis = keys.Connection(url)
        self._consumer = secrets.token_hex(4)
        self._reclaim_from, self._reclaim_s = b"0-0", 0.0
        self._cameras: list[str] = []

    def announce(self, plan: Plan) -> None:
        self._cameras = [camera.id for camera in plan.cameras]
        written = json.dumps({**vars(plan), "cameras": [camera.revealed() for camera in plan.cameras]})
        with self._redis() as client:
            if client.get(keys.PLAN) != written.encode():
                client.set(keys.PLAN, written)

    def receive(self, wait_s: float) -> Delivery:
        with self._redis() as client:
            try:
                entries = self._reclaimed(client) or self._new(client, wait_s)
            except redis.ResponseError as error:
                if "NOGROUP" not in str(error):
                    raise
                client.xgroup_create(keys.TRACKLETS, keys.GROUP, "0", mkstream=True)
                return Delivery()
        tracklets = {}
        for receipt, fields in entries:
            try:
                if fields.get(b"deliveries", 0) == MAX_DELIVERIES:
                    raise PasserbyError(f"delivered {MAX_DELIVERIES} times and never acknowledged")
                tracklets[receipt.decode()] = codec.unpack(fields.get(b"tracklet", b""))
            except PasserbyError as error:
                self._bury(fields.get(b"tracklet", b""), str(error))
        return Delivery(tracklets, [receipt.decode() for receipt, _ in entries])

    def _new(self, client: Any, wait_s: float) -> Any:
        streams = client.xreadgroup(
            keys.GROUP, self._consumer, {keys.TRACKLETS: ">"}, BATCH, int(1000 * wait_s) or None
        )
        return streams[0][1] if streams else []

    def _reclaimed(self, client: Any) -> Any:
        """There is one hub, and it holds nothing unacknowledged when it asks: so whatever is pending was abandoned."""
        if self._reclaim_from == b"0-0" and time.monotonic() < self._reclaim_s:
            return []
        claimed = client.xautoclaim(keys.TRACKLETS, keys.GROUP, self._consumer, 0, self._reclaim_from, BATCH)
        self._reclaim_from, entries, self._reclaim_s = claimed[0], claimed[1], time.monotonic() + RECLAIM_EVERY_S
        if claimed[2:] and claimed[2]:
            log.error("%d reports were deleted from Redis before they were taken", len(claimed[2]))
        if entries:
            pending = client.xpending_range(keys.TRACKLETS, keys.GROUP, entries[0][0], entries[-1][0], BATCH)
            counts = {entry["message_id"]: min(entry["times_delivered"], MAX_DELIVERIES) for entry in pending}
            return [(receipt, {**fields, b"deliveries": counts.get(receipt, 0)}) for receipt, fields in entries]
        for consumer in client.xinfo_consumers(keys.TRACKLETS, keys.GROUP):
            if not consumer["pending"] and consumer["name"].decode() != self._consumer:
                client.xgroup_delconsumer(keys.TRACKLETS, keys.GROUP, consumer["name"])
        return []

    def acknowledge(self, delivery: Delivery) -> None:
        if delivery.receipts:
            with self._redis() as client:
                batch = client.pipeline()
                batch.xack(keys.TRACKLETS, keys.GROUP, *delivery.receipts)
                batch.xdel(keys.TRACKLETS, *delivery.receipts)
                batch.execute()

    def refuse(self, tracklet: Tracklet, reason: str) -> None:
        self._bury(codec.pack(tracklet), reason)

    def _bury(self, payload: bytes, reason: str) -> None:
        log.warning("a report went to %s: %s", keys.DEAD, reason)
        with self._redis() as client:
            client.xadd(keys.DEAD, {"reason": reason, "tracklet": payload}, maxlen=MAX_DEAD_LETTERS, approximate=False)
            client.expire(keys.DEAD, DEAD_LETTER_LIFE_S, nx=True)

    def statuses(self) -> Mapping[str, CameraStatus]:
        now_s, skew_s = self._redis.clock()
        with self._redis() as client:
            written, renewed = client.pipeline().hgetall(keys.STATUSES).hgetall(keys.RENEWED).execute()
        found = {}
        for camera in self._cameras:
            if camera.encode() in written and now_s - float(renewed.get(camera.encode(), 0)) < 2 * keys.LEASE_S:
                status = keys.statuses.validate_json(written[camera.encode()])
                found[camera] = replace(status, skew_s=status.skew_s - skew_s)
            else:
                state = CameraState.DOWN if camera.encode() in written else CameraState.CONNECTING
                found[camera] = CameraStatus(state, last_error="no worker has this camera")
        return found

    def view(self, camera: str) -> View | None:
        with self._redis() as client:
            client.set(keys.WATCH + camera, 1, px=int(1000 * WATCH_S))
            packed = client.get(keys.VIEW + camera)
        return View(**msgpack.unpackb(packed)) if packed else None

    def erase(self, tracklet_ids: Collection[str]) -> None:
        """A dead letter cannot be told by its person, so all go. So does the history in Redis's own files."""
        with self._redis() as client:
            if tracklet_ids:
                client.sadd(keys.ERASED, *tracklet_ids)
                client.expire(keys.ERASED, ERASED_LIFE_S)
            client.delete(keys.DEAD, *(keys.VIEW + camera for camera in self._cameras))
            with suppress(redis.ResponseError):  # a hosted Redis may not allow these
                persistence = client.info("persistence")
                if persistence["aof_rewrite_in_progress"] or persistence["rdb_bgsave_in_progress"]:
                    raise redis.BusyLoadingError
                if persistence["aof_enabled"]:
                    client.bgrewriteaof()
                if client.config_get("save")["save"]:
                    client.bgsave()

    def health(self) -> Health:
        now_s = self._redis.clock()[0]
        with self._redis() as client:
            waiting, dead, written = (
                client.pipeline().xlen(keys.TRACKLETS).xlen(keys.DEAD).hgetall(keys.WORKERS).execute()
            )
        workers = {name.decode(): json.loads(worker) for name, worker in written.items()}
        gone = {name for name, w in workers.items() if w["state"] == "working" and now_s - w["heard"] > keys.LEASE_S}
        return Health(waiting, dead, {name: "silent" if name in gone else w["state"] for name, w in workers.items()})
