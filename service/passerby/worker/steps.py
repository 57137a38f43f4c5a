"""Choose the frames that get work: a few a second for detection, and some between them for gait."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from passerby.video.frame import Frame

POSE_RATE_HZ = 10.0  # five poses a step; more cost time and tell no more
SLACK_S = 0.02  # half a frame at 25 a second


@dataclass(frozen=True)
class Step:
    frame: Frame
    between: tuple[Frame, ...] = ()  # since the step before


def steps(frames: Iterable[Frame | None], rate_hz: float) -> Iterator[Step | None]:
    """None marks a break in the source, and is passed on."""
    last_s, skipped = None, list[Frame]()
    for frame in frames:
        if frame is None:
            last_s, skipped = None, []
            yield None
        elif last_s is None or frame.time_s - last_s >= 1 / rate_hz - SLACK_S:
            yield Step(frame, _evenly(skipped, last_s or 0, frame.time_s))
            last_s, skipped = frame.time_s, []
        else:
            skipped.append(frame)
    if skipped:
        yield Step(skipped[-1])


def _evenly(frames: list[Frame], after_s: float, before_s: float) -> tuple[Frame, ...]:
    parts = min(round((before_s - after_s) * POSE_RATE_HZ), len(frames) + 1)
    return tuple(frames[part * (len(frames) + 1) // parts - 1] for part in range(1, parts))
