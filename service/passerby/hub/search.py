"""Queries: who is this among the enrolled, and where else have they been seen?"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from sqlalchemy import Connection, select

from passerby.errors import PasserbyError
from passerby.gallery import people, schema, sightings
from passerby.gallery.database import among
from passerby.gallery.people import Example
from passerby.gallery.sightings import Filter, Sighting, column
from passerby.hub.hub import Calibrated, Hub, subject_of
from passerby.hub.naming import rejections
from passerby.identity.fusion import Fusion
from passerby.identity.matching import Candidate, Judgement, Subject
from passerby.identity.rules import Rule
from passerby.records import Gait, Signature, Tracklet

SPARE = 12  # candidates beyond those asked for, since the index's scores are rounded
OTHER_RULE_CANDIDATES = 200  # from each of appearance, gait and their mix
POOLED_TRACKLETS = 20


@dataclass(frozen=True)
class Question:
    """One person's evidence. `seen` is the stored part of it, which is not offered back as an answer."""

    tracklets: Sequence[Tracklet]
    seen: Sequence[Sighting] = ()

    @classmethod
    def of_tracklet(cls, db: Connection, tracklet_id: str) -> Question:
        return cls([sightings.tracklet(db, tracklet_id)], [sightings.one(db, tracklet_id)])

    @classmethod
    def of_person(cls, db: Connection, person_id: int) -> Question:
        if people.person(db, person_id).name:
            found = people.find_examples(db, schema.examples.c.person_id == person_id)
            return cls([example.tracklet for example in found])
        best = sightings.find(
            db, column.person_id == person_id, order=column.clean_crops.desc(), limit=POOLED_TRACKLETS
        )
        return cls([sightings.tracklet(db, sighting.id) for sighting in best], best)


@dataclass(frozen=True)
class Hit:
    person_id: int
    candidate: Candidate
    evidence: Example | Sighting
    gait_unused: str | None


@dataclass(frozen=True)
class Answer:
    judgement: Judgement
    hits: list[Hit]
    gait: str  # of the question


def _subject(calibrated: Calibrated, question: Question) -> Subject:
    if not (clean := [subject_of(t) for t in question.tracklets if t.signature.clean_crops]):
        raise PasserbyError("there is no clear view to search by: the person is hidden, cut off or too small")
    return calibrated.roster.judge.pooled(clean)


def _gait_unused(
    calibrated: Calibrated, rule: Rule, asked: Signature, found: Signature, candidate: Candidate
) -> str | None:
    if not isinstance(asked.gait, Gait):
        return f"query: {asked.gait_state}"
    if candidate.gait is None:
        return f"gallery: {found.gait_state}"
    if rule.name == "appearance":
        return "rule: appearance"
    return (
        "site: not_calibrated" if rule.name == "calibrated" and not calibrated.calibration.fusion.gait_weight else None
    )


def among_enrolled(hub: Hub, db: Connection, question: Question, rule: Rule, where: Filter, limit: int) -> Answer:
    """A filter leaves those who were seen there and then."""
    calibrated = hub.calibrated
    roster, subject = calibrated.roster, _subject(calibrated, question)
    excluded = set[int]().union(*rejections(db, [sighting.linked_id for sighting in question.seen]).values())
    if clauses := where.clauses():
        present = select(column.person_id).where(among(column.person_id, set(roster.examples)), *clauses).distinct()
        excluded |= roster.examples.keys() - set(db.scalars(present))
    judgement = roster.judge.judge(
        [subject], roster.views, rule, hub.settings.false_match_rate, limit, excluded=[excluded]
    )[0]
    hits = []
    for candidate in judgement.candidates:
        own = db.scalars(
            select(schema.examples.c.id)
            .where(schema.examples.c.person_id == candidate.key)
            .order_by(schema.examples.c.id)
        ).all()
        if own:  # else they were erased or enrolled a moment ago
            example = people.example(db, own[min(candidate.view, len(own) - 1)])
            unused = _gait_unused(calibrated, rule, subject.signature, example.tracklet.signature, candidate)
            hits.append(Hit(candidate.key, candidate, example, unused))
    return Answer(replace(judgement, candidates=[hit.candidate for hit in hits]), hits, subject.signature.gait_state)


def among_sightings(hub: Hub, db: Connection, question: Question, rule: Rule, where: Filter, limit: int) -> Answer:
    """The index gives candidates, and the rule scores them exactly from their stored vectors."""
    calibrated = hub.calibrated
    judge, subject = calibrated.roster.judge, _subject(calibrated, question)
    embedded = judge.views([0], [subject]).embedded
    probes, count = [calibrated.calibration.fusion.probe(embedded)], limit + SPARE + len(question.seen)
    if rule.name != "calibrated":
        probes, count = [Fusion(0).probe(embedded)], count + OTHER_RULE_CANDIDATES
        if embedded.quality[0] and rule.name != "appearance":
            walking = replace(embedded, quality=np.ones(1, np.float32))
            probes += [Fusion(1).probe(walking), Fusion(1).probe(replace(walking, appearance=0 * walking.appearance))]
    searched = [calibrated.search(probe[0], count, where) for probe in probes]
    rows = {row for found, _ in searched for row in found} - {sighting.row for sighting in question.seen}
    found = {sighting.row: sighting for sighting in sightings.find(db, among(column.row, rows))}
    views = judge.views(list(found), [subject_of(sighting) for sighting in found.values()])
    judgement = judge.judge(
        [subject], views, rule, hub.settings.false_match_rate, limit, population=max(searched[0][1], 1)
    )[0]
    hits = [
        Hit(seen.person_id, c, seen, _gait_unused(calibrated, rule, subject.signature, seen.signature, c))
        for c in judgement.candidates
        if (seen := found[c.key])
    ]
    return Answer(judgement, hits, subject.signature.gait_state)
