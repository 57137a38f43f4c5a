"""Take recorded cameras through the hub on the video's own clock, noting what would have been announced when."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from passerby.config import Settings
from passerby.gallery import sightings
from passerby.gallery.database import Database
from passerby.gallery.sightings import Sighting
from passerby.hub.hub import Hub
from passerby.hub.ingest import ingest
from passerby.hub.recalibration import recalibrate
from passerby.records import Encoders, Tracklet

TICK_S = 0.5  # reports are taken together this often, as a busy server would


@dataclass(frozen=True)
class Announcement:
    time_s: float
    person_id: int


@dataclass(frozen=True, eq=False)
class Outcome:
    tracklet: Tracklet
    person_id: int
    announcements: list[Announcement]


def replay(
    reports: Iterable[tuple[float, Sequence[Tracklet]]], encoders: Encoders, settings: Settings
) -> list[Outcome]:
    """`reports` come in order of time. Nothing is written to disk."""
    now_s, taken_s, waiting = 0.0, 0.0, list[Tracklet]()
    hub = Hub(Database(None), encoders, settings.model_copy(update={"anonymous": True}), lambda: now_s)
    told: dict[str, list[Announcement]] = defaultdict(list)

    def tell(seen: list[Sighting]) -> None:
        for sighting in seen:
            if not told[sighting.id] or told[sighting.id][-1].person_id != sighting.person_id:
                told[sighting.id].append(Announcement(now_s, sighting.person_id))

    for now_s, tracklets in reports:
        waiting += tracklets
        if waiting and now_s - taken_s >= TICK_S:
            tell(ingest(hub, waiting))
            waiting, taken_s = [], now_s
            if hub.sample.due(now_s):
                tell(recalibrate(hub))
    tell(ingest(hub, waiting) + recalibrate(hub))
    with hub.database.reading() as db:
        return [Outcome(tracklet, seen.person_id, told[seen.id]) for seen, tracklet in sightings.whole(db)]
