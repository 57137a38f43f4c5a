"""Reports on their way through Redis."""

import time
from dataclasses import replace

import pytest
from pydantic import SecretStr

from passerby import codec
from passerby.bus import redis_hub
from passerby.bus import redis_keys as keys
from passerby.bus.backlog import Backlog
from passerby.bus.interface import BusError
from passerby.bus.redis_hub import RedisHubBus
from passerby.errors import PasserbyError
from tests.rig.processes import Redis, eventually, free_port


def ids(reports):
    return [report.id for report in reports]


def take(hub):
    hub.acknowledge(delivery := hub.receive(0))
    return ids(delivery.tracklets.values())


def reasons(bus):
    return [letter[b"reason"].decode() for _, letter in bus.client.xrange(keys.DEAD)]


def test_a_report_stays_until_it_is_acknowledged_and_no_longer(bus):
    sent = bus.send(bus.join(), 3)
    assert list(map(codec.pack, bus.hub.receive(0).tracklets.values())) == list(map(codec.pack, sent))
    assert bus.hub.health().waiting == 3
    assert take(RedisHubBus(bus.url)) == ids(sent)  # the next server takes what this one abandoned
    assert (bus.hub.health().waiting, take(RedisHubBus(bus.url))) == (0, [])


def test_a_report_that_kills_each_server_is_buried_alone(bus):
    sent, stored = bus.send(bus.join(), 5), []
    for _ in range(redis_hub.MAX_DELIVERIES + 1):
        hub = RedisHubBus(bus.url)
        while (delivery := hub.receive(0)).receipts and sent[2].id not in ids(delivery.tracklets.values()):
            stored += ids(delivery.tracklets.values())
            hub.acknowledge(delivery)
    assert stored == ids(sent[:2] + sent[3:])
    assert reasons(bus) == ["delivered 20 times and never stored"]
    assert bus.hub.health().waiting == 0


def test_reports_that_someone_trimmed_away_are_counted(bus):
    sent = bus.send(bus.join(), 3)
    bus.hub.receive(0)
    bus.client.xtrim(keys.TRACKLETS, 1, approximate=False)
    assert take(RedisHubBus(bus.url)) == [sent[2].id]
    assert reasons(bus) == ["2 reports were deleted from Redis before they were stored"]


def test_dead_letters_are_bounded_in_number_and_age(bus):
    for _ in range(150):
        bus.client.xadd(keys.TRACKLETS, {"tracklet": b"\xc1"})
    assert take(bus.hub) == []
    assert (bus.hub.health().waiting, bus.hub.health().dead_letters) == (0, 100)
    assert 0 < bus.client.ttl(keys.DEAD) <= 3600


def test_a_full_stream_drops_nothing_and_the_erased_do_not_wait_in_the_worker(bus, monkeypatch):
    monkeypatch.setattr(keys, "MAX_ENTRIES", 5)
    worker, reports = bus.join(), [bus.crowd.tracklet(person) for person in range(80)]
    worker.publish(reports)
    eventually(lambda: len(worker.backlog) == 75)
    bus.hub.erase([reports[-1].id])
    eventually(lambda: len(worker.backlog) == 74)
    assert bus.hub.health().waiting == 5
    monkeypatch.setattr(keys, "MAX_ENTRIES", 100)
    eventually(lambda: not len(worker.backlog))
    assert sorted(take(bus.hub)) == sorted(ids(reports[:-1]))


def test_a_redis_that_is_out_of_memory_can_be_drained(bus):
    worker = bus.join()
    sent = bus.send(worker, 3)
    bus.client.xadd(keys.TRACKLETS, {"tracklet": b"poison"})
    assert bus.client.xgroup_create(keys.TRACKLETS, keys.GROUP, "0")
    bus.client.config_set("maxmemory", 1)
    worker.publish(late := [bus.crowd.tracklet(9)])
    assert [camera.id for camera in worker.heartbeat({}).cameras] == ["a"]
    assert take(bus.hub) == ids(sent)
    assert (bus.hub.health().waiting, len(worker.backlog)) == (0, 1)
    with pytest.raises(BusError, match="maxmemory") as refusal:
        bus.plan(["secret-name"])
    assert "secret-name" not in str(refusal.value)

    bus.client.config_set("maxmemory", 0)
    worker.heartbeat({})
    assert eventually(lambda: take(bus.hub)) == ids(late)


def test_a_report_that_cannot_be_packed_does_not_stop_the_sender(bus):
    worker = bus.join()
    worker.publish([bus.crowd.tracklet(0, id="x" * 65)])
    assert ids(bus.send(worker)) == take(bus.hub)
    assert worker.backlog.lost() == {"a": 1}


def test_the_backlog_keeps_each_tracklets_latest_report_and_counts_what_it_drops(bus):
    backlog, (first, second, third) = Backlog(2), (bus.crowd.tracklet(0, camera, time.time()) for camera in "abc")
    backlog.put([first, second])
    backlog.put([grown := replace(second, ended=False), third])
    backlog.done([second])
    assert (backlog.peek(9), backlog.lost()) == ([grown, third], {"a": 1})


def test_failures_to_connect_are_one_line_without_the_password(bus):
    port = bus.server.port
    for url, line in (
        (f"redis://:wrong-s3cret@127.0.0.1:{port}", "refused the password"),
        (f"redis://127.0.0.1:{port}", "refused the password"),
        (f"redis://:{Redis.PASSWORD}@127.0.0.1:{free_port()}", "cannot be reached"),
        (f"http://:{Redis.PASSWORD}@127.0.0.1:{port}", "not an address"),
        (f"redis://:s3cret#1@127.0.0.1:{port}", "percent-encode"),
        (f"{bus.server.url}?colour=s3cret", "not an address"),
    ):
        with pytest.raises(PasserbyError, match=line) as failure:
            RedisHubBus(SecretStr(url)).health()
        assert "s3cret" not in str(failure.value)
