"""Site calibration on a site that it was not developed on: Market-1501, fitted on the training split.

    python benchmarks/market.py FOLDER    which holds bounding_box_train, bounding_box_test and query

One person's crops in one camera and sequence are taken for a tracklet. Two tracklets whose frames interleave are
taken to have been seen together. No label joins two cameras.
"""

import argparse
import os
import re
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

from passerby.config import load_settings
from passerby.identity.calibration import Calibration, calibrate
from passerby.inference.library import Library
from passerby.inference.networks import Networks
from passerby.inference.sessions import Runtime, cores
from passerby.records import Encoders, NoGait, Signature, Tracklet
from passerby.video.photo import from_jpeg

RATE_HZ = 25
Split = tuple[np.ndarray, np.ndarray]  # [N, 4] of person, camera, sequence and frame; [N, D] vectors


def embed(folder: Path, networks: Networks) -> Split:
    paths = [path for path in sorted(folder.glob("*.jpg")) if not path.name.startswith("-1")]
    labels = np.array([re.findall(r"\d+", path.name)[:4] for path in paths], int)
    with ThreadPoolExecutor(cores()) as pool:
        return labels, np.concatenate(
            [*pool.map(lambda path: networks.appearance([from_jpeg(path.read_bytes())]), paths)]
        )


def fit(train: Split, encoders: Encoders) -> Calibration:
    (labels, vectors), groups = train, defaultdict(list)
    for row, label in enumerate(labels.tolist()):
        groups[tuple(label[:3])].append(row)
    sample = []
    for number, ((_, camera, sequence), rows) in enumerate(groups.items(), 1):
        times_s = 1e6 * sequence + np.unique(labels[rows, 3]) / RATE_HZ
        boxes = np.tile([0.0, 0, 40, 100], (len(times_s), 1)) + 1000 * number  # each in a place of its own
        signature = Signature(vectors[rows], vectors[rows].mean(0), len(rows), NoGait.STILL_PICTURE, encoders.id)
        sample.append((Tracklet(str(number), str(camera), times_s, boxes, signature), -number))
    return calibrate(encoders, 1, sample)


def scores(calibration: Calibration, query: Split, gallery: Split) -> str:
    def embedded(labels: np.ndarray, vectors: np.ndarray) -> np.ndarray:
        no_gait = np.zeros((len(labels), calibration.encoders.gait_size), np.float32)
        return calibration.embed_raw(vectors, no_gait, no_gait[:, 0], labels[:, 1].astype(str).tolist()).appearance

    first, precisions = [], []
    for (person, camera, *_), alike in zip(query[0], embedded(*query) @ embedded(*gallery).T, strict=True):
        same = gallery[0][:, 0] == person
        counted = ~(same & (gallery[0][:, 1] == camera))
        ranks = 1 + (alike[counted] > np.sort(alike[counted & same])[::-1, None]).sum(1)
        first.append(ranks[0] == 1)
        precisions.append(np.mean(np.arange(1, len(ranks) + 1) / ranks))
    return f"rank-1 {100 * np.mean(first):.1f}, mAP {100 * np.mean(precisions):.1f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    args, settings = parser.parse_args(), load_settings({}, os.environ)
    networks = Networks(
        Library(settings.cache, settings.weights).provide(settings.models or "standard"),
        Runtime(settings.device, cores()),
    )
    train, query, gallery = (
        embed(args.folder / name, networks) for name in ("bounding_box_train", "query", "bounding_box_test")
    )
    print("raw:", scores(Calibration.prior(networks.encoders), query, gallery))
    print("calibrated:", scores(fit(train, networks.encoders), query, gallery))


if __name__ == "__main__":
    main()
