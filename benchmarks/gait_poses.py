"""Estimate the KTH walks again with another pose model, at the service's rate, for `gait_robustness.py`."""

import argparse
from itertools import pairwise
from pathlib import Path

import av
import numpy as np
from scipy.ndimage import median_filter

from passerby.inference.catalogue import Role
from passerby.inference.joints import ANKLES, HEAD, HIPS
from passerby.inference.library import Library
from passerby.inference.pose import PoseEstimator
from passerby.inference.sessions import Runtime
from passerby.records import Floats

EVERY = 2  # of 25 frames a second
CROWN, SOLE = 0.09, 0.06  # how far a person's box reaches past the head's joints and the ankles


def boxes_around(joints: Floats) -> Floats:
    top, bottom = joints[:, HEAD, 1].min(axis=1), joints[:, ANKLES, 1].max(axis=1)
    middle, height = joints[:, HIPS, 0].mean(axis=1), bottom - top
    top, bottom = median_filter([top - CROWN * height, bottom + SOLE * height], (1, 5), mode="nearest")
    return np.column_stack([middle - height / 4, top, middle + height / 4, bottom])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("walks", type=Path, help="KTH's walks.npz")
    parser.add_argument("videos", type=Path, help="the folder of personNN_walking_dN_uncomp.avi")
    parser.add_argument("--cache", type=Path, required=True, help="as PASSERBY_CACHE")
    parser.add_argument("--models", default="open", help="as PASSERBY_MODELS")
    parser.add_argument("--out", type=Path, required=True)
    args = parser.parse_args()

    export = Library(args.cache).provide(args.models)[Role.POSE]
    pose = PoseEstimator(export.model, Runtime("cpu").open(export.path, 1))
    kth = dict(np.load(args.walks))
    rows = [np.arange(start, end, EVERY) for start, end in pairwise(kth["offsets"])]
    skeletons = []
    for own, subject, condition in zip(rows, kth["subject"], kth["condition"], strict=True):
        with av.open(args.videos / f"person{subject:02}_walking_d{condition}_uncomp.avi") as video:
            frames = list(video.decode(video=0))
        pictures = [frames[number].to_ndarray(format="rgb24") for number in kth["frame"][own]]
        boxes = boxes_around(kth["keypoints"][own].astype(float))
        skeletons.append(pose(list(map(pose.crop, pictures, boxes, strict=True))))
    kth["keypoints"], kth["frame"] = np.concatenate(skeletons), kth["frame"][np.concatenate(rows)]
    kth["offsets"] = np.cumsum([0, *map(len, rows)])
    np.savez(args.out, **kth)


if __name__ == "__main__":
    main()
