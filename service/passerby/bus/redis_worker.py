"""A worker's end of Redis Streams: leases on its share of the cameras, and reports fenced by those leases."""

import json
import logging
import os
import secrets
import socket
import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, replace
from typing import Any

import msgpack
from pydantic import SecretStr, ValidationError

from passerby import codec
from passerby.bus import redis_keys as keys
from passerby.bus import redis_leases as scripts
from passerby.bus.backlog import Backlog
from passerby.bus.interface import VIEW_LIFE_S, BusError, Plan
from passerby.errors import ConflictError
from passerby.records import CameraStatus, Tracklet, View

SENT_TOGETHER = 50
RETRY_S = 0.25
WORKING = "working"

log = logging.getLogger(__name__)


def _read_plan(written: bytes) -> keys.WrittenPlan:
    try:
        return keys.WrittenPlan.model_validate_json(written)
    except ValidationError:  # its message would quote the cameras' passwords
        raise ConflictError("the server is of another version than this worker: run the same on both") from None


def servers_models(url: SecretStr) -> dict[str, str] | None:
    """The name of the server's model for each role, or None until a server has announced itself."""
    connection = keys.Connection(url)
    with connection() as client, client:
        written = client.get(keys.PLAN)
    return _read_plan(written).models if written else None


class RedisWorkerBus:
    def __init__(self, url: SecretStr, encoders: str, capacity: float, backlog: Backlog | None = None) -> None:
        self.name = f"{socket.gethostname()}-{os.getpid()}-{secrets.token_hex(2)}"
        self.backlog = Backlog() if backlog is None else backlog
        self._redis, self._encoders, self._capacity = keys.Connection(url), encoders, capacity
        self._plan, self._whole_plan, self._written = Plan(), Plan(), b""
        self._fault: str | None = ""  # None while all is well
        self._leased, self._closed = threading.Event(), threading.Event()
        with self._redis() as client:
            self._lease, self._publish, self._show = map(
                client.register_script, (scripts.LEASE, scripts.PUBLISH, scripts.SHOW)
            )
        self._sender = threading.Thread(target=self._send, name="sender", daemon=True)
        self._sender.start()

    def heartbeat(self, statuses: Mapping[str, CameraStatus]) -> Plan:
        """While Redis is away, the cameras keep running as they were."""
        try:
            self._plan = self._renew(statuses)
        except BusError as error:
            if self._fault != str(error):
                log.warning("%s; reports wait here until it is back", error)
            self._fault = str(error)
            self._leased.clear()
        else:
            if self._fault is not None:
                log.info("worker %s is connected to %s", self.name, self._redis.shown)
            self._fault = None
            self._leased.set()
        return self._plan

    def _renew(self, statuses: Mapping[str, CameraStatus]) -> Plan:
        skew_s = self._redis.clock()[1]
        with self._redis() as client:
            plan, state = self._latest_plan(client), WORKING
            if plan.encoders not in ("", self._encoders):
                state = f"refused: its models are {self._encoders}, and the gallery's are {plan.encoders}"
            capacity = self._capacity if state == WORKING else 0
            cameras = json.dumps([camera.id for camera in plan.cameras])
            busy = json.dumps(dict.fromkeys({*statuses, *self.backlog.cameras()}, 1))
            arguments = [self.name, state, capacity, keys.LEASE_S, cameras, busy, keys.MAX_ENTRIES]
            mine = [id.decode() for id in self._lease(scripts.LEASE_KEYS, arguments)]
            if state != WORKING:
                raise ConflictError(f"this worker is {state}; leave PASSERBY_MODELS unset to take the server's")
            batch = client.pipeline(transaction=False)
            if lost := self.backlog.lost():
                batch.hset(keys.LOST, mapping={f"{camera} {self.name}": count for camera, count in lost.items()})
            watched = []
            if mine:
                own = {id: replace(statuses.get(id, CameraStatus()), worker=self.name, skew_s=skew_s) for id in mine}
                batch.hset(keys.STATUSES, mapping={id: keys.statuses.dump_json(status) for id, status in own.items()})
                asked = batch.mget([keys.WATCH + id for id in mine]).execute()[-1]
                watched = [id for id, wanted in zip(mine, asked, strict=True) if wanted]
            batch.execute()
        held = set(mine)
        return replace(plan, cameras=[camera for camera in plan.cameras if camera.id in held], watched=watched)

    def _latest_plan(self, client: Any) -> Plan:
        """If Redis has lost the plan, the last one holds until the server repeats it."""
        if (written := client.get(keys.PLAN)) and written != self._written:
            read, self._written = _read_plan(written), written
            self._whole_plan = Plan(read.cameras, read.encoders, read.gait, read.detections_per_s)
        return self._whole_plan

    def publish(self, tracklets: Sequence[Tracklet]) -> None:
        self.backlog.put(tracklets)

    def show(self, camera: str, view: View) -> None:
        if self._leased.is_set():
            with suppress(BusError), self._redis():
                arguments = [self.name, camera, msgpack.packb(asdict(view)), int(1000 * VIEW_LIFE_S)]
                self._show([keys.LEASES, keys.VIEW + camera], arguments)

    def _send(self) -> None:
        while not self._closed.is_set() or (len(self.backlog) and self._leased.is_set()):
            if self._leased.wait(RETRY_S) and (waiting := self.backlog.peek(SENT_TOGETHER, RETRY_S)):
                with suppress(BusError):  # the heartbeat says so
                    if self._sent_all(waiting):
                        continue
                if self._closed.wait(RETRY_S):
                    return

    def _sent_all(self, waiting: list[Tracklet]) -> bool:
        with self._redis() as client:
            batch, packed = client.pipeline(transaction=False), self._packed(waiting)
            for report, payload in packed.items():
                arguments = [self.name, report.camera, report.id, payload, keys.MAX_ENTRIES]
                self._publish(scripts.PUBLISH_KEYS, arguments, batch)
            answers = dict(zip(packed, batch.execute(), strict=True))
            self.backlog.lose([report for report, answer in answers.items() if answer == b"fenced"])
            self.backlog.done(report for report, answer in answers.items() if answer != b"wait")
            if b"wait" not in answers.values():
                return True
            if ids := self.backlog.ids():  # the erased must not wait their turn
                erased = client.smismember(keys.ERASED, ids)
                self.backlog.erase({id for id, gone in zip(ids, erased, strict=True) if gone})
            return False

    def _packed(self, reports: list[Tracklet]) -> dict[Tracklet, bytes]:
        packed = {}
        for report in reports:
            try:
                packed[report] = codec.pack(report)
            except ValueError:
                log.error("a report from camera %s does not fit the format, and is dropped", report.camera)
                self.backlog.lose([report])
        return packed

    def close(self) -> None:
        """Send what waits, and hand the cameras on at once."""
        self._closed.set()
        self._sender.join()
        if unsent := self.backlog.peek(len(self.backlog)):
            log.error("%d reports could not be sent, and are lost", len(unsent))
            self.backlog.lose(unsent)
        self._capacity = 0
        with suppress(BusError, ConflictError), self._redis() as client:
            self._renew({})
            client.hdel(keys.WORKERS, self.name)
        self._redis.close()
