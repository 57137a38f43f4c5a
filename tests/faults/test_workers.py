"""Real workers on real footage: one is paused, and then one is killed."""

import signal
import subprocess
import time
from contextlib import ExitStack
from datetime import UTC, datetime

import pytest
from pydantic import SecretStr

from passerby.bus.interface import Plan
from passerby.bus.redis_hub import RedisHubBus
from tests.rig.processes import Process, Redis, Rtsp, Server, environment, eventually, passerby, program

MOVE_S = 10
PATIENCE_S = 180


def short_loop(clip, path):
    """Four seconds, so that the same people come again and again."""
    cut = ["-t", "4", "-c:v", "libx264", "-preset", "ultrafast", "-g", "10"]
    subprocess.run([program("ffmpeg"), "-v", "error", "-i", clip, *cut, path], check=True)
    return path


class Site:
    def __init__(self, stack, folder, clips):
        rtsp, redis = stack.enter_context(Rtsp(folder)), stack.enter_context(Redis(folder / "redis"))
        command, env = ["passerby", "worker"], environment(redis=redis.url)
        self.workers = [stack.enter_context(Process(folder, command, env)) for _ in range(2)]
        self.server = stack.enter_context(Server(folder, redis=redis.url, detections_per_s=3, gait=False))
        eventually(lambda: len(self.server.api.get("/readyz").json().get("workers", ())) == 2, PATIENCE_S)
        loop = short_loop(clips["east"], folder / "loop.mp4")  # the other camera starts with nobody in clear view
        for name in clips:
            stack.enter_context(rtsp.feed(name, loop))
            self.server.api.post("/v1/cameras", json=rtsp.camera(name)).raise_for_status()

    def run_by(self, worker):
        live = [camera for camera in self.server.items("/v1/cameras") if camera["state"] == "live"]
        return [camera["id"] for camera in live if f"-{worker.process.pid}-" in camera["worker"]]

    def people(self, camera, **when):
        return {seen["person_id"] for seen in self.server.items("/v1/tracklets", camera=camera, **when)}


@pytest.mark.parametrize("pause_s", [0, pytest.param(60, marks=pytest.mark.soak)])
def test_its_cameras_move_and_people_keep_their_identities(tmp_path, networks, clips, pause_s):
    with ExitStack() as stack:
        site = Site(stack, tmp_path, clips)
        for fault, (failing, other) in ((signal.SIGSTOP, site.workers), (signal.SIGKILL, site.workers[::-1])):
            [camera] = eventually(lambda f=failing, o=other: site.run_by(o) and site.run_by(f), PATIENCE_S)
            eventually(lambda camera=camera: site.people(camera, min_clean_crops=3), PATIENCE_S, 0.5)
            failing.process.send_signal(fault)
            failed, failed_s = datetime.now(UTC).isoformat(), time.monotonic()
            eventually(lambda other=other: len(site.run_by(other)) == 2, PATIENCE_S)
            moved, taken_s = datetime.now(UTC).isoformat(), time.monotonic() - failed_s

            def kept(camera=camera, failed=failed, moved=moved):
                return site.people(camera, until=failed) & site.people(camera, since=moved)

            eventually(kept, PATIENCE_S, 0.5)
            eventually(lambda camera=camera: site.server.api.get(f"/v1/cameras/{camera}/snapshot").is_success)
            if pause_s:
                eventually(lambda failed_s=failed_s: time.monotonic() - failed_s > pause_s, 2 * pause_s)
                known = site.people(camera, until=failed, min_clean_crops=3)
                print(f"\n{fault.name}: live elsewhere in {taken_s:.1f} s; {len(known & kept())} of {len(known)} kept")
                assert taken_s < MOVE_S
            failing.process.send_signal(signal.SIGCONT)
        assert not any("Traceback" in part.log or "w0rd" in part.log for part in (site.server, *site.workers))


def test_a_worker_with_other_models_or_a_wrong_password_stops_with_the_reason(tmp_path, networks):
    with Redis(tmp_path) as redis:
        RedisHubBus(SecretStr(redis.url)).announce(Plan(encoders="others"))
        unfit, locked_out = (passerby("worker", redis=url) for url in (redis.url, redis.url.replace("s3cret", "wrong")))
    assert (unfit.returncode, locked_out.returncode) == (1, 1)
    assert f"refused: its models are {networks.encoders.id}, and the gallery's are others" in unfit.stderr
    assert locked_out.stderr == f"passerby: Redis at redis://127.0.0.1:{redis.port} refused the password\n"
