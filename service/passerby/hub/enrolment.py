"""Give a person a name and examples. Only what an operator chose here, or confirmed, defines them."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import Connection, delete, func, insert, select

from passerby.errors import ConflictError, NotFoundError, PasserbyError
from passerby.events.log import EventType
from passerby.events.visits import Visits
from passerby.gallery import people, schema, sightings
from passerby.gallery.database import among
from passerby.gallery.people import Source
from passerby.gallery.sightings import Filter, column
from passerby.hub.hub import Hub, subject_of
from passerby.hub.naming import NAMED_CROPS, review
from passerby.hub.recalibration import ensure_index
from passerby.hub.uploads import Upload, best_of
from passerby.identity.matching import Candidate, Decision
from passerby.records import Tracklet

MAX_EXAMPLES = 100
LOOKED_BACK = 500  # past sightings that each new example is held against


@dataclass(frozen=True)
class Request:
    name: str | None = None
    person_id: int | None = None
    external_id: str | None = None
    legal_basis: str | None = None
    tracklet_ids: Sequence[str] = ()
    uploads: Sequence[Upload] = ()
    once: tuple[str, str] | None = None  # an idempotency key, and a digest of what was asked under it


@dataclass(frozen=True)
class Enrolled:
    person_id: int
    example_ids: list[int]
    resembles: Sequence[Candidate] = ()


def already_done(db: Connection, once: tuple[str, str] | None) -> Enrolled | None:
    done = once and db.execute(select(schema.enrolments).where(schema.enrolments.c.idempotency_key == once[0])).first()
    if once and done and done.request_digest != once[1]:
        raise ConflictError("that Idempotency-Key was used for a different request")
    return Enrolled(done.person_id, done.example_ids) if done else None


def enrol(hub: Hub, request: Request) -> Enrolled:
    ensure_index(hub)
    with hub.writing() as db:
        if done := already_done(db, request.once):
            return done
        known = request.person_id is not None and people.is_enrolled(db, request.person_id)
        promoted = None if known or request.person_id is None else people.person(db, request.person_id).id
        chosen = _examples_of(db, request, promoted)
        if not known:
            check_details(db, None, request.name, request.external_id)
        elif request.name not in (None, people.person(db, request.person_id or 0).name):
            raise ConflictError("that person is enrolled under another name; rename them first, or leave `name` out")
        _check_room(db, request.person_id, len(chosen))
        resembles = _resembled(hub, [tracklet for _, tracklet in chosen], request.person_id)

        person_id = request.person_id or hub.linker.new_id()
        if not known:
            details = {"name": request.name, "external_id": request.external_id, "enrolled_s": hub.clock()}
            basis = request.legal_basis or hub.settings.legal_basis
            db.execute(insert(schema.people).values(id=person_id, legal_basis=basis, **details))
        if promoted:  # their id passes to the name, and the linker goes on under a new one
            linked_id = hub.linker.new_id()
            sightings.change_all(db, column.person_id == promoted, matched_id=promoted, confirmed=True)
            sightings.change_all(db, column.linked_id == promoted, linked_id=linked_id)
            hub.reread_links(db, [promoted, linked_id])
        example_ids = add_examples(hub, db, person_id, chosen)
        _keep_quiet(hub, db, person_id)
        if request.once:
            values = {"idempotency_key": request.once[0], "request_digest": request.once[1], "time_s": hub.clock()}
            db.execute(insert(schema.enrolments).values(person_id=person_id, example_ids=example_ids, **values))
        return Enrolled(person_id, example_ids, resembles)


def check_details(db: Connection, person_id: int | None, name: str | None, external_id: str | None) -> None:
    if not name:
        raise PasserbyError("give a `name`, or the `person_id` of someone who is enrolled")
    holder = external_id and db.scalar(select(schema.people.c.id).where(schema.people.c.external_id == external_id))
    if holder and holder != person_id:
        raise ConflictError(f"person {holder} already has that external_id")


def add_examples(hub: Hub, db: Connection, person_id: int, chosen: Sequence[tuple[Source, Tracklet]]) -> list[int]:
    seen = [tracklet.id for source, tracklet in chosen if source == "tracklet"]
    db.execute(
        delete(schema.examples).where(
            schema.examples.c.person_id == person_id, among(schema.examples.c.tracklet_id, seen)
        )
    )
    db.execute(
        delete(schema.verdicts).where(
            schema.verdicts.c.person_id == person_id,
            ~schema.verdicts.c.accepted,
            among(schema.verdicts.c.tracklet_id, seen),
        )
    )
    example_ids = [people.add_example(db, person_id, source, tracklet, hub.clock()) for source, tracklet in chosen]
    sightings.change_all(db, among(column.id, seen), matched_id=person_id, confirmed=True)
    hub.reread_examples(db, [person_id])
    calibrated, rows = hub.calibrated, set[int]()
    probes = calibrated.roster.judge.views([0] * len(chosen), [subject_of(tracklet) for _, tracklet in chosen])
    for probe in calibrated.calibration.fusion.probe(probes.embedded)[:5]:
        rows.update(calibrated.search(probe, LOOKED_BACK, Filter())[0])
    review(hub, db, sightings.find(db, among(column.row, rows) | among(column.id, seen)))
    return example_ids


def remove_example(hub: Hub, person_id: int, example_id: int) -> None:
    with hub.writing() as db:
        if people.example(db, example_id).person_id != person_id:
            raise NotFoundError("that person has no example with that id")
        db.execute(delete(schema.examples).where(schema.examples.c.id == example_id))
        db.execute(delete(schema.classifiers))
        hub.reread_examples(db, [person_id])
        review(hub, db, sightings.find(db, column.person_id == person_id))
    hub.scrub()


def has_room(db: Connection, person_id: int | None, more: int) -> bool:
    return more + (db.scalar(select(func.count()).where(schema.examples.c.person_id == person_id)) or 0) <= MAX_EXAMPLES


def _check_room(db: Connection, person_id: int | None, more: int) -> None:
    if not has_room(db, person_id, more):
        raise ConflictError(f"a person may have {MAX_EXAMPLES} examples: remove some first")


def _examples_of(db: Connection, request: Request, promoted: int | None) -> list[tuple[Source, Tracklet]]:
    seen = [sightings.tracklet(db, id) for id in dict.fromkeys(request.tracklet_ids)]
    for tracklet in seen:
        if tracklet.signature.clean_crops < NAMED_CROPS:
            raise PasserbyError(
                f"tracklet {tracklet.id} is a poor example: the person is hidden, cut off, small or barely seen"
            )
        owner = db.scalar(select(schema.examples.c.person_id).where(schema.examples.c.tracklet_id == tracklet.id))
        if owner not in (None, request.person_id):
            raise ConflictError(f"tracklet {tracklet.id} is already an example of person {owner}")
    if promoted and not seen:
        own = sightings.find(
            db,
            column.person_id == promoted,
            column.clean_crops >= NAMED_CROPS,
            order=column.clean_crops.desc(),
            limit=20,
        )
        seen = best_of([sightings.tracklet(db, sighting.id) for sighting in own])
    chosen: list[tuple[Source, Tracklet]] = [("tracklet", tracklet) for tracklet in seen]
    chosen += [(upload.source, tracklet) for upload in request.uploads for tracklet in upload.tracklets]
    if not chosen:
        raise PasserbyError(
            "that person was never seen clearly enough to enrol" if promoted else "give a `file` or a `tracklet_id`"
        )
    return chosen


def _resembled(hub: Hub, tracklets: list[Tracklet], person_id: int | None) -> list[Candidate]:
    judged = hub.recognise(tracklets, 3)
    found = sorted((c for judgement in judged for c in judgement.candidates), key=lambda candidate: candidate.score)
    best = {c.key: c for c in found if c.key != person_id and c.decision is not Decision.UNKNOWN}
    return sorted(best.values(), key=lambda candidate: -candidate.score)


def _keep_quiet(hub: Hub, db: Connection, person_id: int) -> None:
    """The operator is looking at them, so that camera raises no alert for the rest of this visit."""
    gap_s = hub.settings.visit_gap_s
    visits = Visits(db, [person_id], gap_s)
    for seen in sightings.find(
        db, column.person_id == person_id, column.confirmed.is_(True), column.end_s > hub.clock() - gap_s
    ):
        visits.begins(person_id, EventType.MATCHED, seen.camera, seen)
    visits.save()
