"""What every reader gives."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from passerby.inference.joints import HIPS
from passerby.inference.skeleton import FULL_WALK_S
from passerby.records import Floats, Walk


@dataclass(frozen=True, eq=False)
class LabelledWalk:
    person: str
    recording: str  # walks cut from one recording share it, and are never matched with each other in a test
    walk: Walk


Share = Callable[[], Iterable[LabelledWalk]]  # a part of a data set that one process can read by itself


def pieces(person: str, recording: str, walk: Walk) -> Iterator[LabelledWalk]:
    """Cut a long walk into half-overlapping pieces of the length that the service collects."""
    spare_s = max(float(np.ptp(walk.times_s)) - FULL_WALK_S, 0.0) if len(walk.times_s) else 0.0
    count = round(2 * spare_s / FULL_WALK_S) + 1
    if count == 1:
        yield LabelledWalk(person, recording, walk)
        return
    for start_s in walk.times_s.min() + np.linspace(0, spare_s, count):
        rows = (walk.times_s >= start_s) & (walk.times_s <= start_s + FULL_WALK_S)
        yield LabelledWalk(person, recording, Walk(walk.times_s[rows], walk.joints[rows]))


def pinned(joints: Floats) -> Floats:
    """Hold the hips still, for poses whose place in the picture says nothing of where the person went."""
    held = joints.copy()
    held[..., :2] -= joints[:, HIPS, :2].mean(axis=1, keepdims=True)
    return held
