"""People, tracklets and their pictures, as the API shows them."""

import csv
import io
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from typing import Any, Self

from fastapi import Response
from fastapi.responses import StreamingResponse
from pydantic import BaseModel, Field

from passerby import records
from passerby.api.fields import utc
from passerby.errors import NotFoundError
from passerby.gallery import people
from passerby.gallery.sightings import Sighting
from passerby.spreadsheet import as_text

Names = Mapping[int, tuple[str, str | None]]
JPEG: dict[str, Any] = {"response_class": Response, "responses": {200: {"content": {"image/jpeg": {}}}}}
CSV: dict[str, Any] = {"response_class": Response, "responses": {200: {"content": {"text/csv": {}}}}}


def thumbnail(evidence: str | int) -> str:
    """Of a tracklet, or of an example."""
    return f"/v1/{'tracklets' if isinstance(evidence, str) else 'examples'}/{evidence}/crops/0"


class Person(BaseModel):
    id: int = Field(examples=[17])
    name: str | None = Field(description="Null while anonymous.", examples=["Night porter"])
    enrolled: bool
    external_id: str | None
    legal_basis: str | None
    enrolled_at: datetime | None
    examples: int
    tracklets: int
    first_seen: datetime | None
    last_seen: datetime | None
    cameras: list[str] = Field(examples=[["lobby", "yard"]])
    thumbnail: str | None

    @classmethod
    def of(cls, person: people.Person) -> Self:
        times = {"enrolled_at": person.enrolled_s, "first_seen": person.first_s, "last_seen": person.last_s}
        shown: dict[str, Any] = {name: None if time_s is None else utc(time_s) for name, time_s in times.items()}
        cover = None if person.cover is None else thumbnail(person.cover)
        return cls(**vars(person), **shown, enrolled=person.name is not None, thumbnail=cover)


class Tracklet(BaseModel):
    id: str = Field(examples=["9f2c41d07be35a68"])
    camera: str = Field(examples=["lobby"])
    person_id: int
    name: str | None
    score: float | None = Field(description="Against the enrolled person. It is a similarity, not a probability.")
    confirmed: bool = Field(description="Whether an operator vouched for the name.")
    start: datetime
    end: datetime
    ended: bool
    box_xyxy: list[float] = Field(description="At `end`, in the camera's pixels.", examples=[[312, 88, 371, 240]])
    clean_crops: int = Field(description="How many clear views it has. An example needs 2.")
    gait: str = Field(description="`yes`, or why it has none.", examples=["yes", "occluded"])
    thumbnail: str

    @classmethod
    def of(cls, seen: Sighting, names: Names) -> Self:
        return cls(
            **vars(seen),
            name=names.get(seen.person_id, (None,))[0],
            start=utc(seen.start_s),
            end=utc(seen.end_s),
            clean_crops=seen.signature.clean_crops,
            gait=seen.signature.gait_state,
            thumbnail=thumbnail(seen.id),
        )


class Walk(BaseModel):
    times_s: list[float] = Field(description="From the first pose.")
    joints: list[list[list[float]]] = Field(description="For each pose, x, y and confidence; COCO's 17 joints first.")

    @classmethod
    def of(cls, tracklet: records.Tracklet) -> Self:
        if not (walk := tracklet.walk):
            raise NotFoundError(f"it has no walk: {tracklet.signature.gait_state}")
        return cls(
            times_s=(walk.times_s - walk.times_s[0]).round(3).tolist(),
            joints=walk.joints.astype(float).round(2).tolist(),
        )


def crop_of(tracklet: records.Tracklet, number: int) -> Response:
    if number >= len(tracklet.crops):
        raise NotFoundError(f"it has {len(tracklet.crops)} crops, numbered from 0")
    return Response(tracklet.crops[number], media_type="image/jpeg")


def spreadsheet(filename: str, columns: Sequence[str], pages: Iterable[Sequence[BaseModel]]) -> Response:
    def lines() -> Iterator[str]:
        yield "\ufeff" + ",".join(columns) + "\r\n"  # without the mark, Excel misreads accents
        for items in pages:
            written = io.StringIO()
            for row in (item.model_dump(mode="json") for item in items):
                csv.writer(written).writerow(as_text(row[column]) for column in columns)
            yield written.getvalue()

    return StreamingResponse(
        lines(), headers={"content-disposition": f'attachment; filename="{filename}"'}, media_type="text/csv"
    )
