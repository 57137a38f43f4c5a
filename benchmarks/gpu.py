"""How many streams a GPU host holds: each network's rate at each batch size, and then the whole pipeline's.

python benchmarks/gpu.py VIDEO [--streams N]    the video is run as that many cameras at once
"""

import argparse
import os
import time
from pathlib import Path

import numpy as np

from passerby.config import load_settings
from passerby.hub.replay import replay
from passerby.inference.catalogue import Role
from passerby.inference.detector import COMMON_HW
from passerby.inference.library import Library
from passerby.inference.networks import Networks, open_export
from passerby.inference.sessions import GPU_BATCH_SIZES, Runtime
from passerby.video.recording import Recording
from passerby.worker.recorded import open_reports

CALLS = 10


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("video", type=Path)
    parser.add_argument("--streams", type=int, default=100)
    args, settings = parser.parse_args(), load_settings({}, {"PASSERBY_DEVICE": "cuda", **os.environ})
    exports, runtime = (
        Library(settings.cache, settings.weights).provide(settings.models or "standard"),
        Runtime(settings.device, args.streams),
    )
    networks = Networks(exports, runtime)
    detector = networks.detector
    for role, export in exports.items():
        network = open_export(export, runtime, 1)
        wide_hw = detector.input_size(COMMON_HW, detector.scale_for(COMMON_HW, detector.zooms[0]))
        for size in GPU_BATCH_SIZES:
            network(
                rows := np.zeros((size, *(wide_hw if role is Role.DETECTOR else export.model.size_hw), 3), np.uint8)
            )
            started_s = time.perf_counter()
            for _ in range(CALLS):
                network(rows)
            print(f"{export.model.name}, batch {size}: {CALLS * size / (time.perf_counter() - started_s):.0f} a second")
    recordings = [Recording(args.video) for _ in range(args.streams)]
    reports, started_s = open_reports(recordings, networks, settings), time.perf_counter()
    replay(reports, networks.encoders)
    print(f"{sum(r.seconds_read for r in recordings) / (time.perf_counter() - started_s):.1f} streams")


if __name__ == "__main__":
    main()
