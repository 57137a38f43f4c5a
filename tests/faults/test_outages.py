"""Redis away, the server away, a receiver away, and messages that cannot be taken."""

import json
import threading
import time
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer

import msgpack
import pytest

from passerby import codec
from passerby.bus import redis_keys as keys
from passerby.bus.backlog import Backlog
from tests.faults.cluster import Cluster, Repeating, ids
from tests.rig.processes import Redis, eventually, free_port

BOUND = 50  # in place of the real bounds, which would take minutes to fill


@pytest.mark.parametrize("away_s", [0, pytest.param(60, marks=pytest.mark.soak)])
def test_nothing_is_lost_while_redis_or_the_server_is_away(cluster, away_s):
    reports = cluster.see(0)
    for name, part in (("Redis", cluster.redis), ("the server", cluster.server)):
        before = len(reports)
        with Repeating(lambda: reports.extend(cluster.publish([len(reports) % 40])), 0.05):
            eventually(lambda before=before: len(reports) > before + 5)
            part.kill()
            back_s, more = time.monotonic() + away_s, len(reports) + 10
            if part is cluster.redis:
                eventually(lambda: cluster.api.get("/readyz").status_code == 503)
                assert "cannot be reached" in cluster.camera()["last_error"]
                assert cluster.api.post("/v1/query", data={"tracklet_id": reports[0].id}).is_success
            eventually(lambda s=back_s, n=more: time.monotonic() > s and len(reports) > n, away_s + 60)
        part.start()
        started_s = time.monotonic()
        eventually(lambda: cluster.api.get("/readyz").is_success)
        cluster.drain()
        print(
            f"\n{name} away {away_s} s: {len(reports) - before} reports, stored {time.monotonic() - started_s:.1f} s on"
        )
        assert cluster.stored() == ids(reports)
    assert cluster.camera()["lost"] == 0
    assert Redis.PASSWORD not in cluster.server.log and "Traceback" not in cluster.server.log


def test_loss_beyond_the_bounds_is_the_oldest_and_is_counted(tmp_path, networks, monkeypatch):
    monkeypatch.setattr(keys, "MAX_ENTRIES", BOUND)
    with Cluster(tmp_path, networks.encoders, Backlog(BOUND)) as cluster:
        cluster.server.kill()
        in_redis = cluster.publish(range(BOUND))
        eventually(lambda: not len(cluster.worker.backlog))
        in_worker = cluster.publish(range(BOUND + 7))
        cluster.server.start()
        cluster.drain()
        assert cluster.stored() == ids(in_redis + in_worker[7:])
        eventually(lambda: cluster.camera()["lost"] == 7)
        assert 'passerby_camera_lost_total{camera="a"} 7.0' in cluster.api.get("/metrics").text


def test_poison_goes_to_dead_letters_and_holds_nothing_up(cluster):
    good, odd = cluster.tracklet(0), cluster.tracklet(1)
    fields = msgpack.unpackb(codec.pack(odd))
    poison = [
        {"other": "field"},
        {"tracklet": codec.pack(odd)[:100]},
        {"tracklet": msgpack.packb(fields | {"version": 2})},
        {"tracklet": msgpack.packb(fields | {"appearance": b"\xff" * len(fields["appearance"])})},  # NaN
        {"tracklet": msgpack.packb(fields | {"appearance": b"\0\x3c", "views": b""})},
        {"tracklet": codec.pack(replace(odd, signature=replace(odd.signature, encoders="others")))},
    ]
    batch = cluster.client.pipeline()
    for entry in [*poison[:3], {"tracklet": codec.pack(good)}, *poison[3:]]:
        batch.xadd(keys.TRACKLETS, entry)
    batch.execute()
    cluster.drain()
    assert cluster.stored() == [good.id]
    reasons = [letter[b"reason"].decode() for _, letter in cluster.client.xrange(keys.DEAD)]
    assert reasons[:4] == ["not a tracklet of format version 1"] * 4
    assert "size" in reasons[4] and "made by the models others" in reasons[5]
    assert "passerby_bus_dead_letters 6.0" in cluster.api.get("/metrics").text
    assert cluster.api.get("/readyz").is_success


def test_a_receiver_that_was_down_gets_every_event_in_order_across_a_kill(cluster):
    port, received = free_port(), []

    class Receiver(BaseHTTPRequestHandler):
        def do_POST(self):
            received.append(json.loads(self.rfile.read(int(self.headers["content-length"])))["id"])
            self.send_response(204)
            self.end_headers()

    cluster.api.post("/v1/webhooks", json={"url": f"http://127.0.0.1:{port}/"}).raise_for_status()
    cluster.see(*range(5))
    assert "cannot be reached" in eventually(lambda: cluster.server.items("/v1/webhooks")[0]["last_error"])
    raised = [event["id"] for event in cluster.server.items("/v1/events")]
    cluster.server.kill()
    with HTTPServer(("127.0.0.1", port), Receiver) as receiver:
        threading.Thread(target=receiver.serve_forever, daemon=True).start()
        cluster.server.start()
        eventually(lambda: len(received) >= len(raised))
        receiver.shutdown()
    assert received[: len(raised)] == raised != []
