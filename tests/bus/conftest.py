"""A real Redis. Leases last 100 s here and the tests move their times, so nothing depends on the machine's speed."""

import json
import time

import pytest
import redis
from pydantic import SecretStr

from passerby.bus import redis_keys as keys
from passerby.bus.interface import Plan
from passerby.bus.redis_hub import RedisHubBus
from passerby.bus.redis_worker import RedisWorkerBus
from passerby.config import Camera
from tests.rig.crowd import SMALL, Crowd
from tests.rig.processes import Redis, eventually


class Bus:
    def __init__(self, server):
        self.server, self.url, self.client = server, SecretStr(server.url), redis.Redis.from_url(server.url)
        self.hub, self.crowd, self.workers = RedisHubBus(self.url), Crowd(), []

    def plan(self, cameras, encoders=SMALL.id):
        self.hub.announce(Plan([Camera(id=id, source=f"{id}.mp4") for id in cameras], encoders))

    def join(self, capacity=1, **options):
        self.workers.append(worker := RedisWorkerBus(self.url, SMALL.id, capacity, **options))
        worker.heartbeat({})
        self.thaw()
        worker.heartbeat({})
        return worker

    def thaw(self):
        self.client.hset(keys.PULSE, "frozen", 0)

    def silence(self, *workers):
        """As if they had not been heard for longer than a lease."""
        long_ago_s = time.time() - 2.5 * keys.LEASE_S
        for worker in workers:
            written = json.loads(self.client.hget(keys.WORKERS, worker.name))
            self.client.hset(keys.WORKERS, worker.name, json.dumps(written | {"heard": long_ago_s}))
            for camera, holder in self.client.hgetall(keys.LEASES).items():
                if holder.decode() == worker.name:
                    self.client.hset(keys.RENEWED, camera, long_ago_s)

    def send(self, worker, count=1, camera="a"):
        reports = [self.crowd.tracklet(person, camera, time.time()) for person in range(count)]
        worker.publish(reports)
        eventually(lambda: not len(worker.backlog), every_s=0.01)
        return reports


@pytest.fixture
def bus(tmp_path, monkeypatch):
    monkeypatch.setattr(keys, "LEASE_S", 100.0)
    monkeypatch.setattr(keys, "SOCKET_TIMEOUT_S", 30.0)
    with Redis(tmp_path / "redis") as server:
        made = Bus(server)
        made.plan("a")
        yield made
        for worker in made.workers:
            worker.close()
