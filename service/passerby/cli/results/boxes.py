"""A box and a person for every frame, from tracklets that were seen a few times a second."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from passerby.hub.replay import Outcome
from passerby.records import Floats, Ints
from passerby.tracking import boxes as geometry

LIVE_DELAY_S = 2.0
NOBODY = -1
MAX_BRIDGE_S = 3.0  # someone who is lost for no longer, away from the picture's edge, was hidden and did not leave
EDGE = 0.15  # of a person's height
HIDDEN_IOU = 0.5  # a box that overlaps a nearer one this much shows that other person
CONFUSED_IOU = 0.55  # and with this much, the nearer box may as well show either, so neither is given
SLACK_S = 1e-6


@dataclass(frozen=True, eq=False)
class Rows:
    frames: Ints  # from 0
    people: Ints
    live_people: Ints  # as announced LIVE_DELAY_S after the frame
    boxes_xyxy: Floats

    def __getitem__(self, which: Ints | slice) -> Rows:
        return Rows(self.frames[which], self.people[which], self.live_people[which], self.boxes_xyxy[which])


def _announced(outcome: Outcome, times_s: Floats) -> Ints:
    people = np.array([NOBODY, *(told.person_id for told in outcome.announcements)])
    return people[np.searchsorted([told.time_s for told in outcome.announcements], times_s + LIVE_DELAY_S, "right")]


def _at_edge(box: Floats, size_hw: tuple[int, int]) -> bool:
    return bool(min(box[0], size_hw[1] - box[2]) < EDGE * geometry.heights(box))


def rows_of(outcomes: Sequence[Outcome], frame_times_s: Floats, size_hw: tuple[int, int]) -> Rows:
    """One camera's rows, in order of frame."""
    parts: list[tuple[Ints, Ints, Ints, Floats]] = [
        (np.zeros(0, int), np.zeros(0, int), np.zeros(0, int), np.zeros((0, 4)))
    ]
    by_person = defaultdict(list)
    for outcome in sorted(outcomes, key=lambda outcome: outcome.tracklet.start_s):
        by_person[outcome.person_id].append(outcome)
    for person_id, own in by_person.items():
        done = 0
        for outcome, after in zip(own, [*own[1:], None], strict=True):
            times_s, boxes = outcome.tracklet.times_s, outcome.tracklet.boxes_xyxy
            if after and 0 < after.tracklet.start_s - times_s[-1] <= MAX_BRIDGE_S:
                back = after.tracklet.boxes_xyxy[0]
                if after.tracklet.follows or not (_at_edge(boxes[-1], size_hw) and _at_edge(back, size_hw)):
                    times_s, boxes = np.append(times_s, after.tracklet.start_s - 2 * SLACK_S), np.vstack([boxes, back])
            first, stop = frame_times_s.searchsorted([times_s[0] - SLACK_S, times_s[-1] + SLACK_S])
            frames = np.arange(max(first, done), stop)
            done, at_s = max(done, stop), frame_times_s[frames]
            filled = geometry.interpolate(at_s, times_s, boxes)
            parts.append((frames, np.full(len(frames), person_id), _announced(outcome, at_s), filled))
    rows = Rows(*map(np.concatenate, zip(*parts, strict=True)))
    rows = rows[np.argsort(rows.frames, kind="stable")]
    return rows[np.flatnonzero(~_hidden(rows))]


def _hidden(rows: Rows) -> np.ndarray:
    hidden, boxes = np.zeros(len(rows.frames), bool), rows.boxes_xyxy
    apart = 1
    while len(a := np.flatnonzero(rows.frames[apart:] == rows.frames[:-apart])):
        b = a + apart
        overlap = geometry.paired_iou(boxes[a], boxes[b])
        hidden[np.where(boxes[a, 3] < boxes[b, 3], a, b)[overlap > HIDDEN_IOU]] = True
        hidden[a[overlap > CONFUSED_IOU]] = hidden[b[overlap > CONFUSED_IOU]] = True
        apart += 1
    return hidden


def write_mot(path: Path, rows: Rows, people: Ints) -> None:
    boxes = rows.boxes_xyxy
    table = np.column_stack([rows.frames + 1, people, boxes[:, :2], boxes[:, 2:] - boxes[:, :2]])
    path.parent.mkdir(exist_ok=True)
    np.savetxt(path, table, "%d,%d,%.1f,%.1f,%.1f,%.1f,1,-1,-1,-1")
