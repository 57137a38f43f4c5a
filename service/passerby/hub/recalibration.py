"""Fit a new calibration and its index aside, while ingest and queries go on, and swap them in."""

from sqlalchemy import select

from passerby.gallery import sightings
from passerby.gallery.database import among
from passerby.gallery.indexing import build_index
from passerby.gallery.sightings import column
from passerby.hub.hub import Calibrated, Hub
from passerby.hub.ingest import apply_links
from passerby.hub.naming import review
from passerby.identity.calibration import calibrate
from passerby.identity.matching import Judge, Roster


def recalibrate(hub: Hub) -> None:
    journal = set[int]()
    with hub.lock:
        sample, before, hub.journal = hub.sample.take(hub.clock()), hub.calibrated.roster, journal
    calibration = calibrate(hub.encoders, before.judge.calibration.number + 1, sample)
    roster = Roster(Judge(calibration), before.examples)
    index = build_index(hub.database, calibration, hub.settings.device != "cpu")
    while index.seal():
        pass
    with hub.writing() as db:
        if hub.journal is not journal:  # memory was reloaded, or a later calibration has begun
            return
        now, hub.journal = hub.calibrated.roster.examples, None
        changed = {id: now.get(id, []) for id in {*now, *before.examples} if now.get(id) is not before.examples.get(id)}
        hub.calibrated = Calibrated(roster.with_examples(changed), index)
        index.remove(journal - set(db.scalars(select(column.row).where(among(column.row, journal)))))
        hub.reindex(db, among(column.row, journal))
        apply_links(hub, db, hub.linker.revise(calibration))
        review(hub, db, sightings.by_ids(db, hub.linker.revisable()))
