"""iLIDS-VID (Wang et al., ECCV 2014) and MARS (Zheng et al., ECCV 2016)."""

from pathlib import Path

import numpy as np
from scipy.io import loadmat
from scipy.io.matlab import MatReadError

from passerby.errors import PasserbyError
from passerby.records import Ints
from passerby_models.appearance.datasets.layout import JUNK, Clip, Split, pictures_in, root_of

ILIDS_CAMERAS = ("i-LIDS-VID/sequences/cam1", "i-LIDS-VID/sequences/cam2")
ILIDS_SPLITS = "train-test people splits/train_test_splits_ilidsvid.mat"
MARS_PARTS = ("train", "test")


def _matrix(path: Path, name: str) -> Ints:
    try:
        return loadmat(path)[name].astype(np.int64)
    except KeyError, ValueError, IndexError, OSError, MatReadError:
        raise PasserbyError(f"{path} is not a MATLAB file with the matrix {name}") from None


def _numbered(path: Path, numbers: Ints, count: int, things: str) -> Ints:
    """MATLAB counts from 1."""
    if numbers.min() < 1 or numbers.max() > count:
        raise PasserbyError(f"{path} counts {things} from {numbers.min()} to {numbers.max()}, and there are {count}")
    return numbers - 1


def read_ilids(folder: Path) -> list[Split]:
    """Each split tests on its first half of the people, with camera 1 as queries, and trains on the rest."""
    root = root_of(folder, "iLIDS-VID", *ILIDS_CAMERAS, ILIDS_SPLITS)
    names = sorted({path.name for camera in ILIDS_CAMERAS for path in (root / camera).glob("person*")})
    first, second = (
        [Clip(person, camera, pictures_in(root / place / name, ".png")) for person, name in enumerate(names, 1)]
        for camera, place in enumerate(ILIDS_CAMERAS, 1)
    )
    splits = []
    for people in _numbered(root / ILIDS_SPLITS, _matrix(root / ILIDS_SPLITS, "ls_set"), len(names), "people"):
        tested, trained = map(sorted, np.array_split(people, 2))
        train = [side[row] for row in trained for side in (first, second)]
        splits.append(Split(train, [first[row] for row in tested], [second[row] for row in tested]))
    return splits


def read_mars(folder: Path) -> list[Split]:
    """As in the authors' evaluation, the queries stay in the gallery, where other cameras' queries may find them."""
    needed = ("bbox_{}", "info/{}_name.txt", "info/tracks_{}_info.mat")
    root = root_of(folder, "MARS", *(name.format(part) for part in MARS_PARTS for name in needed), "info/query_IDX.mat")
    train, test = (_mars_clips(root, part) for part in MARS_PARTS)
    listed = root / "info/query_IDX.mat"
    query = [test[row] for row in _numbered(listed, _matrix(listed, "query_IDX").ravel(), len(test), "tracklets")]
    return [Split(*([clip for clip in side if clip.person != JUNK] for side in (train, query, test)))]


def _mars_clips(root: Path, part: str) -> list[Clip]:
    names, info = (root / f"info/{part}_name.txt").read_text("utf-8-sig").split(), root / f"info/tracks_{part}_info.mat"
    rows, clips = _matrix(info, f"track_{part}_info"), []
    for (first, last), (person, camera) in zip(
        _numbered(info, rows[:, :2], len(names), "pictures"), rows[:, 2:].tolist(), strict=True
    ):
        own = root / f"bbox_{part}" / names[first][:4]
        clips.append(Clip(person, camera, tuple(own / name for name in names[first : last + 1])))
        if person != JUNK and not clips[-1].paths[0].is_file():
            raise PasserbyError(f"{clips[-1].paths[0]} is listed in {part}_name.txt, and is missing")
    return clips
