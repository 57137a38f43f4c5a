"""Take tracklet reports into the gallery: link, store, index and name them, in one transaction."""

import zlib
from collections.abc import Sequence
from dataclasses import replace

from sqlalchemy import Connection, select

from passerby.errors import ConflictError
from passerby.events import log
from passerby.events.log import EventType
from passerby.gallery import schema, sightings
from passerby.gallery.database import among
from passerby.gallery.sightings import Sighting, column
from passerby.hub.hub import Hub
from passerby.hub.naming import NAMED_CROPS, review
from passerby.identity.linker import Links
from passerby.identity.matching import Decision
from passerby.records import Encoders, Gait, NoGait, Tracklet


def check_models(tracklet: Tracklet, encoders: Encoders) -> None:
    signature, gait = tracklet.signature, tracklet.signature.gait
    if signature.encoders != encoders.id:
        raise ConflictError(f"made by the models {signature.encoders}, and the gallery holds {encoders.id}")
    wrong_gait = isinstance(gait, Gait) and len(gait.vector) != encoders.gait_size
    if wrong_gait or len(signature.appearance) != encoders.appearance_size:
        raise ConflictError("its vectors are not of the size that the gallery's models give")


def ingest(hub: Hub, reports: Sequence[Tracklet], live: bool = True) -> None:
    """A report that comes twice, or late, changes nothing."""
    now_s = hub.clock()
    latest = {report.id: report for report in sorted(reports, key=lambda report: (report.ended, report.end_s))}
    with hub.writing() as db:
        stored = {sighting.id: sighting for sighting in sightings.by_ids(db, list(latest))}
        moves_s = dict(
            db.execute(select(schema.cameras.c.id, schema.cameras.c.moved_s).where(schema.cameras.c.moved_s > 0)).all()
        )
        fresh = [
            _as_stored(hub, report, stored.get(id), moves_s.get(report.camera))
            for id in dict.fromkeys(report.id for report in reports)
            if _is_news(hub, report := latest[id], stored.get(id), now_s if live else 0)
        ]
        kept = fresh if hub.settings.anonymous else _of_the_enrolled(hub, fresh, stored)
        for report in kept:
            before = stored.get(report.id)
            hub.linker.observe(report, now_s, *((before.linked_id, before.pinned) if before else ()))
        links = hub.linker.link(now_s)
        hub.linker.settle(now_s)
        for report in fresh:
            hub.sample.add(
                report, stored[report.id].linked_id if report.id in stored else -1 - zlib.crc32(report.id.encode())
            )
        ids = [report.id for report in kept]
        sightings.save(db, kept, links.moved, dict.fromkeys(ids, now_s))
        hub.reindex(db, among(column.id, ids))
        apply_links(hub, db, links)
        review(hub, db, sightings.by_ids(db, {*ids, *links.moved}), set(ids) if live else ())


def apply_links(hub: Hub, db: Connection, links: Links) -> None:
    sightings.change(db, {id: {"linked_id": person_id} for id, person_id in links.moved.items()})
    hub.sample.relink(links.moved)
    for gone, heir in links.merged.items():
        told = db.scalar(select(column.id).where(column.linked_id == gone, column.announced_id == gone).limit(1))
        if told:
            sightings.change_all(db, column.linked_id == gone, column.announced_id == gone, announced_id=heir)
            log.append(db, {"type": EventType.REVISED, "person_id": heir, "previous_person_id": gone})
        hub.sample.relink(dict.fromkeys(db.scalars(select(column.id).where(column.linked_id == gone)), heir))
        sightings.change_all(db, column.linked_id == gone, linked_id=heir)


def _is_news(hub: Hub, report: Tracklet, stored: Sighting | None, now_s: float) -> bool:
    if report.id in hub.ledger.tracklets or now_s - report.end_s > 3600 * hub.settings.retention_hours:
        return False
    if report.follows in hub.ledger.tracklets:  # an erased person, still in view
        hub.ledger.tracklets.add(report.id)
        return False
    return not stored or (not stored.ended and (report.ended or report.end_s > stored.end_s))


def _as_stored(hub: Hub, report: Tracklet, stored: Sighting | None, moved_s: float | None) -> Tracklet:
    if not hub.settings.gait:
        report = replace(report, signature=replace(report.signature, gait=NoGait.SWITCHED_OFF), walk=None)
    if stored:
        return replace(report, changes=stored.scene.removeprefix(report.camera))
    return (
        replace(report, changes=f"{report.changes}@{moved_s:.0f}") if moved_s and report.start_s >= moved_s else report
    )


def _of_the_enrolled(hub: Hub, reports: list[Tracklet], stored: dict[str, Sighting]) -> list[Tracklet]:
    """With anonymous tracking off, only those who look like someone enrolled are ever written down."""
    return [
        report
        for report, judgement in zip(reports, hub.recognise(reports, 1), strict=True)
        if report.id in stored
        or (
            report.signature.clean_crops >= NAMED_CROPS
            and any(found.decision is Decision.MATCH or found.reason for found in judgement.candidates)
        )
    ]
