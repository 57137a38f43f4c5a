"""500 simulated cameras publish real reports through Redis to a real server, at rising rates.

    python -m benchmarks.redis_load FOOTAGE

A visit plays one real tracklet, report by report with its pictures, at a random camera. So that the site holds a crowd
and not the footage's few people, each pair of cameras mirrors the vectors about their mean in a way of its own.
The machine may be shared, so the ceiling is also given by the server's CPU time: reports for each second of one core.
"""

import json
import os
import re
import secrets
import tempfile
import time
from collections import defaultdict
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path

import numpy as np
import psutil
from pydantic import SecretStr

from benchmarks.redis_footage import Footage, arguments, later, prepare, start_redis
from passerby import codec
from passerby.bus.redis_worker import RedisWorkerBus
from passerby.identity.fusion import unit
from passerby.records import Gait, Tracklet
from tests.faults.cluster import Repeating
from tests.rig.processes import Process, Server, eventually

WORKERS = 5
ENROLLED = 50


class Visits:
    def __init__(self, footage: Footage, cameras: int) -> None:
        grown = defaultdict(list)
        for _, report in footage.reports:
            grown[report.id].append(report)
        self._real, self._random = list(grown.values()), np.random.default_rng(0)
        self._reports_a_visit = len(footage.reports) / len(grown)
        self._mean = np.mean([reports[-1].signature.appearance for reports in self._real], axis=0)
        self._cameras, self._signs = cameras, self._random.choice(np.float32([-1, 1]), (cameras, 4096))
        self.begun = 0

    def during(self, seconds: float, rate: float) -> list[tuple[float, int, str, float, Tracklet]]:
        """Each report's time, camera, new id, shift in time and original. Visits under way at 0 s are included."""
        longest_s = max(reports[-1].end_s - reports[-1].start_s for reports in self._real)
        due = []
        for begin_s in np.arange(-longest_s, seconds, self._reports_a_visit / rate):
            reports, id = self._real[self._random.integers(len(self._real))], secrets.token_hex(8)
            camera, shift_s = int(self._random.integers(self._cameras)), begin_s - reports[0].start_s
            due += [(r.end_s + shift_s, camera, id, shift_s, r) for r in reports if 0 <= r.end_s + shift_s < seconds]
        self.begun += len({id for _, _, id, _, _ in due})
        return sorted(due, key=lambda planned: planned[0])

    def disguised(self, report: Tracklet, camera: int, id: str) -> Tracklet:
        signature, signs, gait = report.signature, self._signs[camera // 2], report.signature.gait
        views, appearance = (
            self._mean + signs[: len(self._mean)] * (vectors - self._mean)
            for vectors in (signature.views, signature.appearance)
        )
        if isinstance(gait, Gait):
            gait = replace(gait, vector=signs[: len(gait.vector)] * gait.vector)
        signature = replace(signature, views=unit(views), appearance=appearance, gait=gait)
        return replace(report, id=id, camera=f"c{camera}", signature=signature, follows=None)


def cpu_s(part: Process) -> float:
    return sum(psutil.Process(part.process.pid).cpu_times()[:4])


def figure(server: Server, name: str) -> float:
    return sum(map(float, re.findall(rf"^passerby_{name}\S* (\S+)$", server.api.get("/metrics").text, re.MULTILINE)))


def stage(
    server: Server, redis: Process, workers: dict[str, RedisWorkerBus], visits: Visits, rate: float, seconds: float
) -> None:
    due, before = visits.during(seconds, rate), np.array([figure(server, "reports_total"), cpu_s(server), cpu_s(redis)])
    start_s = time.time()
    for at_s, camera, id, shift_s, report in due:
        time.sleep(max(start_s + at_s - time.time(), 0))
        workers[f"c{camera}"].publish([visits.disguised(later(report, start_s + shift_s), camera, id)])
    ended_s, waiting = time.time(), figure(server, "bus_waiting")
    eventually(
        lambda: not any(len(w.backlog) for w in workers.values()) and not figure(server, "bus_waiting"), 900, 0.5
    )
    taken, server_s, redis_s = np.array([figure(server, "reports_total"), cpu_s(server), cpu_s(redis)]) - before
    print(
        f"offered {len(due) / (ended_s - start_s):4.0f}/s  taken {taken / (time.time() - start_s):4.0f}/s",
        f" waiting at the end {waiting:5.0f}, for {time.time() - ended_s:4.1f} s",
        f" server {1000 * server_s / taken:.2f} ms a report = {taken / server_s:4.0f}/s a core",
        f" Redis {1000 * redis_s / taken:.2f} ms  {psutil.Process(server.process.pid).memory_info().rss / 1e6:.0f} MB",
        f" load {os.getloadavg()[0]:.1f}",
        flush=True,
    )


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--cameras", type=int, default=500)
    parser.add_argument("--rates", type=float, nargs="+", default=[100, 250, 500], help="reports a second, in all")
    parser.add_argument("--seconds", type=float, default=30, help="at each rate")
    args = parser.parse_args()
    networks, footage = prepare(args)
    visits, size_kb = Visits(footage, args.cameras), np.mean([len(codec.pack(r)) for _, r in footage.reports]) / 1000
    seen_s = sum(times_s[-1] for times_s, _ in footage.cameras.values())
    print(f"{size_kb:.1f} kB a report; a camera of this footage makes {len(footage.reports) / seen_s:.1f} a second")
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        cameras = [{"id": f"c{number}", "source": "simulated.mp4"} for number in range(args.cameras)]
        (folder / "cameras.yml").write_text(json.dumps({"cameras": cameras}))
        redis = start_redis(stack, folder)
        models = {name: os.getenv(f"PASSERBY_{name.upper()}") for name in ("models", "weights", "cache")}
        server = stack.enter_context(Server(folder, redis=redis.url, config=folder / "cameras.yml", **models))
        buses = [RedisWorkerBus(SecretStr(redis.url), networks.encoders.id, 1) for _ in range(WORKERS)]
        for bus in buses:
            stack.enter_context(closing(bus))
            stack.enter_context(Repeating(lambda bus=bus: bus.heartbeat({}), 0.25))
        eventually(lambda: all(len(bus.heartbeat({}).cameras) >= args.cameras // WORKERS for bus in buses))
        workers = {camera.id: bus for bus in buses for camera in bus.heartbeat({}).cameras}
        for number, rate in enumerate(args.rates):
            stage(server, redis, workers, visits, rate, args.seconds)
            for seen in server.items("/v1/tracklets", min_clean_crops=4, limit=ENROLLED) if number == 0 else ():
                server.api.post("/v1/enroll", data={"name": seen["id"], "tracklet_id": seen["id"]}).raise_for_status()
        lost, dead, size = (figure(server, name) for name in ("camera_lost_total", "bus_dead_letters", "gallery_bytes"))
        stored = server.api.get("/v1/tracklets.csv").text.count("\n") - 1
        print(f"{stored} of {visits.begun} tracklets stored, {size / stored / 1000:.0f} kB each; {lost=} {dead=}")


if __name__ == "__main__":
    main()
