"""People, enrolled and anonymous."""

from collections.abc import Iterator
from datetime import datetime
from typing import Annotated

from fastapi import Query, Response
from pydantic import BaseModel, Field

from passerby.api.fields import MAX_ID, Cursor, Id, Limit, Page, Text, Time, filter_of, page, utc
from passerby.api.guard import OPERATOR, VIEWER, Caller, TheService, guarded_router
from passerby.api.shapes import CSV, Person, spreadsheet, thumbnail
from passerby.config import Label, Strict
from passerby.gallery import people, sightings
from passerby.gallery.sightings import Sighting, column
from passerby.hub import curation

STAY_GAP_S = 10.0  # out of a camera's sight for longer, a person has left it
MAX_JOURNEY_TRACKLETS = 5000

router = guarded_router("people")


class Amendment(Strict):
    """What is left out stays as it is."""

    name: Label = Field(default_factory=str, examples=["Day porter"])
    external_id: Label | None = None
    legal_basis: Label = Field(default_factory=str)


class Merge(Strict):
    person_id: Id = Field(description="The other one.")


class Split(Strict):
    tracklet_ids: list[Text] = Field(min_length=1, max_length=500)


class Stay(BaseModel):
    camera: str
    start: datetime
    end: datetime
    tracklet_ids: list[str]
    thumbnail: str


class Journey(BaseModel):
    stays: list[Stay] = Field(description="In order of arrival. Where cameras overlap, so do stays.")
    truncated: bool = Field(description="Whether earlier stays were left out; `until` reaches them.")


def _person(service: TheService, person_id: int) -> Person:
    with service.database.reading() as db:
        return Person.of(people.person(db, person_id))


@router.get("/people", openapi_extra=VIEWER)
def list_people(
    service: TheService,
    key: Caller,
    enrolled: bool | None = None,
    name: Annotated[Label | None, Query(description="Any part of it.")] = None,
    external_id: Label | None = None,
    cursor: Cursor = None,
    limit: Limit = 100,
) -> Page[Person]:
    """The newest first. Someone anonymous who was only glimpsed is left out."""
    with service.database.reading() as db:
        found = people.listed(db, cursor or MAX_ID, limit + 1, enrolled, name, external_id)
    service.access.note(key, "view", list="people")
    return page(found, limit, lambda person: person.id, Person.of)


@router.get("/people.csv", openapi_extra=OPERATOR, **CSV)
def export_people(service: TheService, key: Caller, enrolled: bool | None = None) -> Response:
    def pages() -> Iterator[list[Person]]:
        before = MAX_ID
        while before:
            with service.database.reading() as db:
                found = people.listed(db, before, 500, enrolled, None, None)
            before = found[-1].id if found else 0
            yield list(map(Person.of, found))

    service.access.note(key, "export", list="people")
    return spreadsheet("people.csv", [name for name in Person.model_fields if name != "thumbnail"], pages())


@router.get("/people/{person_id}", openapi_extra=VIEWER)
def get_person(service: TheService, key: Caller, person_id: Id) -> Person:
    person = _person(service, person_id)
    service.access.note(key, "view", person_id=person_id)
    return person


@router.patch("/people/{person_id}", openapi_extra=OPERATOR)
def amend_person(service: TheService, key: Caller, person_id: Id, amendment: Amendment) -> Person:
    curation.amend(service.hub, person_id, amendment.model_dump(exclude_unset=True))
    service.access.note(key, "amend", person_id=person_id, fields=sorted(amendment.model_fields_set))
    return _person(service, person_id)


@router.delete("/people/{person_id}", status_code=204, openapi_extra=OPERATOR)
def erase_person(service: TheService, key: Caller, person_id: Id) -> None:
    """Erase their examples, sightings, pictures, skeletons and events, and all that is linked to them, for good."""
    service.erase(person_id=person_id)
    service.access.note(key, "erase", person_id=person_id)


@router.get("/people/{person_id}/journey", openapi_extra=VIEWER)
def journey(
    service: TheService, key: Caller, person_id: Id, since: Time | None = None, until: Time | None = None
) -> Journey:
    where = [column.person_id == person_id, *filter_of((), since, until).clauses()]
    with service.database.reading() as db:
        people.person(db, person_id)
        seen = sightings.find(db, *where, order=column.start_s.desc(), limit=MAX_JOURNEY_TRACKLETS)
    stays, current = list[list[Sighting]](), dict[str, tuple[float, list[Sighting]]]()
    for sighting in reversed(seen):
        end_s, stay = current.get(sighting.camera, (-1e18, []))
        if sighting.start_s - end_s > STAY_GAP_S:
            stays.append(stay := [])
        stay.append(sighting)
        current[sighting.camera] = max(end_s, sighting.end_s), stay
    service.access.note(key, "view", person_id=person_id)
    return Journey(stays=list(map(_stay, stays)), truncated=len(seen) == MAX_JOURNEY_TRACKLETS)


def _stay(seen: list[Sighting]) -> Stay:
    return Stay(
        camera=seen[0].camera,
        start=utc(seen[0].start_s),
        end=utc(max(sighting.end_s for sighting in seen)),
        tracklet_ids=[sighting.id for sighting in seen],
        thumbnail=thumbnail(max(seen, key=lambda sighting: sighting.signature.clean_crops).id),
    )


@router.post("/people/{person_id}/merge", openapi_extra=OPERATOR)
def merge_people(service: TheService, key: Caller, person_id: Id, other: Merge) -> Person:
    """Make two people one. The person in the path remains, unless only the other is enrolled."""
    kept = curation.merge(service.hub, person_id, other.person_id)
    service.access.note(key, "merge", person_id=kept, merged=[person_id, other.person_id])
    return _person(service, kept)


@router.post("/people/{person_id}/split", openapi_extra=OPERATOR)
def split_person(service: TheService, key: Caller, person_id: Id, split: Split) -> Person:
    """Make some of a person's tracklets someone else, who is returned."""
    curation.split(service.hub, person_id, split.tracklet_ids, key.id)
    service.access.note(key, "split", person_id=person_id, tracklet_ids=split.tracklet_ids)
    with service.database.reading() as db:
        return Person.of(people.person(db, sightings.one(db, split.tracklet_ids[0]).person_id))
