"""passerby evaluate"""

import argparse
import warnings
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

import motrics
import numpy as np

from passerby.errors import PasserbyError
from passerby.records import Floats

FRAME, PERSON = 0, 1
NOBODIES = 1000  # boxes with no id take these ids in turn, so that they earn next to nothing and the table stays small


def _read(path: Path) -> Floats:
    """[N, 6]: frame, id, left, top, width and height."""
    try:
        with warnings.catch_warnings(action="ignore"):  # of an empty file, which is a camera that saw nobody
            lines = filter(lambda line: line.strip(", \t"), path.read_text("utf-8-sig").splitlines())
            rows = np.loadtxt(lines, delimiter=",", usecols=range(6), ndmin=2, quotechar='"')
    except UnicodeError:
        raise PasserbyError(f"{path} is not UTF-8 text") from None
    except ValueError as error:
        raise PasserbyError(f"{path}: lines must start frame,id,left,top,width,height with commas: {error}") from None
    if not np.isfinite(rows).all():
        raise PasserbyError(f"{path}: row {np.isfinite(rows).all(1).argmin() + 1} holds NaN or infinity")
    if (rows[:, :2] % 1).any() or (rows[:, 4:] < 0).any():
        raise PasserbyError(f"{path}: frames and ids must be whole numbers, and sizes must not be negative")
    return rows


def _frames(cameras: Sequence[Floats], frames: Sequence[Floats]) -> motrics.Frames:
    """The cameras one after another, so that an id means one person in all of them."""
    ids, boxes, nobody = [], [], 0
    for rows, numbers in zip(cameras, frames, strict=True):
        rows = rows[np.argsort(rows[:, FRAME], kind="stable")]
        people = rows[:, PERSON].astype(np.int64)
        unnamed = np.flatnonzero(people < 0)
        people[unnamed], nobody = -1 - (nobody + np.arange(len(unnamed))) % NOBODIES, nobody + len(unnamed)
        corners = np.hstack([rows[:, 2:4], rows[:, 2:4] + rows[:, 4:]])
        for first, stop in pairwise([*rows[:, FRAME].searchsorted(numbers), len(rows)]):
            ids.append(people[first:stop].tolist())
            boxes.append(corners[first:stop])
    return motrics.Frames(ids=ids, boxes=boxes)


def evaluate(args: argparse.Namespace) -> None:
    paths = [path for path in sorted(args.labels.glob("*.txt")) if not path.name.startswith(".")]
    if not paths:
        raise PasserbyError(f"{args.labels} holds no labels: it needs a MOTChallenge file for each camera, CAMERA.txt")
    labels, results = [_read(path) for path in paths], [_read(args.results / path.name) for path in paths]
    frames = [np.union1d(truth[:, FRAME], found[:, FRAME]) for truth, found in zip(labels, results, strict=True)]
    scores = motrics.evaluate(_frames(labels, frames), _frames(results, frames))
    identity, hota = scores.identity, scores.hota
    figures = {"IDF1": identity.idf1, "IDP": identity.idp, "IDR": identity.idr}
    figures |= {"HOTA": hota.hota, "DetA": hota.deta, "AssA": hota.assa}
    print("  ".join(f"{name} {100 * share:.2f}" for name, share in figures.items()))
