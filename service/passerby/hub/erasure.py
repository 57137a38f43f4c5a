"""Make data go: at once when someone is erased, and by itself when its time is up."""

from sqlalchemy import ColumnElement, Connection, delete, func, select

from passerby.events import log
from passerby.events.log import EventType
from passerby.gallery import people, schema, sightings
from passerby.gallery.database import among
from passerby.gallery.ledger import purge
from passerby.gallery.sightings import column
from passerby.hub.hub import Hub
from passerby.identity.piece import CLOTHES_S

EXPIRED_TOGETHER = 500  # ingest waits for each batch
IDEMPOTENCY_S = 86400.0


def erase_person(hub: Hub, person_id: int) -> set[str]:
    """All who are linked to them go too, but for sightings that are matched to someone else. Return the tracklets."""
    with hub.writing() as db:
        people.person(db, person_id)
        linked = set(db.scalars(select(column.linked_id).where(column.person_id == person_id)))
        theirs = among(column.linked_id, linked) & (func.coalesce(column.matched_id, person_id) == person_id)
        ids = set(db.scalars(select(column.id).where(theirs)))
        ids.update(
            filter(
                None, db.scalars(select(schema.examples.c.tracklet_id).where(schema.examples.c.person_id == person_id))
            )
        )
        former_ids = db.scalar(select(schema.people.c.former_ids).where(schema.people.c.id == person_id)) or []
        _erase(hub, db, {person_id, *former_ids, *linked}, ids)
        renewed = []
        for linked_id in db.scalars(select(column.linked_id).where(among(column.linked_id, linked)).distinct()).all():
            renewed.append(hub.linker.new_id())
            sightings.change_all(db, column.linked_id == linked_id, linked_id=renewed[-1])
        hub.reread_links(db, [*linked, *renewed])
        hub.reread_examples(db, [person_id])
        log.append(db, {"type": EventType.ERASED, "person_id": person_id})
    hub.scrub()
    return ids


def erase_tracklet(hub: Hub, tracklet_id: str) -> None:
    with hub.writing() as db:
        sighting = sightings.one(db, tracklet_id)
        _erase(hub, db, set(), {tracklet_id})
        hub.reread_links(db, [sighting.linked_id])
        hub.reread_examples(db, [sighting.person_id])
    hub.scrub()


def _erase(hub: Hub, db: Connection, person_ids: set[int], tracklet_ids: set[str]) -> None:
    hub.ledger.record(person_ids, tracklet_ids)  # first, so that a crash finishes the job at the next start
    hub.unindex(purge(db, person_ids, tracklet_ids))
    hub.sample.stale |= hub.sample.remove(tracklet_ids)


def expire(hub: Hub) -> bool:
    """One batch; True if there may be more. Past the disk budget anonymous sightings go first, and examples never."""
    now_s, settings = hub.clock(), hub.settings
    oldest_s = now_s - 3600 * settings.retention_hours
    over_budget = hub.database.used_bytes() > settings.disk_budget_gb * 1e9
    with hub.writing() as db:
        gone = _expire(hub, db, column.heard_s < oldest_s)
        if over_budget and not gone:
            gone = _expire(hub, db, column.matched_id.is_(None), share=10) or _expire(hub, db, column.row > 0, share=10)
        hub.sample.remove(gone, oldest_s if not settings.anonymous else 0)
        for time_s, limit_s in (
            (schema.events.c.raised_s, oldest_s),
            (schema.visits.c.last_s, now_s - 2 * settings.visit_gap_s - 3600),
            (schema.imports.c.created_s, oldest_s - 86400),
            (schema.enrolments.c.time_s, now_s - IDEMPOTENCY_S),
            (schema.sessions.c.expires_s, now_s),
            (schema.audit.c.time_s, now_s - 86400 * settings.audit_days),
        ):
            db.execute(delete(time_s.table).where(time_s < limit_s))
    if gone or hub.unscrubbed:
        hub.scrub()
    return bool(gone)


def _expire(hub: Hub, db: Connection, where: ColumnElement[bool], share: int = 1) -> set[str]:
    oldest = select(column.row, column.linked_id, column.heard_s).where(where).order_by(column.heard_s)
    if not (found := db.execute(oldest.limit(EXPIRED_TOGETHER // share)).all()):
        return set()
    gone = sightings.remove(db, among(column.row, [row for row, _, _ in found]))
    hub.unindex(gone)
    hub.reread_links(db, {linked_id for _, linked_id, heard_s in found if heard_s > hub.clock() - CLOTHES_S})
    return set(gone.values())
