"""Keys, roles, limits and the audit log."""

import re

import pytest
from fastapi.testclient import TestClient
from opentelemetry import trace

from passerby.api.app import specification
from tests.rig.openapi import written
from tests.rig.processes import KEY
from tests.rig.site import APP
from tests.rig.weights import ROOT

ROLES = ["viewer", "operator", "admin"]
ROUTES = [
    (method, path, spec.get("x-role"))
    for path, item in specification(APP)["paths"].items()
    for method, spec in item.items()
]


def key_for(site, role):
    return site.api.post("/v1/keys", json={"name": f"{role} desk", "role": role}).raise_for_status().json()


def bearer(secret):
    return {"authorization": f"Bearer {secret}"}


def test_openapi_yaml_is_current():
    assert (ROOT / "openapi.yaml").read_text() == written(), "run `make openapi`"


def test_every_route_refuses_a_missing_key_and_too_low_a_role(new_site):
    site, nobody = new_site(), TestClient(APP)
    keys = {role: key_for(site, role)["key"] for role in ROLES}
    assert [path for _, path, role in ROUTES if not role] == ["/healthz"]
    assert nobody.get("/healthz").status_code == 200
    for method, template, needed in (route for route in ROUTES if route[2]):
        path = re.sub(r"{\w+}", "1", template)
        assert nobody.request(method, path).status_code == 401, (method, path)
        for role in ROLES[: ROLES.index(needed)]:
            assert nobody.request(method, path, headers=bearer(keys[role])).status_code == 403, (method, path)


def test_only_admins_set_cameras_webhooks_and_keys_and_viewers_change_nothing():
    for method, path, role in ROUTES:
        if method != "get" and path.startswith(("/v1/cameras", "/v1/webhooks", "/v1/keys", "/v1/site")):
            assert role == "admin", (method, path)
        assert method == "get" or role != "viewer" or path == "/v1/session"


def test_a_key_is_stored_hashed_and_can_be_revoked(new_site):
    site = new_site()
    made, browser = key_for(site, "viewer"), TestClient(APP)
    browser.post("/v1/session", headers=bearer(made["key"])).raise_for_status()
    stored = b"".join(path.read_bytes() for path in site.settings.data.glob("gallery*"))
    assert not any(secret.encode() in stored for secret in (made["key"], KEY, *browser.cookies.values()))
    assert made["key"] not in site.api.get("/v1/keys").text
    assert browser.get("/v1/people").status_code == 200
    site.api.delete(f"/v1/keys/{made['id']}").raise_for_status()
    assert (
        browser.get("/v1/people").status_code
        == browser.get("/v1/people", headers=bearer(made["key"])).status_code
        == 401
    )


def test_a_cookie_changes_nothing_without_its_csrf_token(new_site):
    new_site()
    browser = TestClient(APP)
    reply = browser.post("/v1/session", headers=bearer(KEY))
    assert re.search("HttpOnly.*SameSite=strict", reply.headers["set-cookie"])
    assert "default-src 'self'" in reply.headers["content-security-policy"]
    assert browser.delete("/v1/people/1").status_code == 403
    token = {"x-csrf-token": reply.json()["csrf_token"]}
    assert browser.delete("/v1/people/1", headers=token).status_code == 404
    cookie = dict(browser.cookies)
    browser.delete("/v1/session", headers=token).raise_for_status()
    assert TestClient(APP, cookies=cookie).get("/v1/people").status_code == 401


def test_too_many_requests_are_refused_for_that_key_alone(new_site):
    site = new_site(requests_per_s=0.2)
    other = bearer(key_for(site, "viewer")["key"])
    replies = [site.api.get("/v1/site") for _ in range(5)]
    assert (replies[-1].status_code, replies[-1].headers["retry-after"]) == (429, "1")
    assert site.api.get("/v1/site", headers=other).status_code == 200


@pytest.mark.parametrize("streamed", [False, True])
def test_too_large_a_body_is_refused(new_site, streamed):
    body = b'{"name": "' + b"x" * 200_000 + b'"}'
    reply = new_site().api.post(
        "/v1/keys", content=iter([body]) if streamed else body, headers={"content-type": "application/json"}
    )
    assert (reply.status_code, "0.1 MB" in reply.json()["detail"]) == (413, True)


def test_too_deep_a_body_is_refused(new_site):
    reply = new_site().api.post("/v1/keys", content=b"[" * 50_000, headers={"content-type": "application/json"})
    assert reply.status_code in (400, 422)


def test_the_audit_log_says_who_did_what_by_id_and_never_by_name(site):
    operator = key_for(site, "operator")
    site.api.headers.update(bearer(operator["key"]))
    person, seen = site.enrol("Audited courier", site.see(1)), site.see(1, "b")
    site.post("/v1/query", tracklet_id=seen.id)
    site.get("/v1/people", name="Audited courier")
    site.api.get(f"/v1/tracklets/{seen.id}/crops/0")
    site.api.post(f"/v1/tracklets/{seen.id}/confirm", json={"person_id": person})
    site.api.get("/v1/people.csv")
    site.api.delete(f"/v1/people/{person}")
    reply = site.api.get("/v1/audit", params={"key_id": operator["id"]}, headers=bearer(KEY))
    entries = reply.json()["items"][::-1]
    assert [entry["action"] for entry in entries] == ["enrol", "search", "view", "view", "confirm", "export", "erase"]
    assert (entries[1]["subjects"]["found"], entries[-1]["subjects"]) == ([person], {"person_id": person})
    assert "Audited" not in reply.text


def test_metrics_and_readiness(site):
    site.enrol("Courier", site.see(1))
    assert "passerby_enrolled_people 1.0" in site.api.get("/metrics").text
    assert site.get("/readyz")["device"] == "cpu"
    site.service.faults["ingest"] = "the disk is full"
    assert (site.api.get("/readyz").status_code, site.api.get("/healthz").status_code) == (503, 200)


@pytest.mark.parametrize(
    "camera",
    [
        {"source": "rtsp://admin:hunter2@192.0.2.1/stream"},
        {"source": "rtsp://admin:hun/ter2@x#hunter2@192.0.2.1/stream"},
        {"source": "http://192.0.2.1/video?user=admin&pwd=hunter2"},
        {"source": "rtsp://192.0.2.1/user=admin_password=hunter2_channel=1"},
        {"source": "rtsp://192.0.2.1/stream", "username": "admin", "password": "hunter2"},
        {"source": "ftp://admin:hunter2@192.0.2.1/stream"},
        {"source": "rtsp://admin:hunter2@192.0.2.1/stream", "rotation": 45},
    ],
)
def test_camera_credentials_are_never_shown(new_site, camera):
    api = new_site().api  # no worker runs here, so nothing connects
    replies = [
        api.post("/v1/cameras", json={"id": "gate", **camera}),
        api.patch("/v1/cameras/gate", json={"name": "Gate"}),
    ]
    replies += [api.get(path) for path in ("/v1/cameras", "/v1/audit", "/metrics")]
    assert replies[0].status_code in (201, 422)
    assert not any("ter2" in reply.text for reply in replies)


def test_a_stored_password_is_not_sent_to_another_host(new_site):
    api = new_site().api
    api.post("/v1/cameras", json={"id": "gate", "source": "rtsp://192.0.2.1/a", "username": "u", "password": "p"})
    assert (
        api.patch("/v1/cameras/gate", json={"source": "rtsp://192.0.2.1/b", "paused": True}).json()["state"] == "paused"
    )
    assert api.patch("/v1/cameras/gate", json={"source": "rtsp://192.0.2.2/b"}).status_code == 422


def test_a_hosts_tracing_agent_is_told_of_no_request(site, monkeypatch):
    asked = []

    class Agent(trace.TracerProvider):
        def get_tracer(self, name, *args, **kwargs):
            asked.append(name)
            return trace.NoOpTracer()

    monkeypatch.setattr(trace, "get_tracer_provider", Agent)
    assert site.api.get("/v1/people", params={"name": "Visitor"}).status_code == 200
    assert not asked
