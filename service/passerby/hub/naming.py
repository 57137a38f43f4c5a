"""Name sightings after enrolled people, and tell the world.

Each sighting is matched on its own evidence. A link to someone who is named gives no name, since links are
made at a far looser rate than matches.
"""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any

from sqlalchemy import Connection, select

from passerby.events import log
from passerby.events.log import EventType
from passerby.events.visits import ANYWHERE, Visits
from passerby.gallery import sightings
from passerby.gallery.database import among
from passerby.gallery.people import LISTED_CROPS
from passerby.gallery.schema import tracklets, verdicts
from passerby.gallery.sightings import Sighting, column
from passerby.hub.hub import Hub
from passerby.identity.matching import Candidate, Decision

NAMED_CROPS = 2  # a first crop often shows someone half through a door


def review(hub: Hub, db: Connection, seen: Sequence[Sighting], live: Collection[str] = ()) -> None:
    """Match these sightings again and announce what changed. Only those that are `live` may raise an alert."""
    best = _best_candidates(hub, db, seen)
    matches = {id: candidate for id, candidate in best.items() if candidate.decision is Decision.MATCH}
    _drop_doubles(hub, db, matches)
    reviewed, changes = [], {}
    for sighting in seen:
        if not sighting.confirmed:
            match = matches.get(sighting.id)
            matched_id, score = (match.key, match.score) if match else (None, None)
            if (matched_id, score) != (sighting.matched_id, sighting.score):
                changes[sighting.id] = {"matched_id": matched_id, "score": score}
            sighting = replace(sighting, matched_id=matched_id, score=score, person_id=matched_id or sighting.linked_id)
        reviewed.append(sighting)
    sightings.change(db, changes)
    _announce(hub, db, reviewed, live, {id: found for id, found in best.items() if found.reason})


def rejections(db: Connection, linked_ids: Collection[int]) -> dict[int, set[int]]:
    """For each linked person, whom an operator has said they are not."""
    query = select(column.linked_id, verdicts.c.person_id).select_from(verdicts).join(tracklets)
    refused = defaultdict(set)
    for linked_id, person_id in db.execute(query.where(~verdicts.c.accepted, among(column.linked_id, set(linked_ids)))):
        refused[linked_id].add(person_id)
    return refused


def _best_candidates(hub: Hub, db: Connection, seen: Sequence[Sighting]) -> dict[str, Candidate]:
    asked = [s for s in seen if not s.confirmed and s.signature.clean_crops >= NAMED_CROPS]
    if not asked or not hub.calibrated.roster.examples:
        return {}
    refused = rejections(db, [sighting.linked_id for sighting in asked])
    excluded = [refused[sighting.linked_id] for sighting in asked] if refused else []
    judged = hub.recognise(asked, 1, excluded)
    return {s.id: judgement.candidates[0] for s, judgement in zip(asked, judged, strict=True) if judgement.candidates}


def _drop_doubles(hub: Hub, db: Connection, matches: dict[str, Candidate]) -> None:
    """Of two who are seen side by side, at most the likelier has a name."""
    beside = {id: hub.linker.seen_beside(id) for id in matches}
    others = sightings.by_ids(db, {other for ids in beside.values() for other in ids})
    claims = {s.id: (s.matched_id, 9.0 if s.confirmed else s.score or 0.0) for s in others}
    claims |= {id: (match.key, match.score) for id, match in matches.items()}
    for id, match in list(matches.items()):
        rivals = [claims[other] for other in beside[id] if other in claims]
        if any(person_id == match.key and score > match.score for person_id, score in rivals):
            del matches[id]


def _announce(
    hub: Hub, db: Connection, seen: Sequence[Sighting], live: Collection[str], doubted: dict[str, Candidate]
) -> None:
    known = {sighting.person_id for sighting in seen} | {candidate.key for candidate in doubted.values()}
    visits, raised, announced = Visits(db, known, hub.settings.visit_gap_s), list[dict[str, Any]](), {}
    for sighting in seen:
        person_id, before, score = sighting.person_id, sighting.announced_id, sighting.score
        if before and before != person_id:
            raised.append(
                log.of_sighting(EventType.REVISED, sighting, person_id, previous_person_id=before, score=score)
            )
            announced[sighting.id] = {"announced_id": person_id}
        if sighting.id not in live:
            continue
        if sighting.matched_id or (hub.settings.anonymous and sighting.signature.clean_crops >= LISTED_CROPS):
            if visits.begins(person_id, EventType.SEEN, sighting.camera, sighting) and before != person_id:
                raised.append(log.of_sighting(EventType.SEEN, sighting, person_id, score=score))
            if not before:
                announced[sighting.id] = {"announced_id": person_id}
        if sighting.matched_id and not sighting.confirmed:
            # A visit of this type at one camera means that an operator has just enrolled them there.
            watched = visits.under_way(person_id, EventType.MATCHED, sighting.camera, sighting)
            if not watched and visits.begins(person_id, EventType.MATCHED, ANYWHERE, sighting):
                raised.append(log.of_sighting(EventType.MATCHED, sighting, person_id, score=score))
        elif doubt := doubted.get(sighting.id):
            alerted = visits.under_way(doubt.key, EventType.MATCHED, ANYWHERE, sighting)
            if not alerted and visits.begins(doubt.key, EventType.POSSIBLE, ANYWHERE, sighting):
                raised.append(
                    log.of_sighting(EventType.POSSIBLE, sighting, doubt.key, score=doubt.score, detail=doubt.reason)
                )
    visits.save()
    sightings.change(db, announced)
    log.append(db, *raised)
