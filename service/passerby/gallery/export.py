"""Read a site's data for training, while its server runs."""

from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from sqlalchemy import select

from passerby.gallery import people, sightings
from passerby.gallery.database import Database, among, fact
from passerby.gallery.schema import PINNED
from passerby.gallery.sightings import column
from passerby.records import Tracklet, Walk


def stored_walks(data_folder: Path) -> Iterator[tuple[str, Walk]]:
    """Each walk, with the id of its person."""
    with closing(Database(data_folder, writer=False)) as database, database.reading() as db:
        enrolled = set()
        for example in people.find_examples(db):
            if example.tracklet.walk:
                enrolled.add(example.tracklet_id)
                yield str(example.person_id), example.tracklet.walk
        for sighting, tracklet in sightings.whole(db, column.gait_quality > 0):
            if tracklet.walk and tracklet.id not in enrolled:
                yield str(sighting.person_id), tracklet.walk


def stored_crops(data_folder: Path, most: int) -> tuple[list[Tracklet], dict[str, int], str | None]:
    """The latest tracklets that have clean crops, in order of time; the person of each that an operator confirmed;
    and the site's appearance model."""
    with closing(Database(data_folder, writer=False)) as database, database.reading() as db:
        latest = select(column.row).where(column.clean_crops > 0, column.ended).order_by(column.end_s.desc())
        found = [
            pair
            for pair in sightings.whole(db, among(column.row, db.scalars(latest.limit(most)).all()))
            if pair[1].crops
        ]
        confirmed = {seen.id: seen.person_id for seen, _ in found if seen.confirmed}
        return sorted((t for _, t in found), key=lambda t: t.start_s), confirmed, fact(db, PINNED, {}).get("appearance")
