"""Hold several RTSP cameras for a while, and report start-up, lag, shed work, first identities, queries and memory.

python -m benchmarks.live VIDEO... --cameras 6 --minutes 10    H.264 files, which are played in turn as cameras
"""

import argparse
import os
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from datetime import datetime
from pathlib import Path

import numpy as np
import psutil

from tests.rig.processes import Rtsp, Server, eventually


def seconds(stamp: str) -> float:
    return datetime.fromisoformat(stamp).timestamp()


def cpu_seconds(process: psutil.Process) -> float:
    return sum(sum(each.cpu_times()[:2]) for each in (process, *process.children()))


def spread(values: list[float], unit: str) -> str:
    return f"median {np.median(values):.2f} {unit}, p95 {np.percentile(values, 95):.2f} {unit}, of {len(values)}"


def query_by_crops(server: Server, times_ms: list[float], stopped: threading.Event) -> None:
    seen = eventually(lambda: server.items("/v1/tracklets", min_clean_crops=6), 300)
    server.api.post("/v1/enroll", data={"name": "Benchmark", "tracklet_id": seen[0]["id"]}).raise_for_status()
    while not stopped.wait(0.5):
        crop = server.api.get(server.items("/v1/tracklets", min_clean_crops=4, limit=1)[0]["thumbnail"]).content
        started_s = time.perf_counter()
        server.api.post("/v1/query", files={"file": crop})
        times_ms.append(1000 * (time.perf_counter() - started_s))


def send_clips(server: Server, clip: Path, stopped: threading.Event) -> None:
    while not stopped.is_set():
        server.api.post("/v1/query", files={"file": clip.read_bytes()}, data={"choice": 0}, timeout=None)


def watch(server: Server, minutes: float) -> None:
    lags_s, firsts_s, memory_mb, known = [], [], [], {seen["id"] for seen in server.items("/v1/tracklets", limit=500)}
    started_s, process = time.time(), psutil.Process(server.process.pid)
    cpu_s = cpu_seconds(process)
    while time.time() - started_s < 60 * minutes:
        time.sleep(0.25)
        cameras = server.items("/v1/cameras")
        lags_s += [camera["lag_s"] for camera in cameras]
        memory_mb.append(sum(each.memory_info().rss for each in (process, *process.children())) / 1e6)
        for seen in server.items("/v1/tracklets", limit=5 + len(cameras)):
            if seen["id"] not in known:
                known.add(seen["id"])
                firsts_s.append(time.time() - seconds(seen["start"]))
    third, served = (
        len(memory_mb) // 3,
        [len(server.items("/v1/tracklets", camera=c["id"], limit=500)) for c in cameras],
    )
    print(f"lag: {spread(lags_s, 's')}, at most {max(lags_s):.2f} s\nfirst identity: {spread(firsts_s, 's')}")
    print(
        f"shed steps: {sum(camera['shed'] for camera in cameras)}; tracklets a camera: {min(served)} to {max(served)}"
    )
    print("memory in each third, MB:", *(round(max(memory_mb[n * third : (n + 1) * third])) for n in range(3)))
    print(f"cores used: {(cpu_seconds(process) - cpu_s) / (time.time() - started_s):.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("videos", nargs="+", type=lambda path: Path(path).resolve())
    parser.add_argument("--cameras", type=int, default=6)
    parser.add_argument("--minutes", type=float, default=10)
    parser.add_argument("--queries", action="store_true", help="query by a crop twice a second")
    parser.add_argument("--clips", action="store_true", help="keep uploading the first video as a query")
    args, stopped, times_ms = parser.parse_args(), threading.Event(), list[float]()
    models = {name: os.environ.get(f"PASSERBY_{name.upper()}") for name in ("models", "weights", "cache")}
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        started_s = time.perf_counter()
        server = stack.enter_context(Server(folder, **models))
        server.api.get("/readyz").raise_for_status()
        print(f"ready in {time.perf_counter() - started_s:.1f} s")
        rtsp = stack.enter_context(Rtsp(folder))
        for number in range(args.cameras):
            stack.enter_context(rtsp.feed(name := f"c{number}", args.videos[number % len(args.videos)]))
            server.api.post("/v1/cameras", json=rtsp.camera(name)).raise_for_status()
        eventually(lambda: all(camera["state"] == "live" for camera in server.items("/v1/cameras")), 300)
        jobs = [(query_by_crops, times_ms)] * args.queries + [(send_clips, args.videos[0])] * args.clips
        pool = stack.enter_context(ThreadPoolExecutor())
        stack.callback(stopped.set)
        running = [pool.submit(job, server, argument, stopped) for job, argument in jobs]
        watch(server, args.minutes)
        stopped.set()
        for job in running:
            job.result()
        if times_ms:
            print(f"query by crop: {spread(times_ms, 'ms')}")


if __name__ == "__main__":
    main()
