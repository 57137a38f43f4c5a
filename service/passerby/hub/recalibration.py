"""Build the first index, and each new calibration with its own, aside while ingest goes on, and swap them in."""

from sqlalchemy import Connection, select

from passerby.gallery import sightings
from passerby.gallery.database import among
from passerby.gallery.index import SightingIndex
from passerby.gallery.indexing import entries
from passerby.gallery.sightings import column
from passerby.hub.hub import Calibrated, Hub
from passerby.hub.ingest import apply_links
from passerby.hub.naming import review
from passerby.identity.calibration import calibrate
from passerby.identity.matching import Judge, Roster


def ensure_index(hub: Hub) -> None:
    """Cameras and alerts need none, so they start first. Whatever searches it calls this, outside any transaction."""
    with hub.indexing:
        while not hub.calibrated.index:
            journal = set[int]()
            with hub.lock:
                calibration, hub.journal = hub.calibrated.calibration, journal
            index = hub.new_index(calibration)
            with hub.lock, hub.database.reading() as db:
                if hub.journal is journal:  # else memory was reloaded
                    _swap(hub, db, hub.calibrated.roster, index, journal)


def recalibrate(hub: Hub) -> None:
    ensure_index(hub)
    journal = set[int]()
    with hub.lock:
        sample, before, hub.journal = hub.sample.take(hub.clock()), hub.calibrated.roster, journal
    calibration = calibrate(hub.encoders, before.judge.calibration.number + 1, sample)
    roster = Roster(Judge(calibration), before.examples)
    index = hub.new_index(calibration)
    while index.seal():
        pass
    with hub.writing() as db:
        if hub.journal is not journal:  # memory was reloaded, or a later calibration has begun
            return
        now = hub.calibrated.roster.examples
        changed = {id: now.get(id, []) for id in {*now, *before.examples} if now.get(id) is not before.examples.get(id)}
        _swap(hub, db, roster.with_examples(changed), index, journal)
        apply_links(hub, db, hub.linker.revise(calibration))
        review(hub, db, sightings.by_ids(db, hub.linker.revisable()))


def _swap(hub: Hub, db: Connection, roster: Roster, index: SightingIndex, journal: set[int]) -> None:
    """The index first catches up with the rows that changed while it was built."""
    changed = among(column.row, journal)
    index.remove(journal - set(db.scalars(select(column.row).where(changed))))
    if found := entries(db, roster.judge.calibration, changed):
        index.put(found)
    hub.calibrated, hub.journal = Calibrated(roster, index), None
