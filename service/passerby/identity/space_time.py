"""What place and time alone say about two tracklets of one camera."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from passerby.records import Floats, Ints, Tracklet

MAX_GAP_S = 4.0  # after this, where someone was says little about who is there now
SAME_SPOT = 0.15  # of a person's height: two boxes this close may be one person detected twice
# Where two people cross, a track may end on the wrong one. So two that meet only briefly, and close by, prove little.
BRUSH_S, BRUSHING, BRUSHED = 1.1, 0.6, -4.0  # seconds, heights and log odds
JITTER = 0.15  # of a person's height: how far a half-hidden person's box may be off
WANDER_PER_S = 0.3  # heights a second: how far people stray from the line they were on
COAST_S = 1.0  # how long a person is expected to keep their course
RUNNING_PER_S = 3.0  # heights a second: about 5 m/s
SIZE_SPREAD = 0.15  # of the log of a box's height
VIEW_AREA = 2.0  # square heights: the area in which someone else could as well have turned up
COURSE_S = 0.8


@dataclass(frozen=True, eq=False)
class Path:
    times_s: Floats  # [T]
    places: Floats  # [T, 3]: the box's centre x and y, and its height

    @classmethod
    def of(cls, tracklet: Tracklet) -> Path:
        boxes = tracklet.boxes_xyxy
        places = np.column_stack([(boxes[:, :2] + boxes[:, 2:]) / 2, boxes[:, 3] - boxes[:, 1]])
        return cls(tracklet.times_s, places)

    def at(self, time_s: float) -> Floats:
        return self.places[min(int(self.times_s.searchsorted(time_s)), len(self.places) - 1)]

    def course(self, from_s: float, to_s: float) -> Floats:
        span_s = min(to_s, self.times_s[-1]) - max(from_s, self.times_s[0])
        return (self.at(to_s) - self.at(from_s))[:2] / max(span_s, COURSE_S / 2)


def continuity(a: Path, b: Path) -> float:
    """The log odds that place and time give for one person: -inf if impossible, 0 if they say nothing."""
    if a.times_s[0] > b.times_s[0]:
        a, b = b, a
    left_s, came_s = float(a.times_s[-1]), float(b.times_s[0])
    gap_s = came_s - left_s
    if gap_s > MAX_GAP_S:
        return 0.0
    if gap_s <= 0:
        parted_s = min(left_s, float(b.times_s[-1]))
        spots = [(a.at(time_s), b.at(time_s)) for time_s in (came_s, parted_s)]
        apart = max(abs(here[0] - there[0]) / max(here[2], there[2]) for here, there in spots)
        if apart > BRUSHING or parted_s - came_s > BRUSH_S:
            return -np.inf
        return 0.0 if apart <= SAME_SPOT else BRUSHED
    left, came = a.places[-1], b.places[0]
    height, step = max(left[2], came[2]), came[:2] - left[:2]
    if np.hypot(*step) / height > 3 * JITTER + RUNNING_PER_S * gap_s:
        return -np.inf
    course = (a.course(left_s - COURSE_S, left_s) + b.course(came_s, came_s + COURSE_S)) / 2
    miss = np.hypot(*(step - course * min(gap_s, COAST_S))) / height
    variance = JITTER**2 + (WANDER_PER_S * gap_s) ** 2
    resized = np.log(left[2] / came[2]) ** 2 / (SIZE_SPREAD**2 * (1 + gap_s))
    return max(float(np.log(VIEW_AREA / variance) - miss**2 / (2 * variance) - resized / 2), 0.0)


def pairs_seen_together(tracklets: Sequence[Tracklet]) -> Ints:
    """[P, 2] rows of tracklets that one camera saw in two places at once."""
    paths, pairs = [Path.of(tracklet) for tracklet in tracklets], []
    present: dict[str, list[int]] = {}
    for row in sorted(range(len(tracklets)), key=lambda row: tracklets[row].start_s):
        tracklet = tracklets[row]
        others = [other for other in present.get(tracklet.camera, []) if tracklets[other].end_s >= tracklet.start_s]
        pairs += [(other, row) for other in others if continuity(paths[other], paths[row]) == -np.inf]
        present[tracklet.camera] = [*others, row]
    return np.array(pairs, int).reshape(-1, 2)
