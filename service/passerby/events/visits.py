"""One event a visit: being hidden, or passing to another camera, does not make a new one."""

from collections.abc import Iterable

from sqlalchemy import Connection, select
from sqlalchemy.dialects.sqlite import insert

from passerby.events.log import EventType
from passerby.gallery.database import among
from passerby.gallery.schema import visits
from passerby.gallery.sightings import Sighting

ANYWHERE = ""


class Visits:
    """The visits of some people, read once and written once."""

    def __init__(self, db: Connection, people: Iterable[int], gap_s: float) -> None:
        self._db, self._gap_s = db, gap_s
        rows = db.execute(select(visits).where(among(visits.c.person_id, set(people))))
        self._last_s = {(person_id, type, camera): last_s for person_id, type, camera, last_s in rows}
        self._changed: set[tuple[int, str, str]] = set()

    def under_way(self, person_id: int, type: EventType, camera: str, sighting: Sighting) -> bool:
        return sighting.start_s - self._last_s.get((person_id, type, camera), -1e18) <= self._gap_s

    def begins(self, person_id: int, type: EventType, camera: str, sighting: Sighting) -> bool:
        """Count the sighting into a visit, and say whether it is the first."""
        new, key = not self.under_way(person_id, type, camera, sighting), (person_id, type.value, camera)
        self._last_s[key] = max(sighting.end_s, self._last_s.get(key, 0))
        self._changed.add(key)
        return new

    def save(self) -> None:
        if rows := [dict(zip(visits.c.keys(), (*key, self._last_s[key]), strict=True)) for key in self._changed]:
            self._db.execute(insert(visits).prefix_with("OR REPLACE"), rows)
