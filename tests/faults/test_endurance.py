"""Four cameras and steady queries: memory, threads and open files stay flat."""

import os
import random
import time
from contextlib import ExitStack, suppress

import numpy as np
import psutil
import pytest

from tests.rig.processes import Rtsp, Server, eventually

DETECTIONS_PER_S = 2  # four cameras then fit on two cores
QUERY_EVERY_S = 0.5
MAX_MEMORY_MB = 1000


def held(server):
    """Megabytes, threads and open files, of the server and any children."""
    parent, total = psutil.Process(server.process.pid), np.zeros(3)
    for process in [parent, *parent.children(recursive=True)]:
        with suppress(psutil.NoSuchProcess):
            total += [process.memory_info().rss / 1e6, process.num_threads(), process.num_fds()]
    return total


def ask(server, chance):
    """As an operator would: list, search both ways, look at a camera."""
    seen = server.items("/v1/tracklets", min_clean_crops=2, limit=20)
    form = {"tracklet_id": chance.choice(seen)["id"], "among": chance.choice(["enrolled", "sightings"])}
    server.api.post("/v1/query", data=form).raise_for_status()
    assert server.api.get("/v1/cameras/camera0/view").status_code in (200, 409)


@pytest.mark.soak
def test_half_an_hour_with_four_cameras_holds_no_more_at_the_end(tmp_path, networks, clips):
    """PASSERBY_MODELS, PASSERBY_WEIGHTS and PASSERBY_CACHE choose other models than the tests' own."""
    chosen = {
        name: value for name in ("models", "weights", "cache") if (value := os.getenv(f"PASSERBY_{name.upper()}"))
    }
    chance, samples = random.Random(0), []
    with ExitStack() as stack:
        rtsp = stack.enter_context(Rtsp(tmp_path))
        server = stack.enter_context(Server(tmp_path, detections_per_s=DETECTIONS_PER_S, **chosen))
        for number, clip in enumerate(2 * list(clips.values())):
            stack.enter_context(rtsp.feed(f"camera{number}", clip))
            server.api.post("/v1/cameras", json=rtsp.camera(f"camera{number}")).raise_for_status()
        first = eventually(lambda: server.items("/v1/tracklets", min_clean_crops=2), 300, 1)[0]
        server.api.post("/v1/enroll", data={"name": "Someone", "tracklet_id": first["id"]}).raise_for_status()

        started_s = time.monotonic()
        while (elapsed_s := time.monotonic() - started_s) < 1800:
            ask(server, chance)
            samples.append([elapsed_s, *held(server)])
            time.sleep(QUERY_EVERY_S)
        cameras, ready = server.items("/v1/cameras"), server.api.get("/readyz").json()
        reports = [line for line in server.api.get("/metrics").text.splitlines() if line.startswith("passerby_reports")]

    table = np.array(samples)
    stretches = np.array([np.median(table[table[:, 0] // 300 == part, 1:], axis=0) for part in range(6)])
    print(f"\n{ready['models']}; {len(table)} queries; {reports}; shed {[camera['shed'] for camera in cameras]}")
    print(f"MB, threads and files, each five minutes:\n{stretches.round()}\nat most {table[:, 1:].max(0).round()}")
    assert [camera["state"] for camera in cameras] == ["live"] * 4
    assert not ready["faults"] and "Traceback" not in server.log
    assert table[:, 1].max() < MAX_MEMORY_MB
    # The first ten minutes fill the calibration's sample and the linker's window.
    assert (stretches[-1] <= stretches[2] * [1.05, 1, 1] + [0, 2, 4]).all()
