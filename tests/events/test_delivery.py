"""Events as integrators get them: polled, streamed, posted and published."""

import base64
import hmac
import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from xml.etree import ElementTree

import httpx2
import uvicorn
from paho.mqtt.client import Client
from paho.mqtt.enums import CallbackAPIVersion

from tests.rig.processes import KEY, Process, eventually, free_port, listening
from tests.rig.site import APP

NAME = 'Zoë & "<Gate>"'


@contextmanager
def receiver(statuses=()):
    """It answers with these statuses, and then with 200."""
    got, statuses = [], list(statuses)

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["content-length"]))
            self.send_response(status := statuses.pop(0) if statuses else 200)
            self.end_headers()
            got.append((status, self.headers, body))

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/hook?token=s3cret", got
        server.shutdown()


def raise_alerts(site, count=1):
    for person in range(count):
        site.enrol(NAME, site.see(person))
        site.see(person, "b", 200)


def add_webhook(site, url, **more):
    return (
        site.api.post("/v1/webhooks", json={"url": url, "types": ["person.matched"], **more}).raise_for_status().json()
    )


def test_polling_resumes_from_a_cursor(site):
    everything, polled, cursor = site.events(), [], 0
    while items := (page := site.get("/v1/events", after=cursor, limit=7))["items"]:
        polled, cursor = polled + items, page["next_cursor"]
    assert polled == everything
    assert page["next_cursor"] == cursor
    assert site.get("/v1/events", before=cursor, limit=2)["items"] == everything[-2:-4:-1]


def test_the_stream_resumes_and_then_follows(site):
    server = uvicorn.Server(uvicorn.Config(APP, port=(port := free_port()), log_config=None))
    threading.Thread(target=server.run, daemon=True).start()
    eventually(lambda: listening(port))
    last = site.events()[-1]
    headers = {"authorization": f"Bearer {KEY}", "last-event-id": str(last["cursor"] - 1)}
    with httpx2.stream(
        "GET", f"http://127.0.0.1:{port}/v1/events/stream", headers=headers, timeout=60, trust_env=False
    ) as reply:
        events = (json.loads(line[5:]) for line in reply.iter_lines() if line.startswith("data:"))
        assert next(events) == last
        seen = site.see(1)
        assert next(events)["tracklet_id"] == seen.id
    server.should_exit = True


def test_a_webhook_is_signed_retried_in_order_and_outlives_a_restart(site):
    with receiver([500, 404]) as (url, got):
        secret = add_webhook(site, url)["secret"]
        raise_alerts(site, 2)
        site.restart()
        site.service.start()
        eventually(lambda: len(got) == 4)
    first, second = (event["id"] for event in site.events("person.matched"))
    assert [(status, headers["webhook-id"]) for status, headers, _ in got] == [
        (500, first),
        (404, first),
        (200, first),
        (200, second),
    ]
    _, headers, body = got[-1]
    signed = f"{headers['webhook-id']}.{headers['webhook-timestamp']}.".encode() + body
    expected = base64.b64encode(hmac.digest(base64.b64decode(secret.removeprefix("whsec_")), signed, "sha256"))
    assert headers["webhook-signature"] == "v1," + expected.decode()
    assert json.loads(body)["name"] == NAME
    assert not any(text in site.api.get("/v1/webhooks").text for text in (secret, "s3cret"))


def test_a_queued_alert_is_not_sent_once_its_person_is_erased(site):
    with receiver() as (url, got):
        add_webhook(site, url, types=["person.matched", "person.erased"])
        raise_alerts(site)
        site.api.delete(f"/v1/people/{site.events('person.matched')[0]['person_id']}").raise_for_status()
        site.service.start()
        assert json.loads(eventually(lambda: got)[0][2])["type"] == "person.erased"


def test_the_vms_templates_name_the_camera_by_its_external_id(site):
    camera = {"id": "b", "source": "rtsp://127.0.0.1:1/x", "paused": True, "external_id": "guid-of-b"}
    site.api.post("/v1/cameras", json=camera).raise_for_status()
    with receiver() as (milestone_url, milestone), receiver() as (nx_url, nx):
        add_webhook(site, milestone_url, template="milestone")
        add_webhook(site, nx_url, template="nx", authorization="Bearer nx-token")
        raise_alerts(site)
        site.service.start()
        eventually(lambda: milestone and nx)
    xml = ElementTree.fromstring(milestone[0][2])
    assert xml.tag == "{urn:milestone-systems}AnalyticsEvent"
    assert (xml.findtext(".//{*}Source/{*}Name"), xml.findtext(".//{*}Message")) == ("guid-of-b", "person.matched")
    assert xml.findtext("{*}Description").startswith(NAME)
    assert (json.loads(nx[0][2])["metadata"], nx[0][1]["authorization"]) == (
        {"cameraRefs": ["guid-of-b"]},
        "Bearer nx-token",
    )


def test_mqtt_catches_up_when_the_broker_comes(new_site, tmp_path):
    port, got = free_port(), []
    site = new_site(mqtt=f"mqtt://user:s3cret@127.0.0.1:{port}/site/one")
    site.service.start()
    assert "s3cret" not in eventually(lambda: site.get("/readyz")["faults"])["mqtt"]
    site.service.stop()
    raise_alerts(site)
    with Process(tmp_path, ["mosquitto", "-p", port], port=port):
        client, subscribed = Client(CallbackAPIVersion.VERSION2), threading.Event()
        client.on_message = lambda _, __, message: got.append((message.topic, message.payload))
        client.on_subscribe = lambda *_: subscribed.set()
        client.connect("127.0.0.1", port)
        client.subscribe("site/one/#", 1)
        client.loop_start()
        assert subscribed.wait(60)
        site.restart()
        site.service.start()
        alert = eventually(lambda: dict(got).get("site/one/events/person.matched"))
        client.loop_stop()
    assert json.loads(alert) == site.events("person.matched")[0]
    assert got[0] == ("site/one/available", b"online")
