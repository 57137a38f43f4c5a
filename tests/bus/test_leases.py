"""Who runs which camera."""

import time

import pytest

from passerby.bus import redis_keys as keys
from passerby.errors import ConflictError
from passerby.records import CameraState, CameraStatus, View
from tests.rig.processes import eventually

LIVE = CameraStatus(CameraState.LIVE)


def cameras(worker, running=()):
    return {camera.id for camera in worker.heartbeat(dict.fromkeys(running, LIVE)).cameras}


def settled(*workers):
    return [[cameras(worker) for worker in workers] for _ in range(2)][-1]


@pytest.mark.parametrize(
    ("count", "capacities", "shares"),
    [(12, [1, 2, 3], [2, 4, 6]), (4, [2, 2, 2], [2, 1, 1]), (1, [1, 1], [1, 0]), (500, [32, 32, 16], [200, 200, 100])],
)
def test_each_camera_has_one_worker_in_proportion_to_capacity(bus, count, capacities, shares):
    bus.plan(ids := [f"c{number}" for number in range(count)])
    held = settled(*[bus.join(capacity) for capacity in capacities])
    assert list(map(len, held)) == shares
    assert set().union(*held) == set(ids)


def test_a_camera_changes_hands_only_once_its_worker_has_finished_with_it(bus):
    bus.plan("ab")
    old, new = bus.join(), bus.join()
    assert (cameras(old, running="ab"), cameras(new)) == ({"a"}, set())
    bus.send(old, camera="b")
    assert bus.hub.health().waiting == 1
    assert (cameras(old, running="a"), cameras(new)) == ({"a"}, {"b"})


def test_a_worker_that_wakes_late_cannot_write_for_the_camera_it_lost(bus):
    late, other = bus.join(), bus.join()
    bus.silence(late)
    assert bus.hub.statuses()["a"].state is CameraState.DOWN
    assert bus.hub.health().workers == {late.name: "silent", other.name: "working"}
    assert cameras(other) == {"a"}

    bus.send(late, 3)
    late.show("a", View(0, 1, 1, b"stale", {}))
    assert cameras(late, running="a") == set()
    assert (bus.hub.health().waiting, bus.hub.view("a")) == (0, None)
    status = bus.hub.statuses()["a"]
    assert (status.worker, status.lost) == (other.name, 3)


@pytest.mark.parametrize("emptied", [False, True])
def test_after_an_outage_each_worker_keeps_what_it_had(bus, emptied):
    bus.plan("abcd")
    first, second = bus.join(), bus.join()
    had = settled(first, second)
    bus.silence(first, second)
    bus.client.hset(keys.PULSE, "heard", 0)
    if emptied:
        bus.client.flushall()
    assert [cameras(first, had[0]), cameras(first, had[0]), cameras(second, had[1])] == [had[0], *had]
    bus.send(second, camera=min(had[1]))
    assert len(bus.hub.receive(0).tracklets) == 1


def test_a_worker_that_stops_hands_over_at_once(bus):
    leaving, staying = bus.join(), bus.join()
    leaving.close()
    assert cameras(staying) == {"a"}
    assert list(bus.hub.health().workers) == [staying.name]


def test_other_models_are_refused_with_the_reason(bus):
    worker = bus.join()
    bus.plan("a", encoders="others")
    with pytest.raises(ConflictError, match="its models are made-up, and the gallery's are others"):
        worker.heartbeat({})
    assert bus.hub.health().workers[worker.name].startswith("refused: ")


def test_a_plan_of_another_version_is_refused_without_quoting_it(bus):
    worker = bus.join()
    bus.client.set(keys.PLAN, '{"version": 2, "cameras": "s3cret"}')
    with pytest.raises(
        ConflictError, match=r"^the server is of another version than this worker: run the same on both$"
    ):
        worker.heartbeat({})


def test_views_are_sent_only_once_asked_for(bus):
    worker, view = bus.join(), View(1.5, 640, 480, b"jpeg", {"t": [1.0, 2.0, 3.0, 4.0]})
    assert not worker.heartbeat({}).watched
    assert bus.hub.view("a") is None
    assert eventually(lambda: bus.hub.view("a") or worker.heartbeat({}).watched) == ["a"]
    assert eventually(lambda: worker.show("a", view) or bus.hub.view("a")) == view


def test_a_workers_clock_skew_is_shown(bus, monkeypatch):
    worker, true_time = bus.join(), time.time
    with monkeypatch.context() as patch:
        patch.setattr(time, "time", lambda: true_time() + 90)
        worker.heartbeat({"a": LIVE})
    assert bus.hub.statuses()["a"].skew_s == pytest.approx(90, abs=5)


def test_a_camera_that_comes_back_into_the_plan_is_not_reported_down(bus):
    bus.silence(bus.join())
    bus.plan("")
    bus.plan("a")
    assert bus.hub.statuses()["a"].state is CameraState.CONNECTING
