"""kill -9 of the server, during enrolment and ingest."""

import random
import time
from collections import Counter
from datetime import UTC, datetime

import httpx2
import psutil
import pytest

from passerby.bus import redis_keys as keys
from tests.faults import supervise
from tests.faults.cluster import Repeating, ids
from tests.rig.processes import KEY, Process, environment, eventually

REPORTS_EVERY_S = 0.05
WINDOW = 150  # sightings; one query returns at most 200


class Operator:
    """Enrols one sighting after another, and repeats a request whose answer never came, as a client should."""

    def __init__(self, cluster, reports):
        self._cluster, self._reports = cluster, reports
        self.enrolled = {}

    def step(self):
        if (number := len(self.enrolled)) >= len(self._reports):
            return
        name = f"Person {number}"
        try:
            reply = self._cluster.enrol(name, self._reports[number], **{"idempotency-key": name})
        except httpx2.TransportError:
            return
        if reply.status_code != 404:  # else it is still on the bus
            self.enrolled[name] = reply.raise_for_status().json()["person_id"]


def indexed(cluster, reports):
    """The sightings that searches can find, a stretch of time at a time."""
    found = set()
    for first in range(0, len(reports), WINDOW):
        part = reports[first : first + WINDOW]
        since, until = (datetime.fromtimestamp(at_s, UTC).isoformat() for at_s in (part[0].start_s, part[-1].end_s))
        for probe in reports[:2]:  # a search leaves out the sighting that it is by
            form = {"tracklet_id": probe.id, "among": "sightings", "include_unknown": True, "limit": 200}
            reply = cluster.api.post("/v1/query", data=form | {"since": since, "until": until})
            found.update(match["tracklet_id"] for match in reply.raise_for_status().json()["matches"])
    return sorted(found)


@pytest.mark.parametrize("kills", [3, pytest.param(100, marks=pytest.mark.soak)])
def test_every_acknowledged_write_is_there_once(cluster, kills):
    chance, reports, in_hand = random.Random(kills), cluster.see(0, 1), 0
    operator, server = Operator(cluster, reports), cluster.server
    server.kill()
    settings = {"data": server.data, "api_key": KEY, "port": server.port, "redis": cluster.redis.url}
    supervisor = Process(server.folder, ["python", supervise.__file__], environment(**settings, requests_per_s=1e5))

    def enrol_one_more():
        before = len(operator.enrolled)
        reports.extend(cluster.publish([len(reports)]))
        eventually(lambda: len(operator.enrolled) > before, every_s=0.01)

    def running(starts):
        eventually(lambda: supervisor.log.count("Passerby is at") == starts, 300, 0.02)
        return psutil.Process(supervisor.process.pid).children()[0]

    cluster.enter_context(supervisor)
    cluster.callback(supervisor.stop)
    with Repeating(operator.step, 0.01):
        for kill in range(kills):
            process = running(kill + 1)
            enrol_one_more()
            with Repeating(lambda: reports.extend(cluster.publish([len(reports)])), REPORTS_EVERY_S):
                time.sleep(chance.uniform(0, 0.7))  # the random moment
                process.kill()
            in_hand += bool(cluster.client.xpending(keys.TRACKLETS, keys.GROUP)["pending"])
        running(kills + 1)
        enrol_one_more()  # which settles any request that was cut off
    cluster.drain()

    assert cluster.stored() == ids(reports) == indexed(cluster, reports)
    people = zip(*(cluster.column(f"SELECT {name} FROM people ORDER BY id") for name in ("name", "id")), strict=True)
    assert sorted(people) == sorted(operator.enrolled.items())
    assert sorted(cluster.column("SELECT person_id FROM examples")) == sorted(operator.enrolled.values())
    assert f"passerby_enrolled_people {len(operator.enrolled)}.0" in cluster.api.get("/metrics").text
    told = Counter(cluster.column("SELECT tracklet_id || ' ' || person_id FROM events WHERE type = 'person.seen'"))
    assert set(told.values()) == {1}
    assert cluster.column("PRAGMA integrity_check") == ["ok"]
    assert not cluster.client.exists(keys.DEAD) and "Traceback" not in supervisor.log
    print(
        f"\n{kills} kills, {in_hand} with reports in hand:",
        f"{len(reports)} reports and {len(operator.enrolled)} enrolments, each there once",
    )
