"""Turn one camera's detections into tracklets, reported while they grow."""

import secrets
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from passerby.inference.appearance import crop
from passerby.inference.networks import Networks
from passerby.records import Floats, Gait, NoGait, Pixels, Signature, Tracklet
from passerby.tracking.boxes import heights
from passerby.tracking.track import Track
from passerby.tracking.tracker import Tracker
from passerby.video.frame import Frame
from passerby.worker.album import Album
from passerby.worker.scout import Found
from passerby.worker.walk_watch import DETAIL_PX, WalkWatch

YOUNG_S = 3.0  # a young tracklet's evidence grows fast, so it is reported more often
YOUNG_REPORT_EVERY_S, REPORT_EVERY_S = 0.55, 0.95
ENOUGH_WALKS, WALKED_S, MAX_WALKERS = 1.5, 180.0, 200  # pose is the dearest step, and people linger
INFRARED = ":infrared"


@dataclass(frozen=True)
class Update:
    time_s: float
    tracklets: list[Tracklet]
    frame: Frame | None = None
    in_view: dict[str, Floats] = field(default_factory=dict)  # each tracklet's box in that frame


@dataclass(eq=False)
class _Followed:
    walk: WalkWatch | None
    follows: str | None
    infrared: bool
    id: str = field(default_factory=lambda: secrets.token_hex(8))
    album: Album = field(default_factory=Album)
    reported_s: float | None = None


class Follower:
    def __init__(
        self, camera: str, networks: Networks, gait: bool, hurried: Callable[[], bool] = lambda: False
    ) -> None:
        self._camera, self._networks, self._gait, self._hurried = camera, networks, gait, hurried
        self._tracker = Tracker()
        self._followed: dict[Track, _Followed] = {}
        self._walkers = deque[tuple[float, Floats]](maxlen=MAX_WALKERS)  # when, and their look
        self._time_s = 0.0

    def follow(self, findings: Iterable[Found | None]) -> Iterator[Update]:
        for found in findings:
            yield self._step(found) if found else self._end_all()
        yield self._end_all()

    def _step(self, found: Found) -> Update:
        frame, people = found.step.frame, found.people
        time_s = self._time_s = frame.time_s
        if not len(people.scores) and not self._followed:
            return Update(time_s, [], frame)

        def cropped(box: Floats) -> Pixels:
            pixels, scale = frame.shrunk(DETAIL_PX / float(heights(box)))
            return crop(pixels, scale * box)

        def embed(boxes: Floats) -> Floats:
            return self._networks.appearance([cropped(box) for box in boxes])

        due, in_view, hurried = [], {}, self._hurried()
        for sighting in self._tracker.update(time_s, people.boxes_xyxy, people.scores, frame.size_hw, embed):
            track, box = sighting.track, sighting.track.boxes[-1]
            followed = self._followed.get(track) or self._start(track, found.infrared)
            if sighting.embedded:
                followed.album.offer(time_s, cropped(box), sighting.score, sighting.clean)
            if followed.walk:
                followed.walk.see(found.step, box, sighting.clean, hurried)
            if _reportable(track):
                in_view[followed.id] = box
                every_s = YOUNG_REPORT_EVERY_S if time_s - track.times_s[0] < YOUNG_S else REPORT_EVERY_S
                if followed.reported_s is None or time_s - followed.reported_s >= every_s:
                    followed.reported_s = time_s
                    due.append(self._report(track, followed, ended=False))
        return Update(time_s, self._ended() + due, frame, in_view)

    def _start(self, track: Track, infrared: bool) -> _Followed:
        before = self._followed.get(track.predecessor) if track.predecessor else None
        walk = WalkWatch(self._networks, partial(self._has_walked, track)) if self._gait else None
        self._followed[track] = _Followed(walk, before.id if before else None, infrared)
        return self._followed[track]

    def _has_walked(self, track: Track) -> bool:
        looks = [look for time_s, look in self._walkers if self._time_s - time_s <= WALKED_S]
        if not looks or track.recent is None:
            return False
        return self._tracker.scale.familiar(1 - np.array(looks) @ track.recent) >= ENOUGH_WALKS

    def _end_all(self) -> Update:
        self._tracker.tracks = []
        return Update(self._time_s, self._ended())

    def _ended(self) -> list[Tracklet]:
        alive, reports = set(self._tracker.tracks), []
        for track in [track for track in self._followed if track not in alive]:
            followed = self._followed.pop(track)
            if _reportable(track):
                if followed.walk:
                    followed.walk.finish()
                    if isinstance(followed.walk.gait, Gait) and track.views:
                        self._walkers.append((self._time_s, track.views[len(track.views) // 2]))
                reports.append(self._report(track, followed, ended=True))
        return reports

    def _report(self, track: Track, followed: _Followed, ended: bool) -> Tracklet:
        assert track.total is not None
        encoder, mean = self._networks.appearance, track.total / (track.clean_crops or track.hints)
        signature = Signature(
            np.array(track.views, np.float32).reshape(-1, len(track.total)),
            encoder.whole(crops) if encoder.takes_clips and (crops := followed.album.in_order()) else mean,
            track.clean_crops,
            followed.walk.gait if followed.walk else NoGait.SWITCHED_OFF,
            self._networks.encoders.id,
        )
        return Tracklet(
            followed.id,
            self._camera,
            np.array(track.times_s),
            np.array(track.boxes, np.float32),
            signature,
            followed.album.jpegs(),
            followed.walk.walk if followed.walk else None,
            followed.follows,
            ended,
            INFRARED * followed.infrared,
        )


def _reportable(track: Track) -> bool:
    return track.confirmed and track.total is not None
