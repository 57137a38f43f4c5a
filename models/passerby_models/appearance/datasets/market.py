"""Market-1501 (Zheng et al., ICCV 2015)."""

import re
from collections import defaultdict
from pathlib import Path

import numpy as np

from passerby.errors import PasserbyError
from passerby.records import NoGait, Signature, Tracklet
from passerby_models.appearance.datasets.layout import JUNK, Clip, Split, pictures_in, root_of

FOLDERS = ("bounding_box_train", "query", "bounding_box_test")
RATE_HZ = 25
SEQUENCE_S = 1e5  # longer than any


def _labels(path: Path) -> tuple[int, ...]:
    """Person, camera, sequence and frame."""
    if not (named := re.match(r"(-?\d+)_c(\d+)s(\d+)_(\d+)", path.name)):
        raise PasserbyError(f"{path} is not named as Market-1501's pictures are, such as 0002_c1s1_000451_03.jpg")
    return tuple(map(int, named.groups()))


def read(folder: Path) -> list[Split]:
    """For training, a person's pictures in one camera and sequence make a clip. The test is on single pictures."""
    root = root_of(folder, "Market-1501", *FOLDERS)
    train, *tested = ([p for p in pictures_in(root / name, ".jpg") if _labels(p)[0] != JUNK] for name in FOLDERS)
    together = defaultdict(list)
    for path in train:
        together[_labels(path)[:3]].append(path)
    query, gallery = ([Clip(_labels(path)[0], _labels(path)[1], (path,)) for path in side] for side in tested)
    return [Split([Clip(key[0], key[1], tuple(paths)) for key, paths in together.items()], query, gallery)]


def unlabelled(split: Split) -> list[Tracklet]:
    """The training clips as a site would have them, with a camera, times and crops, but no person and no vectors."""
    tracklets, blank = [], Signature(np.zeros((0, 0)), np.zeros(0), 0, NoGait.STILL_PICTURE, "")
    for number, clip in enumerate(split.train):
        times_s = np.unique(
            [SEQUENCE_S * sequence + frame / RATE_HZ for *_, sequence, frame in map(_labels, clip.paths)]
        )
        boxes = np.tile([0.0, 0, 40, 100], (len(times_s), 1)) + 1000 * number  # each in a place of its own
        crops = tuple(path.read_bytes() for path in clip.paths)
        tracklets.append(Tracklet(str(number), str(clip.camera), times_s, boxes, blank, crops))
    return sorted(tracklets, key=lambda tracklet: (tracklet.start_s, tracklet.camera))
