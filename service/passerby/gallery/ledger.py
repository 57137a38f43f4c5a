"""The ids of what was erased. They are kept apart from the database, so that an older copy of it cannot undo them."""

import os
import re
from collections.abc import Iterable
from pathlib import Path

from sqlalchemy import Connection, delete

from passerby.gallery import schema, sightings
from passerby.gallery.database import among

FILE = "erased.log"


class Ledger:
    def __init__(self, folder: Path) -> None:
        self._path = folder / FILE
        self.people: set[int] = set()
        self.tracklets: set[str] = set()
        if self._path.exists():
            self.read(self._path.read_text(errors="replace"))

    def read(self, text: str) -> None:
        """An entry ends with a semicolon, so one that a crash cut short is not taken for a shorter id."""
        self.people.update(map(int, re.findall(r"^person (\d+);$", text, re.MULTILINE)))
        self.tracklets.update(re.findall(r"^tracklet (.+);$", text, re.MULTILINE))

    def record(self, people: Iterable[int], tracklets: Iterable[str]) -> None:
        text = "\n" + "".join([*(f"person {id};\n" for id in people), *(f"tracklet {id};\n" for id in tracklets)])
        with self._path.open("a") as file:
            file.write(text)
            file.flush()
            os.fsync(file.fileno())
        self.read(text)


def purge(db: Connection, people: set[int], tracklets: set[str]) -> dict[int, str]:
    """Delete all that is stored of them. Return the tracklets that went, by row."""
    seen, events = sightings.column, schema.events.c
    gone = sightings.remove(db, among(seen.id, tracklets)) | sightings.remove(db, among(seen.person_id, people))
    for column in (events.person_id, events.previous_person_id):
        db.execute(delete(schema.events).where(among(column, people), events.type != "person.erased"))
    db.execute(delete(schema.visits).where(among(schema.visits.c.person_id, people)))
    examples = db.execute(delete(schema.examples).where(among(schema.examples.c.tracklet_id, tracklets))).rowcount
    if db.execute(delete(schema.people).where(among(schema.people.c.id, people))).rowcount or examples:
        db.execute(delete(schema.classifiers))  # their trees hold each person's measurements
    return gone
