"""Events, written in the transaction that causes them. They hold ids; names are looked up when they are read."""

import time
import uuid
from collections.abc import Sequence
from datetime import UTC, datetime
from enum import StrEnum
from typing import Any, Literal

from pydantic import BaseModel, Field
from sqlalchemy import Connection, case, exists, func, insert, select

from passerby.gallery.schema import cameras, events, people, tracklets, verdicts
from passerby.gallery.sightings import Sighting


class EventType(StrEnum):
    SEEN = "person.seen"
    MATCHED = "person.matched"
    POSSIBLE = "person.possible"
    REVISED = "identity.revised"
    ERASED = "person.erased"
    CAMERA_DOWN = "camera.down"
    CAMERA_UP = "camera.up"


DECISIONS = {EventType.MATCHED: "match", EventType.POSSIBLE: "ambiguous"}


_REJECTED = exists().where(
    verdicts.c.tracklet_id == events.c.tracklet_id, verdicts.c.person_id == events.c.person_id, ~verdicts.c.accepted
)
_CONFIRMED = exists().where(
    tracklets.c.id == events.c.tracklet_id, tracklets.c.matched_id == events.c.person_id, tracklets.c.confirmed
)
_VERDICT = case((_REJECTED, "rejected"), (_CONFIRMED, "confirmed")).label("verdict")


class Event(BaseModel):
    id: str = Field(description="The same in every delivery of this event.")
    cursor: int = Field(description="Pass it as `after` to resume from here.")
    type: EventType
    time: datetime = Field(description="When the picture was captured, in UTC.")
    camera: str | None
    camera_external_id: str | None
    person_id: int | None
    previous_person_id: int | None
    name: str | None
    external_id: str | None
    tracklet_id: str | None
    box_xyxy: list[float] | None
    thumbnail: str | None
    score: float | None
    decision: str | None
    detail: str | None
    verdict: Literal["confirmed", "rejected"] | None = Field(description="What an operator has said of it since.")


def of_sighting(type: EventType, sighting: Sighting, person_id: int, **more: Any) -> dict[str, Any]:
    where = {"camera": sighting.camera, "time_s": sighting.end_s, "box_xyxy": sighting.box_xyxy}
    return {"type": type, "tracklet_id": sighting.id, "person_id": person_id, **where, **more}


def append(db: Connection, *raised: dict[str, Any]) -> None:
    """Each is a type and any other columns of the table."""
    now_s = time.time()
    blank = {name: None for name in events.c.keys() if name != "id"} | {"time_s": now_s, "raised_s": now_s}  # noqa: SIM118
    if raised:
        db.execute(insert(events), [blank | {"uuid": str(uuid.uuid4())} | event for event in raised])


def latest_cursor(db: Connection) -> int:
    return db.scalar(select(func.max(events.c.id))) or 0


def read(db: Connection, cursor: int, limit: int, types: Sequence[str] = (), backwards: bool = False) -> list[Event]:
    query = (
        select(events, people.c.name, people.c.external_id, cameras.c.settings, _VERDICT)
        .outerjoin(people, people.c.id == events.c.person_id)
        .outerjoin(cameras, cameras.c.id == events.c.camera)
        .where(events.c.id < cursor if backwards else events.c.id > cursor)
        .order_by(events.c.id.desc() if backwards else events.c.id)
        .limit(limit)
    )
    return [
        Event(
            **{**row._mapping, "id": row.uuid},
            cursor=row.id,
            time=datetime.fromtimestamp(row.time_s, UTC),
            camera_external_id=(row.settings or {}).get("external_id"),
            thumbnail=row.tracklet_id and f"/v1/tracklets/{row.tracklet_id}/crops/0",
            decision=DECISIONS.get(row.type),
        )
        for row in db.execute(query.where(events.c.type.in_(types)) if types else query)
    ]
