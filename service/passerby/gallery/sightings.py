"""Tracklets in the store. A sighting is a stored tracklet without its path and pictures, and with its person."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from sqlalchemy import ColumnElement, Connection, bindparam, delete, select, update
from sqlalchemy.dialects.sqlite import insert

from passerby import codec
from passerby.errors import NotFoundError
from passerby.gallery.database import among
from passerby.gallery.schema import events, records, tracklets
from passerby.records import Floats, Gait, NoGait, Signature, Tracklet

column = tracklets.c
REPORTED = (
    "end_s",
    "heard_s",
    "ended",
    "box",
    "clean_crops",
    "encoders",
    "gait_state",
    "gait_quality",
    "gait",
    "appearance",
)

_insert = insert(tracklets)
_UPSERT = _insert.on_conflict_do_update(["id"], set_={name: _insert.excluded[name] for name in REPORTED})
_UPSERT_RECORD = insert(records).prefix_with("OR REPLACE")


@dataclass(frozen=True, eq=False)
class Sighting:
    row: int
    id: str
    camera: str
    scene: str
    start_s: float
    end_s: float
    heard_s: float
    ended: bool
    linked_id: int
    pinned: bool
    matched_id: int | None
    confirmed: bool
    score: float | None
    person_id: int
    announced_id: int | None
    box_xyxy: list[float]  # at end_s
    signature: Signature


@dataclass(frozen=True)
class Filter:
    cameras: Sequence[str] = ()
    since_s: float = -np.inf
    until_s: float = np.inf

    def clauses(self) -> list[ColumnElement[bool]]:
        wanted = [(self.cameras, column.camera.in_(self.cameras))]
        wanted_s = [(self.since_s, column.end_s >= self.since_s), (self.until_s, column.start_s <= self.until_s)]
        return [clause for given, clause in wanted if given] + [c for time_s, c in wanted_s if np.isfinite(time_s)]


def vector(data: bytes) -> Floats:
    return np.frombuffer(data, codec.VECTOR).astype(np.float32)


def _sighting(row: Sequence[Any]) -> Sighting:
    *plain, box, clean_crops, encoders, state, quality, gait, appearance = row
    walked = Gait(vector(gait), quality) if quality else NoGait(state)
    signature = Signature(np.zeros(0), vector(appearance), clean_crops, walked, encoders)
    box_xyxy = [round(side, 1) for side in np.frombuffer(box, codec.PLACE).tolist()]
    return Sighting(*plain, box_xyxy, signature)  # type: ignore[call-arg]


def find(
    db: Connection, *where: ColumnElement[bool], order: Any = column.row, limit: int | None = None
) -> list[Sighting]:
    return [_sighting(row) for row in db.execute(select(tracklets).where(*where).order_by(order).limit(limit))]


def by_ids(db: Connection, ids: Sequence[str] | set[str]) -> list[Sighting]:
    return find(db, among(column.id, ids)) if ids else []


def one(db: Connection, tracklet_id: str) -> Sighting:
    if found := find(db, column.id == tracklet_id):
        return found[0]
    raise NotFoundError("no tracklet has that id; it may have expired or been erased")


def whole(db: Connection, *where: ColumnElement[bool]) -> Iterator[tuple[Sighting, Tracklet]]:
    query = select(tracklets, records.c.record).join(records).where(*where).order_by(column.row)
    for *row, record in db.execute(query):
        yield _sighting(row), codec.unpack(record)


def tracklet(db: Connection, tracklet_id: str) -> Tracklet:
    return next(whole(db, column.row == one(db, tracklet_id).row))[1]


def save(
    db: Connection, reports: Sequence[Tracklet], linked_ids: Mapping[str, int], heard_s: Mapping[str, float]
) -> None:
    """Store or replace each report. `linked_ids` counts only for those that are new."""
    rows = []
    for report in reports:
        signature, gait = report.signature, report.signature.gait
        rows.append(
            {
                "id": report.id,
                "camera": report.camera,
                "scene": report.scene,
                "start_s": report.start_s,
                "end_s": report.end_s,
                "heard_s": heard_s[report.id],
                "ended": report.ended,
                "linked_id": linked_ids.get(report.id, 0),
                "box": codec.to_bytes(report.boxes_xyxy[-1], codec.PLACE),
                "clean_crops": signature.clean_crops,
                "encoders": signature.encoders,
                "gait_state": signature.gait_state,
                "gait_quality": gait.quality if isinstance(gait, Gait) else 0.0,
                "gait": codec.to_bytes(gait.vector) if isinstance(gait, Gait) else b"",
                "appearance": codec.to_bytes(signature.appearance),
            }
        )
    if rows:
        db.execute(_UPSERT, rows)
        db.execute(_UPSERT_RECORD, [{"tracklet_id": report.id, "record": codec.pack(report)} for report in reports])


def change(db: Connection, changes: Mapping[str, Mapping[str, Any]]) -> None:
    """Set the same columns of several tracklets, each to values of its own."""
    if changes:
        rows = [{"which": id, **values} for id, values in changes.items()]
        db.execute(update(tracklets).where(column.id == bindparam("which")), rows)


def change_all(db: Connection, *where: ColumnElement[bool], **values: Any) -> None:
    db.execute(update(tracklets).where(*where).values(values))


def remove(db: Connection, *where: ColumnElement[bool]) -> dict[int, str]:
    """Delete tracklets with their pictures and events. Return their ids by row."""
    gone = dict(db.execute(delete(tracklets).where(*where).returning(column.row, column.id)).all())
    db.execute(delete(events).where(among(events.c.tracklet_id, list(gone.values()))))
    return gone
