"""The latest tracklets of each scene, from which the site is calibrated, and when that is worth doing again."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import replace

from passerby.identity.calibration import MIN_CROPS
from passerby.records import Tracklet

PER_SCENE = 200
MAX_TRACKLETS = 4000
GROWTH, GROWTH_VIEWS = 1.3, 8  # a young site is calibrated again each time its evidence has grown by this much
NEW_SCENE_TRACKLETS = (8, 16, 32, 64, 128)  # and so is an old one, as a new or moved camera reaches each of these
REFRESH_S = 900.0  # light drifts about this slowly


class Sample:
    def __init__(self) -> None:
        self._scenes: dict[str, dict[str, Tracklet]] = defaultdict(dict)
        self._people: dict[str, int] = {}
        self._views = self._used_views = 0
        self._used_s = 0.0
        self.stale = self._grown = False

    def add(self, tracklet: Tracklet, person_id: int) -> None:
        if tracklet.signature.clean_crops < MIN_CROPS:
            return
        own = self._scenes[tracklet.scene]
        before = own.get(tracklet.id)
        own[tracklet.id], self._people[tracklet.id] = replace(tracklet, crops=(), walk=None), person_id
        self._views += len(tracklet.signature.views) - (len(before.signature.views) if before else 0)
        self._grown |= not before and len(own) in NEW_SCENE_TRACKLETS
        if len(self._people) > MAX_TRACKLETS:
            own = max(self._scenes.values(), key=len)
        if len(own) > PER_SCENE or len(self._people) > MAX_TRACKLETS:
            del self._people[own.pop(next(iter(own))).id]

    def relink(self, moved: Mapping[str, int]) -> None:
        self._people.update((id, person_id) for id, person_id in moved.items() if id in self._people)

    def remove(self, ids: Collection[str], before_s: float = 0.0) -> bool:
        gone = [(own, t.id) for own in self._scenes.values() for t in own.values() if t.id in ids or t.end_s < before_s]
        for own, id in gone:
            del own[id], self._people[id]
        return bool(gone)

    def due(self, now_s: float) -> bool:
        if self.stale or self._grown or self._views > GROWTH * self._used_views + GROWTH_VIEWS:
            return True
        return self._views > self._used_views and now_s - self._used_s > REFRESH_S

    def take(self, now_s: float) -> list[tuple[Tracklet, int]]:
        self._used_views, self._used_s, self.stale, self._grown = self._views, now_s, False, False
        return [(tracklet, self._people[id]) for own in self._scenes.values() for id, tracklet in own.items()]
