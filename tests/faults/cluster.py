"""A real server and Redis, and a worker whose camera is made up. The worker's end of the bus is the real one."""

import itertools
import sqlite3
import threading
import time
from contextlib import ExitStack, closing

import redis
from pydantic import SecretStr

from passerby.bus import redis_keys as keys
from passerby.bus.redis_worker import RedisWorkerBus
from passerby.records import CameraState, CameraStatus
from tests.rig.crowd import Crowd
from tests.rig.processes import Redis, Server, eventually

CAMERA = "a"
APART_S = 5.0


class Cluster(ExitStack):
    def __init__(self, folder, encoders, backlog=None):
        super().__init__()
        self.redis = Redis(folder / "redis")
        self.client = redis.Redis.from_url(self.redis.url)
        self.server = Server(folder, redis=self.redis.url, requests_per_s=1e5)
        self.api, self.crowd = self.server.api, Crowd(encoders)
        self._backlog, self._times_s = backlog, itertools.count(time.time() - 48 * 3600, APART_S)

    def __enter__(self):
        with ExitStack() as starting:
            starting.enter_context(self.redis)
            self.client.config_set("appendfsync", "always")  # as in docker-compose.yml
            starting.enter_context(self.server)
            self.api.post("/v1/cameras", json={"id": CAMERA, "source": "made-up.mp4"}).raise_for_status()
            self.worker = RedisWorkerBus(SecretStr(self.redis.url), self.crowd.encoders.id, 1, self._backlog)
            starting.callback(self.worker.close)
            # A worker that is already running a camera takes it without waiting for others to claim it.
            running = {CAMERA: CameraStatus(CameraState.LIVE)}
            eventually(lambda: self.worker.heartbeat(running).cameras)
            starting.enter_context(Repeating(lambda: self.worker.heartbeat(running), 0.25))
            self.push(starting.pop_all())
        return self

    def tracklet(self, person, **how):
        return self.crowd.tracklet(person, CAMERA, next(self._times_s), **how)

    def publish(self, people):
        self.worker.publish(reports := [self.tracklet(person) for person in people])
        return reports

    def drain(self, timeout_s=120):
        eventually(lambda: not len(self.worker.backlog) and not self.client.xlen(keys.TRACKLETS), timeout_s)

    def see(self, *people):
        reports = self.publish(people)
        self.drain()
        return reports

    def enrol(self, name, tracklet, **headers):
        return self.api.post("/v1/enroll", data={"name": name, "tracklet_id": tracklet.id}, headers=headers)

    def column(self, query):
        with closing(sqlite3.connect(f"file:{self.server.data / 'gallery.db'}?mode=ro", uri=True, timeout=60)) as db:
            return [row[0] for row in db.execute(query)]

    def stored(self):
        return sorted(self.column("SELECT id FROM tracklets"))

    def camera(self):
        return self.api.get(f"/v1/cameras/{CAMERA}").raise_for_status().json()


class Repeating(threading.Thread):
    """Calls `step` for as long as the `with` block lasts."""

    def __init__(self, step, every_s):
        super().__init__(daemon=True)
        self._step, self._every_s, self._ended, self._failure = step, every_s, threading.Event(), None

    def run(self):
        try:
            while not self._ended.wait(self._every_s):
                self._step()
        except Exception as error:
            self._failure = error

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self._ended.set()
        self.join()
        if self._failure:
            raise self._failure


def ids(reports):
    return sorted(report.id for report in reports)
