"""For both Redis benchmarks: the reports that workers make of real footage, and a Redis like the deployed one."""

import argparse
import os
import pickle
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import redis

from passerby.config import load_settings
from passerby.inference.library import Library
from passerby.inference.networks import Networks
from passerby.inference.sessions import Runtime
from passerby.records import Floats, Tracklet
from passerby.video.recording import Recording
from passerby.worker.pipeline import Pipeline
from tests.rig.processes import Redis


@dataclass(frozen=True)
class Footage:
    reports: list[tuple[float, Tracklet]]  # each with when it was made, in that order
    cameras: dict[str, tuple[Floats, tuple[int, int]]]  # each one's frame times and size


def arguments(description: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("footage", type=Path, help="a folder with one .mp4 for each camera")
    parser.add_argument("--keep", type=Path, metavar="FILE", help="save the reports here, or read them if it exists")
    return parser


def prepare(args: argparse.Namespace) -> tuple[Networks, Footage]:
    """The PASSERBY_ variables choose the models."""
    settings = load_settings({}, os.environ)
    exports = Library(settings.cache, settings.weights).provide(settings.models or "standard")
    networks = Networks(exports, Runtime(settings.device))
    if args.keep and args.keep.exists():
        return networks, pickle.loads(args.keep.read_bytes())
    reports, cameras = [], {}
    for path in sorted(args.footage.glob("*.mp4")):
        recording, pipeline = Recording(path), Pipeline(path.stem, networks, settings.gait, settings.detections_per_s)
        for update in pipeline.recorded(recording.frames()):
            reports += [(update.time_s, report) for report in update.tracklets]
        cameras[path.stem] = np.array(recording.frame_times_s), recording.size_hw
    footage = Footage(sorted(reports, key=lambda made: made[0]), cameras)
    if args.keep:
        args.keep.write_bytes(pickle.dumps(footage))
    return networks, footage


def later(report: Tracklet, by_s: float) -> Tracklet:
    walk = report.walk and replace(report.walk, times_s=report.walk.times_s + by_s)
    return replace(report, times_s=report.times_s + by_s, walk=walk)


def start_redis(stack: ExitStack, folder: Path) -> Redis:
    server = stack.enter_context(Redis(folder / "redis"))
    redis.Redis.from_url(server.url).config_set("appendfsync", "always")
    return server
