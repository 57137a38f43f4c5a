"""A whole service in this process, fed made-up tracklets, with none of its background threads running."""

import time

from fastapi.testclient import TestClient

from passerby.api.app import attach, create_app
from passerby.config import Settings
from passerby.gallery.database import Database
from passerby.hub.ingest import ingest
from passerby.hub.recalibration import recalibrate
from passerby.hub.service import Service
from tests.rig.crowd import Crowd
from tests.rig.processes import KEY

APP = create_app()


class Site:
    def __init__(self, data, networks, **settings):
        self.settings = Settings(**{"data": data, "api_key": KEY, "requests_per_s": 1e5, **settings})
        self.crowd, self.now_s = Crowd(networks.encoders), time.time() - 600
        self._networks = networks
        self.open()

    def open(self):
        self.service = Service(self.settings, Database(self.settings.data), self._networks)
        self.hub = self.service.hub
        self.api = TestClient(attach(APP, self.service), headers={"authorization": f"Bearer {KEY}"})

    def close(self):
        self.service.stop()
        self.service.database.close()

    def restart(self):
        self.close()
        self.open()

    def calibrate(self):
        ingest(self.hub, self.crowd.passers(self.now_s - 100))
        recalibrate(self.hub)

    def see(self, person, camera="a", after_s=10.0, **how):
        """A tracklet that starts that long after the last one did."""
        self.now_s += after_s
        ingest(self.hub, [tracklet := self.crowd.tracklet(person, camera, self.now_s, **how)])
        return tracklet

    def get(self, path, **params):
        return self.api.get(path, params=params).raise_for_status().json()

    def post(self, path, files=None, **form):
        reply = self.api.post(path, data=form, files=files)
        assert reply.is_success, reply.text
        return reply.json()

    def enrol(self, name, *tracklets):
        return self.post("/v1/enroll", name=name, tracklet_id=[tracklet.id for tracklet in tracklets])["person_id"]

    def person_of(self, tracklet):
        return self.get(f"/v1/tracklets/{tracklet.id}")["person_id"]

    def events(self, *types):
        return self.get("/v1/events", type=list(types), limit=500)["items"]
