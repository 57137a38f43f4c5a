"""Walks in one .npz file: walk `i` is `keypoints[offsets[i]:offsets[i + 1]]`."""

import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from passerby.errors import PasserbyError
from passerby.records import Walk
from passerby_models.gait.datasets.labelled import LabelledWalk, pieces

JOINT_COUNTS = (17, 21)


@dataclass(frozen=True, eq=False)
class WalkFile:
    path: Path
    walks: list[Walk]
    arrays: dict[str, NDArray[Any]]

    def column(self, name: str) -> NDArray[Any]:
        """An array with a value for each walk, such as `subject`."""
        if name not in self.arrays or self.arrays[name].shape[:1] != (len(self.walks),):
            raise PasserbyError(f"{self.path} needs an array `{name}` with a value for each walk")
        return self.arrays[name]


def read_arrays(path: Path) -> dict[str, NDArray[Any]]:
    try:
        with np.lib.npyio.NpzFile(path.open("rb"), own_fid=True) as data:
            return dict(data)
    except (ValueError, EOFError, zipfile.BadZipFile) as error:
        raise PasserbyError(f"{path} is not an .npz file of plain arrays") from error


def read_walk_file(path: Path, fps: float) -> WalkFile:
    """Poses are `fps` apart, or, if the file has `frame`, at those frame numbers of a video at `fps`."""
    if not 0 < fps < np.inf:
        raise PasserbyError(f"the frame rate must be above 0, not {fps:g}")
    arrays = read_arrays(path)
    if missing := [name for name in ("keypoints", "offsets") if name not in arrays]:
        raise PasserbyError(f"{path} has no array `{missing[0]}`")
    keypoints, offsets = arrays["keypoints"], arrays["offsets"]
    shapes = [(joints, values) for joints in JOINT_COUNTS for values in (2, 3)]
    if keypoints.shape[1:] not in shapes or keypoints.dtype.kind not in "fiu":
        raise PasserbyError(f"{path}: `keypoints` must be numbers, [poses, 17 or 21, 2 or 3], not {keypoints.shape}")
    if offsets.ndim != 1 or offsets.dtype.kind not in "iu" or len(offsets) == 0:
        raise PasserbyError(f"{path}: `offsets` must be whole numbers, one more than there are walks")
    if (np.diff([0, *offsets.tolist(), len(keypoints)]) < 0).any():
        raise PasserbyError(f"{path}: `offsets` must rise, from 0 to at most the {len(keypoints)} poses")
    frames = arrays.get("frame", np.arange(len(keypoints)))
    if frames.shape != keypoints.shape[:1] or frames.dtype.kind not in "fiu" or not np.isfinite(frames).all():
        raise PasserbyError(f"{path}: `frame` must hold one number for each pose")

    joints = np.ones((*keypoints.shape[:2], 3))
    joints[..., : keypoints.shape[2]] = keypoints
    times_s = frames.astype(np.float64) / fps
    return WalkFile(path, [Walk(times_s[start:end], joints[start:end]) for start, end in pairwise(offsets)], arrays)


def read_labelled(path: Path, fps: float) -> Iterator[LabelledWalk]:
    file = read_walk_file(path, fps)
    for number, (subject, walk) in enumerate(zip(file.column("subject"), file.walks, strict=True)):
        yield from pieces(str(subject), str(number), walk)
