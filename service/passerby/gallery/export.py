"""Read a site's data for training, while its server runs."""

from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from passerby.gallery import people, sightings
from passerby.gallery.database import Database
from passerby.records import Walk


def stored_walks(data_folder: Path) -> Iterator[tuple[str, Walk]]:
    """Each walk, with the id of its person."""
    with closing(Database(data_folder, writer=False)) as database, database.reading() as db:
        enrolled = set()
        for example in people.find_examples(db):
            if example.tracklet.walk:
                enrolled.add(example.tracklet_id)
                yield str(example.person_id), example.tracklet.walk
        for sighting, tracklet in sightings.whole(db, sightings.column.gait_quality > 0):
            if tracklet.walk and tracklet.id not in enrolled:
                yield str(sighting.person_id), tracklet.walk
