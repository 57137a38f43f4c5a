"""A worker's end of Redis Streams: leases on its share of the cameras, and reports fenced by those leases."""

import json
import logging
import os
import secrets
import socket
import threading
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, replace

import msgpack
from pydantic import SecretStr

from passerby import codec
from passerby.bus import redis_keys as keys
from passerby.bus.backlog import Backlog
from passerby.bus.interface import VIEW_LIFE_S, BusError, Plan
from passerby.errors import ConflictError
from passerby.records import CameraStatus, Tracklet, View

SENT_TOGETHER = 50
RETRY_S = 0.25

# Returns the cameras that this worker should run. One that it holds past its share is left out, and is given up
# at a later call, once the worker is no longer busy with it.
_LEASE = """
local me, capacity, lease_s, steady = ARGV[1], tonumber(ARGV[2]), tonumber(ARGV[3]), ARGV[4] == '1'
local cameras, busy = cjson.decode(ARGV[5]), cjson.decode(ARGV[6])
local clock = redis.call('TIME')
local now = clock[1] + clock[2] / 1e6
redis.call('HSET', KEYS[1], me, cjson.encode({capacity = capacity, heard = now, state = ARGV[7]}))
local total, workers = 0, redis.call('HGETALL', KEYS[1])
for i = 1, #workers, 2 do
  local worker = cjson.decode(workers[i + 1])
  if now - worker.heard > 600 then redis.call('HDEL', KEYS[1], workers[i])
  elseif now - worker.heard < lease_s or not steady then total = total + worker.capacity end
end
local share, mine, free = capacity > 0 and math.ceil(#cameras * capacity / total - 1e-9) or 0, {}, {}
for _, camera in ipairs(cameras) do
  local owner = redis.call('HGET', KEYS[2], camera)
  if owner == me then
    local keep = #mine < share or (not steady and capacity > 0)
    if keep then table.insert(mine, camera) end
    if keep or busy[camera] then redis.call('HSET', KEYS[3], camera, tostring(now))
    else redis.call('HDEL', KEYS[2], camera) end
  elseif not owner or (steady and now - (redis.call('HGET', KEYS[3], camera) or 0) > lease_s) then
    table.insert(free, camera)
  end
end
for _, camera in ipairs(free) do
  if #mine >= share then break end
  redis.call('HSET', KEYS[2], camera, me)
  redis.call('HSET', KEYS[3], camera, tostring(now))
  table.insert(mine, camera)
end
return mine
"""
_PUBLISH = """
if redis.call('HGET', KEYS[1], ARGV[2]) ~= ARGV[1] then return 'fenced' end
if redis.call('SISMEMBER', KEYS[2], ARGV[3]) == 1 then return 'erased' end
if redis.call('XLEN', KEYS[3]) >= tonumber(ARGV[5]) then return 'full' end
return redis.call('XADD', KEYS[3], '*', 'tracklet', ARGV[4])
"""

log = logging.getLogger(__name__)


class RedisWorkerBus:
    def __init__(self, url: SecretStr, encoders: str, capacity: float) -> None:
        self.name = f"{socket.gethostname()}-{os.getpid()}-{secrets.token_hex(2)}"
        self.backlog = Backlog()
        self._redis, self._encoders, self._capacity = keys.Connection(url), encoders, capacity
        self._plan, self._plan_json, self._whole_plan = Plan(), b"", Plan()
        self._steady_s = self._heard_s = 0.0
        self._leased, self._closed = threading.Event(), threading.Event()
        with self._redis() as client:
            self._lease, self._publish = client.register_script(_LEASE), client.register_script(_PUBLISH)
        self._sender = threading.Thread(target=self._send, name="sender", daemon=True)
        self._sender.start()

    def heartbeat(self, statuses: Mapping[str, CameraStatus]) -> Plan:
        """While Redis is away, the cameras keep running as they were."""
        try:
            self._plan = self._renew(statuses)
            if not self._leased.is_set():
                log.info("worker %s is connected to %s", self.name, self._redis.shown)
            self._leased.set()
        except BusError as error:
            if self._leased.is_set() or not self._heard_s:
                log.warning("%s; reports wait here until it is back", error)
            self._leased.clear()
            self._heard_s = -1.0
        return self._plan

    def _renew(self, statuses: Mapping[str, CameraStatus]) -> Plan:
        # After any break in contact, the other workers get a lease's time to renew theirs.
        if time.monotonic() - self._heard_s > keys.LEASE_S / 2:
            self._steady_s = time.monotonic() + keys.LEASE_S
        skew_s = self._redis.clock()[1]
        with self._redis() as client:
            if (written := client.get(keys.PLAN)) and written != self._plan_json:
                self._plan_json, self._whole_plan = written, keys.plans.validate_json(written)
            plan, state = self._whole_plan, "working"
            if plan.encoders not in ("", self._encoders):
                state = f"refused: its models are {self._encoders}, and the gallery's are {plan.encoders}"
            busy = dict.fromkeys({*statuses, *self.backlog.cameras()}, 1)
            arguments = [
                self.name,
                self._capacity * (state == "working"),
                keys.LEASE_S,
                int(time.monotonic() > self._steady_s),
            ]
            arguments += [json.dumps([camera.id for camera in plan.cameras]), json.dumps(busy), state]
            mine = [id.decode() for id in self._lease([keys.WORKERS, keys.LEASES, keys.RENEWED], arguments)]
            if state != "working":
                raise ConflictError(f"this worker is {state}; give it the server's PASSERBY_MODELS and weights")
            batch = client.pipeline(transaction=False)
            for id in mine:
                own = replace(
                    statuses.get(id, CameraStatus()), worker=self.name, skew_s=skew_s, lost=self.backlog.lost[id]
                )
                batch.hset(keys.STATUSES, id, keys.statuses.dump_json(own).decode()).exists(keys.WATCH + id)
            watched = [id for id, asked in zip(mine, batch.execute()[1::2], strict=True) if asked]
        self._heard_s = time.monotonic()
        return replace(plan, cameras=[camera for camera in plan.cameras if camera.id in mine], watched=watched)

    def publish(self, tracklets: Sequence[Tracklet]) -> None:
        self.backlog.put(tracklets)

    def show(self, camera: str, view: View) -> None:
        if self._leased.is_set():
            with suppress(BusError), self._redis() as client:
                client.set(keys.VIEW + camera, msgpack.packb(asdict(view)), px=int(1000 * VIEW_LIFE_S))

    def _send(self) -> None:
        while not self._closed.is_set() or (len(self.backlog) and self._leased.is_set()):
            if self._leased.wait(RETRY_S) and (waiting := self.backlog.peek(SENT_TOGETHER, RETRY_S)):
                try:
                    if self._sent_all(waiting):
                        continue
                except BusError:
                    pass  # the heartbeat says so
                if self._closed.wait(RETRY_S):
                    return

    def _sent_all(self, waiting: list[Tracklet]) -> bool:
        with self._redis() as client:
            batch = client.pipeline(transaction=False)
            for report in waiting:
                arguments = [self.name, report.camera, report.id, codec.pack(report), keys.MAX_ENTRIES]
                self._publish([keys.LEASES, keys.ERASED, keys.TRACKLETS], arguments, batch)
            answers = dict(zip(waiting, batch.execute(), strict=True))
        self.backlog.lost.update(report.camera for report, answer in answers.items() if answer == b"fenced")
        self.backlog.done(report for report, answer in answers.items() if answer != b"full")
        return b"full" not in answers.values()

    def close(self) -> None:
        """Send what waits, and hand the cameras on at once."""
        self._closed.set()
        self._sender.join()
        self._capacity = 0
        with suppress(BusError, ConflictError), self._redis() as client:
            self._renew({})
            client.hdel(keys.WORKERS, self.name)
