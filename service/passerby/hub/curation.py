"""An operator's corrections. Nothing automatic ever undoes one."""

from collections.abc import Mapping, Sequence

from sqlalchemy import Connection, delete, func, insert, select, update

from passerby.errors import ConflictError, PasserbyError
from passerby.events import log
from passerby.events.log import EventType
from passerby.gallery import people, schema, sightings
from passerby.gallery.database import among
from passerby.gallery.schema import examples, verdicts, visits
from passerby.gallery.sightings import Sighting, column
from passerby.hub.enrolment import add_examples, check_details, has_room
from passerby.hub.hub import Hub
from passerby.hub.naming import NAMED_CROPS, review
from passerby.hub.recalibration import ensure_index


def _require_enrolled(db: Connection, person_id: int) -> people.Person:
    if (person := people.person(db, person_id)).name is None:
        raise ConflictError(f"person {person_id} is anonymous: enrol them first")
    return person


def amend(hub: Hub, person_id: int, changes: Mapping[str, str | None]) -> None:
    with hub.writing() as db:
        person = _require_enrolled(db, person_id)
        check_details(db, person_id, person.name, changes.get("external_id"))
        if changes:
            db.execute(update(schema.people).where(schema.people.c.id == person_id).values(**changes))


def merge(hub: Hub, person_id: int, other_id: int) -> int:
    """Return who remains: `person_id`, unless only the other is enrolled."""
    with hub.writing() as db:
        keep, gone = people.person(db, person_id), people.person(db, other_id)
        if keep.id == gone.id:
            raise PasserbyError("a person cannot be merged with themselves")
        if gone.name and not keep.name:
            keep, gone = gone, keep
        moving = column.person_id == gone.id
        sightings.change_all(db, moving, column.announced_id.is_not(None), announced_id=keep.id)
        if keep.name:
            sightings.change_all(
                db,
                moving,
                *([column.confirmed.is_(False)] if gone.name else []),
                matched_id=keep.id,
                confirmed=not gone.name,
            )
            sightings.change_all(db, moving, matched_id=keep.id)
        else:
            sightings.change_all(db, column.linked_id.in_([keep.id, gone.id]), linked_id=keep.id, pinned=True)
            hub.reread_links(db, [keep.id, gone.id])
        if gone.name:
            _merge_enrolments(hub, db, keep, gone)
        log.append(db, {"type": EventType.REVISED, "person_id": keep.id, "previous_person_id": gone.id})
        return keep.id


def _merge_enrolments(hub: Hub, db: Connection, keep: people.Person, gone: people.Person) -> None:
    for table in (examples, verdicts, schema.enrolments, schema.events, visits):
        db.execute(update(table).prefix_with("OR IGNORE").where(table.c.person_id == gone.id).values(person_id=keep.id))
    both = schema.people.c.id.in_([keep.id, gone.id])
    former_ids = [gone.id, *(id for ids in db.scalars(select(schema.people.c.former_ids).where(both)) for id in ids)]
    db.execute(delete(schema.people).where(schema.people.c.id == gone.id))
    db.execute(
        update(schema.people)
        .where(both)
        .values(former_ids=former_ids, external_id=keep.external_id or gone.external_id)
    )
    db.execute(delete(schema.classifiers))
    hub.reread_examples(db, [keep.id, gone.id])


def split(hub: Hub, person_id: int, tracklet_ids: Sequence[str], key_id: str) -> int:
    """Make these tracklets a new, anonymous person."""
    with hub.writing() as db:
        people.person(db, person_id)
        seen = [sightings.one(db, id) for id in dict.fromkeys(tracklet_ids)]
        if strays := [sighting.id for sighting in seen if sighting.person_id != person_id]:
            raise ConflictError(f"tracklet {strays[0]} does not belong to person {person_id}")
        new_id = _set_apart(hub, db, seen, person_id, key_id)
    hub.scrub()
    return new_id


def reject(hub: Hub, tracklet_id: str, person_id: int, key_id: str) -> None:
    with hub.writing() as db:
        person, sighting = people.person(db, person_id), sightings.one(db, tracklet_id)
        if not person.name and sighting.linked_id != person_id:
            raise ConflictError(f"tracklet {tracklet_id} does not belong to person {person_id}")
        # Those linked to it are the same stranger, unless an operator has vouched for one of them.
        linked = sightings.find(db, column.linked_id == sighting.linked_id) if person.name else []
        vouched = any(other.confirmed and other.id != sighting.id for other in linked)
        _set_apart(hub, db, [sighting], person_id, key_id, keep_link=bool(linked) and not vouched)
    hub.scrub()


def _set_apart(
    hub: Hub, db: Connection, seen: list[Sighting], person_id: int, key_id: str, keep_link: bool = False
) -> int:
    ids, before = [sighting.id for sighting in seen], {sighting.linked_id for sighting in seen}
    linked_id = seen[0].linked_id if keep_link else hub.linker.new_id()
    sightings.change_all(db, among(column.id, ids), linked_id=linked_id, pinned=True)
    for rest in before - {linked_id}:  # the linker keeps two people apart only while each has a pinned tracklet
        if best := sightings.find(db, column.linked_id == rest, order=column.clean_crops.desc(), limit=1):
            sightings.change(db, {best[0].id: {"pinned": True}})
    hub.reread_links(db, {linked_id, *before})
    if people.is_enrolled(db, person_id):
        sightings.change_all(db, among(column.id, ids), column.matched_id == person_id, confirmed=False)
        db.execute(delete(verdicts).where(among(verdicts.c.tracklet_id, ids), verdicts.c.person_id == person_id))
        db.execute(
            insert(verdicts),
            [{"tracklet_id": id, "person_id": person_id, "key_id": key_id, "accepted": False} for id in ids],
        )
        if db.execute(
            delete(examples).where(examples.c.person_id == person_id, among(examples.c.tracklet_id, ids))
        ).rowcount:
            db.execute(delete(schema.classifiers))
            hub.reread_examples(db, [person_id])
        db.execute(delete(visits).where(visits.c.person_id == person_id))  # a false alert must not hide a true one
    review(hub, db, sightings.find(db, (column.linked_id == linked_id) | (column.person_id == person_id)))
    return linked_id


def confirm(hub: Hub, tracklet_id: str, person_id: int, key_id: str, as_example: bool) -> None:
    """It takes effect once as many different keys have confirmed it as the site requires."""
    if as_example:
        ensure_index(hub)
    with hub.writing() as db:
        person, sighting = people.person(db, person_id), sightings.one(db, tracklet_id)
        if sighting.confirmed and sighting.matched_id != person_id:
            raise ConflictError(f"that tracklet is confirmed as person {sighting.matched_id}: reject that first")
        if not person.name:
            sightings.change(db, {tracklet_id: {"linked_id": person_id, "pinned": True}})
            hub.reread_links(db, {person_id, sighting.linked_id})
        else:
            own = (verdicts.c.tracklet_id == tracklet_id, verdicts.c.person_id == person_id)
            db.execute(delete(verdicts).where(*own, verdicts.c.key_id == key_id))
            db.execute(
                insert(verdicts).values(tracklet_id=tracklet_id, person_id=person_id, key_id=key_id, accepted=True)
            )
            if (db.scalar(select(func.count()).where(*own, verdicts.c.accepted)) or 0) >= hub.settings.confirmations:
                db.execute(delete(verdicts).where(*own, ~verdicts.c.accepted))
                sightings.change(db, {tracklet_id: {"matched_id": person_id, "confirmed": True}})
                if as_example and sighting.signature.clean_crops >= NAMED_CROPS and has_room(db, person_id, 1):
                    add_examples(hub, db, person_id, [("tracklet", sightings.tracklet(db, tracklet_id))])
        review(hub, db, sightings.by_ids(db, [tracklet_id]))
