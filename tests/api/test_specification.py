"""schemathesis, against the application in this process. No worker or webhook sender runs, so nothing connects."""

import pytest
import schemathesis
from hypothesis import HealthCheck, settings
from schemathesis import checks

from passerby.api.app import specification
from tests.rig.processes import KEY
from tests.rig.site import APP, Site

checks.load_all_checks()
CHECKS = checks.CHECKS.get_by_names(
    ["not_a_server_error", "status_code_conformance", "content_type_conformance", "response_schema_conformance"]
)
schema = schemathesis.openapi.from_dict(specification(APP))
schema.app = APP
schema.config.phases.update(phases=["examples", "fuzzing"])


@pytest.fixture(scope="module")
def busy_site(tmp_path_factory, networks):
    site = Site(tmp_path_factory.mktemp("data"), networks)
    site.calibrate()
    site.enrol("Courier", site.see(1, gait=True, id="0"))
    site.api.post("/v1/cameras", json={"id": "0", "source": "rtsp://127.0.0.1:1/x", "paused": True})
    site.service.stopped.set()  # so that an event stream ends
    yield site
    site.close()


@schema.parametrize()
@settings(max_examples=15, suppress_health_check=list(HealthCheck))
def test_no_server_error_and_no_reply_outside_the_specification(case, busy_site):
    case.call_and_validate(headers={"authorization": f"Bearer {KEY}"}, checks=CHECKS)
