"""Readers for the public skeleton sets, in the layouts that their publishers and GaitGraph distribute."""

import csv
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np

from passerby.errors import PasserbyError
from passerby.inference.joints import COCO_JOINTS
from passerby.records import Floats, Walk
from passerby_models.gait.datasets.labelled import LabelledWalk, pieces, pinned

POSE_VALUES = 3 * COCO_JOINTS
# KGBD's rows for COCO's joints. Kinect has one head point, which stands for all five.
KINECT_ROWS = [0, 0, 0, 0, 0, 3, 2, 5, 4, 7, 6, 13, 12, 15, 14, 17, 16]
KINECT_JOINTS = 20
KINECT_ANKLES, KINECT_FEET = [16, 17], [18, 19]
PIXELS_A_METRE = 100.0
MIN_TOES_AHEAD_M = 0.015  # over a stride; less means that the person is turning


def read_casia_b(path: Path, fps: float) -> Iterator[LabelledWalk]:
    """GaitGraph's CSV: a header, then `./SUBJECT-CONDITION-NUMBER-VIEW/FRAME.jpg` and 51 numbers a row."""
    recordings: dict[str, dict[int, Floats]] = defaultdict(dict)
    with path.open(newline="", errors="replace") as file:
        rows = csv.reader(file)
        next(rows, None)
        for row in filter(None, rows):
            place = f"{path}, line {rows.line_num}"
            name = re.fullmatch(r"[^/]*/(\d+-[^/]+)/(\d+)\.\w+", row[0])
            if name is None:
                raise PasserbyError(f"{place}: the first field is not ./SUBJECT-CONDITION-NUMBER-VIEW/FRAME.jpg")
            recordings[name[1]][int(name[2])] = _pose(row[1:], place)
    for recording, poses in recordings.items():
        yield from pieces(recording.split("-")[0], recording, _walk(poses, fps))


def read_gait3d(folder: Path, fps: float) -> Iterator[LabelledWalk]:
    """`2D_Poses/PERSON/CAMERA_VIDEO/SEQUENCE/human_crop_fFRAME.txt`."""
    return _read_pose_folders(folder, folder.glob("*/*/*/"), r"human_crop_f(\d+)\.txt", fps)


def read_grew(folder: Path, fps: float) -> Iterator[LabelledWalk]:
    """`train/PERSON/SEQUENCE/FRAME_2d_pose.txt`."""
    return _read_pose_folders(folder, folder.glob("*/*/"), r"(\d+)_2d_pose\.txt", fps)


def _read_pose_folders(root: Path, sequences: Iterable[Path], pattern: str, fps: float) -> Iterator[LabelledWalk]:
    """Each file is one pose within its own crop: the crop's two sizes, then 51 numbers, with commas between."""
    for sequence in sorted(sequences):
        poses = {
            int(name[1]): _pose(file.read_text(errors="replace").strip().split(",")[2:], str(file))
            for file in sequence.iterdir()
            if (name := re.fullmatch(pattern, file.name))
        }
        if poses:
            walk, recording = _walk(poses, fps), sequence.relative_to(root)
            yield from pieces(recording.parts[0], str(recording), Walk(walk.times_s, pinned(walk.joints)))


def read_kgbd(folder: Path, fps: float) -> Iterator[LabelledWalk]:
    """`Data/PersonNNN/N.txt`, a line of `Joint;x;y;z` in metres. Depth is dropped, and the turns are cut out."""
    for file in sorted(folder.glob("Person*/*.txt")):
        try:
            kinect = np.loadtxt(file, delimiter=";", usecols=(1, 2)).reshape(-1, KINECT_JOINTS, 2)
        except ValueError as error:
            raise PasserbyError(f"{file} is not KGBD's {KINECT_JOINTS} lines of Joint;x;y;z a pose") from error
        xy = kinect[:, KINECT_ROWS] * (PIXELS_A_METRE, -PIXELS_A_METRE)
        joints = pinned(np.dstack([xy, np.ones(xy.shape[:2])]))  # the sensor turned to follow each walker
        toes_ahead_m = (kinect[:, KINECT_FEET, 0] - kinect[:, KINECT_ANKLES, 0]).mean(axis=1)
        second = np.ones(min(round(fps), len(kinect)))
        facing = np.convolve(toes_ahead_m, second / len(second), mode="same")
        facing = np.sign(facing) * (np.abs(facing) > MIN_TOES_AHEAD_M)
        for rows in np.split(np.arange(len(kinect)), np.flatnonzero(np.diff(facing)) + 1):
            if facing[rows[0]]:
                yield from pieces(file.parent.name, file.stem, Walk(rows / fps, joints[rows]))


def _pose(fields: Sequence[str], place: str) -> Floats:
    try:
        return np.array(fields, dtype=np.float32).reshape(COCO_JOINTS, 3)
    except ValueError as error:
        raise PasserbyError(f"{place}: a pose must be {POSE_VALUES} numbers") from error


def _walk(poses: dict[int, Floats], fps: float) -> Walk:
    frames = sorted(poses)
    return Walk(np.array(frames) / fps, np.array([poses[frame] for frame in frames]))
