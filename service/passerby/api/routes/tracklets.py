"""Sightings, their pictures, and an operator's word on them."""

from collections.abc import Iterator
from typing import Annotated

from fastapi import Path, Query, Response
from pydantic import BaseModel, Field

from passerby.api.fields import MAX_ID, Id, Page, Text, Time, filter_of, page
from passerby.api.guard import OPERATOR, VIEWER, Caller, TheService, guarded_router
from passerby.api.shapes import CSV, JPEG, Tracklet, Walk, crop_of, spreadsheet
from passerby.config import Strict
from passerby.gallery import people, sightings
from passerby.gallery.sightings import column
from passerby.hub import curation
from passerby.hub.service import Service

router = guarded_router("tracklets")


class Selection(BaseModel):
    camera: list[Text] = Field([], max_length=500)
    person_id: Id | None = None
    since: Time | None = None
    until: Time | None = None
    min_clean_crops: int = Field(0, ge=0, le=10_000)

    def page(self, service: Service, cursor: int | None, limit: int) -> Page[Tracklet]:
        where = [column.row < (cursor or MAX_ID), column.clean_crops >= self.min_clean_crops]
        where += filter_of(self.camera, self.since, self.until).clauses()
        where += [column.person_id == self.person_id] if self.person_id else []
        with service.database.reading() as db:
            found = sightings.find(db, *where, order=column.row.desc(), limit=limit + 1)
            names = people.names(db, {sighting.person_id for sighting in found})
        return page(found, limit, lambda sighting: sighting.row, lambda sighting: Tracklet.of(sighting, names))


class PagedSelection(Selection):
    cursor: int | None = Field(None, ge=0, le=MAX_ID, description="The `next_cursor` of the page before.")
    limit: int = Field(100, ge=1, le=500)


class Rejection(Strict):
    person_id: Id


class Confirmation(Rejection):
    as_example: bool = Field(
        True, description="Keep it as an example, if the person is enrolled and it is good enough."
    )


def _tracklet(service: Service, tracklet_id: str) -> Tracklet:
    with service.database.reading() as db:
        sighting = sightings.one(db, tracklet_id)
        return Tracklet.of(sighting, people.names(db, {sighting.person_id}))


@router.get("/tracklets", openapi_extra=VIEWER)
def list_tracklets(service: TheService, key: Caller, selection: Annotated[PagedSelection, Query()]) -> Page[Tracklet]:
    """The newest first."""
    service.access.note(key, "view", list="tracklets", person_id=selection.person_id)
    return selection.page(service, selection.cursor, selection.limit)


@router.get("/tracklets.csv", openapi_extra=OPERATOR, **CSV)
def export_tracklets(service: TheService, key: Caller, selection: Annotated[Selection, Query()]) -> Response:
    def pages(found: Page[Tracklet]) -> Iterator[list[Tracklet]]:
        yield found.items
        while found.next_cursor:
            yield (found := selection.page(service, found.next_cursor, 500)).items

    service.access.note(key, "export", list="tracklets", person_id=selection.person_id)
    columns = [name for name in Tracklet.model_fields if name != "thumbnail"]
    return spreadsheet("tracklets.csv", columns, pages(selection.page(service, None, 500)))


@router.get("/tracklets/{tracklet_id}", openapi_extra=VIEWER)
def get_tracklet(service: TheService, key: Caller, tracklet_id: Text) -> Tracklet:
    tracklet = _tracklet(service, tracklet_id)
    service.access.note(key, "view", tracklet_id=tracklet_id)
    return tracklet


@router.delete("/tracklets/{tracklet_id}", status_code=204, openapi_extra=OPERATOR)
def erase_tracklet(service: TheService, key: Caller, tracklet_id: Text) -> None:
    """Erase it, and any example made from it."""
    service.erase(tracklet_id=tracklet_id)
    service.access.note(key, "erase", tracklet_id=tracklet_id)


@router.get("/tracklets/{tracklet_id}/crops/{number}", openapi_extra=VIEWER, **JPEG)
def tracklet_crop(service: TheService, key: Caller, tracklet_id: Text, number: Annotated[int, Path(ge=0)]) -> Response:
    """Up to four, the best first."""
    with service.database.reading() as db:
        tracklet = sightings.tracklet(db, tracklet_id)
    service.access.note(key, "view", tracklet_id=tracklet_id)
    return crop_of(tracklet, number)


@router.get("/tracklets/{tracklet_id}/walk", openapi_extra=VIEWER)
def tracklet_walk(service: TheService, key: Caller, tracklet_id: Text) -> Walk:
    with service.database.reading() as db:
        tracklet = sightings.tracklet(db, tracklet_id)
    service.access.note(key, "view", tracklet_id=tracklet_id)
    return Walk.of(tracklet)


@router.post("/tracklets/{tracklet_id}/confirm", openapi_extra=OPERATOR)
def confirm(service: TheService, key: Caller, tracklet_id: Text, verdict: Confirmation) -> Tracklet:
    """It is that person. Where the site requires two confirmations, the first only waits for the second."""
    curation.confirm(service.hub, tracklet_id, verdict.person_id, key.id, verdict.as_example)
    service.access.note(key, "confirm", tracklet_id=tracklet_id, person_id=verdict.person_id)
    return _tracklet(service, tracklet_id)


@router.post("/tracklets/{tracklet_id}/reject", openapi_extra=OPERATOR)
def reject(service: TheService, key: Caller, tracklet_id: Text, verdict: Rejection) -> Tracklet:
    """It is not that person, and nor is whatever is later linked to it."""
    curation.reject(service.hub, tracklet_id, verdict.person_id, key.id)
    service.access.note(key, "reject", tracklet_id=tracklet_id, person_id=verdict.person_id)
    return _tracklet(service, tracklet_id)
