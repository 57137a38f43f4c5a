"""Cameras that go silent, reset, send garbage, change size or jump in time, all at once beside a sound one."""

import subprocess
import time
from contextlib import ExitStack
from datetime import datetime

import pytest

from passerby.video.clock import CaptureClock
from tests.faults.relay import Relay
from tests.rig.processes import Rtsp, Server, eventually, program

BREAKS = ("silent", "reset", "garbage")
JUMPS_S = {"ahead": 3600, "back": -3600}
RECOVERY_S = 10


def blank(path, *sizes):
    """Two seconds of each size, in one stream, with a key frame each second."""
    for number, size in enumerate(sizes):
        source = [
            "-f",
            "lavfi",
            "-i",
            f"color=gray:size={size}:rate=5:duration=2",
            "-output_ts_offset",
            str(2 * number),
        ]
        output = ["-c:v", "libx264", "-preset", "ultrafast", "-g", "5", "-f", "mpegts", "-"]
        with path.open("ab") as file:
            subprocess.run([program("ffmpeg"), "-v", "error", *source, *output], stdout=file, check=True)
    return path


@pytest.mark.parametrize("lasting_s", [0, pytest.param(30, marks=pytest.mark.soak)])
def test_each_is_reported_and_recovers_and_the_others_go_on(tmp_path, networks, lasting_s):
    with ExitStack() as stack:
        rtsp = stack.enter_context(Rtsp(tmp_path))
        stack.enter_context(rtsp.feed("sound", blank(tmp_path / "sound.ts", "160x120")))
        stack.enter_context(rtsp.feed("resized", blank(tmp_path / "resized.ts", "160x120", "320x240")))
        server = stack.enter_context(Server(tmp_path, detections_per_s=1))
        eventually(lambda: rtsp.is_fed("sound") and rtsp.is_fed("resized"))
        relays = {id: stack.enter_context(Relay(rtsp.port)) for id in (*BREAKS, *JUMPS_S)}
        relayed = [{"id": id, "source": f"rtsp://127.0.0.1:{relay.port}/sound"} for id, relay in relays.items()]
        for camera in (rtsp.camera("resized"), {}, *relayed):
            server.api.post("/v1/cameras", json=rtsp.camera("sound") | camera).raise_for_status()

        def cameras():
            return {camera["id"]: camera for camera in server.items("/v1/cameras")}

        def told(kind):
            return {event["camera"] for event in server.items("/v1/events", type=kind)}

        eventually(lambda: all(camera["rate_hz"] for camera in cameras().values()))
        for id in BREAKS:
            relays[id].fault = id
        for id, shift_s in JUMPS_S.items():
            relays[id].shift_s = shift_s
        until_s = time.monotonic() + lasting_s
        eventually(lambda: told("camera.down") >= set(BREAKS) and time.monotonic() > until_s, lasting_s + 60)
        assert all(cameras()[id]["last_error"] for id in BREAKS)

        for id in BREAKS:
            relays[id].fault = None
        back_s = time.monotonic()
        eventually(lambda: all(camera["state"] == "live" for camera in cameras().values()))
        if lasting_s:
            print(f"\nall live {(taken_s := time.monotonic() - back_s):.1f} s after their return")
            assert taken_s < RECOVERY_S
        eventually(lambda: told("camera.up") >= set(BREAKS))

        assert {"camera resized changed to 320x240", "camera resized changed to 160x120"} <= {
            line.partition("WARNING ")[2] for line in server.log.splitlines()
        }
        for id in JUMPS_S:
            assert cameras()[id]["last_error"].startswith("its timestamps jumped by ")
            view = eventually(lambda id=id: server.api.get(f"/v1/cameras/{id}/view").json().get("time"))
            assert abs(datetime.fromisoformat(view).timestamp() - time.time()) < 600
        assert [cameras()[id]["reconnects"] for id in ("sound", "resized", *JUMPS_S)] == [0] * 4
        assert "w0rd" not in server.log and "Traceback" not in server.log


@pytest.mark.parametrize("paced", [False, True])
@pytest.mark.parametrize("jump_s", [20, -20, 3600])
def test_capture_times_go_on_evenly_across_a_jump(paced, jump_s):
    clock, now_s = CaptureClock(paced), 1e9
    times_s = [clock.capture_time(step / 5 + jump_s * (step == 3), now_s + step / 5) for step in range(4)]
    assert [time_s - now_s for time_s in times_s] == pytest.approx([0, 0.2, 0.4, 0.6], abs=1e-3)
    assert clock.jump_s == pytest.approx(jump_s + 0.2)


def test_capture_times_follow_a_host_clock_that_is_set_back():
    clock = CaptureClock(paced=False)
    clock.capture_time(0, 1e9)
    assert clock.capture_time(0.2, 1e9 - 3600) == pytest.approx(1e9 - 3600, abs=1e-3)
