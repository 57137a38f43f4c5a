"""People in the store: the enrolled with their examples, and the anonymous as their tracklets sum them up."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from sqlalchemy import ColumnElement, Connection, func, insert, select

from passerby import codec
from passerby.errors import NotFoundError
from passerby.gallery.schema import examples, people, tracklets
from passerby.records import Tracklet

LISTED_CROPS = 3  # someone who was only ever glimpsed is left out of lists

Source = Literal["photo", "clip", "tracklet"]


@dataclass(frozen=True)
class Person:
    id: int
    name: str | None = None
    external_id: str | None = None
    legal_basis: str | None = None
    enrolled_s: float | None = None
    examples: int = 0
    tracklets: int = 0
    first_s: float | None = None
    last_s: float | None = None
    cameras: tuple[str, ...] = ()
    cover: str | int | None = None  # the tracklet, or for the enrolled the example, that shows them best


@dataclass(frozen=True, eq=False)
class Example:
    id: int
    person_id: int
    source: Source
    tracklet_id: str | None
    added_s: float
    tracklet: Tracklet


def is_enrolled(db: Connection, person_id: int) -> bool:
    return db.scalar(select(people.c.id).where(people.c.id == person_id)) is not None


def person(db: Connection, person_id: int) -> Person:
    enrolled = db.execute(select(people).where(people.c.id == person_id)).first()
    seen, own = tracklets.c, tracklets.c.person_id == person_id
    sums = select(func.count(), func.min(seen.start_s), func.max(seen.end_s), func.group_concat(seen.camera.distinct()))
    count, first_s, last_s, cameras = db.execute(sums.where(own)).one()
    summary = count, first_s, last_s, tuple(sorted(cameras.split(","))) if count else ()
    if enrolled:
        shown = select(func.count(), func.min(examples.c.id)).where(examples.c.person_id == person_id)
        total, cover = db.execute(shown).one()
        return Person(*enrolled[:5], total, *summary, cover)  # type: ignore[call-arg]
    if not count:
        raise NotFoundError("no person has that id; they may have been merged, expired or erased")
    cover = db.scalar(select(seen.id).where(own).order_by(seen.clean_crops.desc()).limit(1))
    return Person(person_id, None, None, None, None, 0, *summary, cover)


def listed(
    db: Connection, before: int, limit: int, enrolled: bool | None, name: str | None, external_id: str | None
) -> list[Person]:
    """The newest first."""
    ids: set[int] = set()
    if enrolled is not False:
        query = select(people.c.id).where(people.c.id < before).order_by(people.c.id.desc()).limit(limit)
        if name:
            query = query.where(func.instr(func.casefold(people.c.name), name.casefold()) > 0)
        ids.update(db.scalars(query.where(people.c.external_id == external_id) if external_id else query))
    if not (enrolled or name or external_id):
        id = tracklets.c.person_id
        seen = select(id).where(id < before, tracklets.c.clean_crops >= LISTED_CROPS, id.not_in(select(people.c.id)))
        ids.update(db.scalars(seen.distinct().order_by(id.desc()).limit(limit)))
    return [person(db, id) for id in sorted(ids, reverse=True)[:limit]]


def names(db: Connection, ids: set[int]) -> dict[int, tuple[str, str | None]]:
    """The name and external id of those who are enrolled."""
    rows = db.execute(select(people.c.id, people.c.name, people.c.external_id).where(people.c.id.in_(ids)))
    return {id: (name, external_id) for id, name, external_id in rows}


def find_examples(db: Connection, *where: ColumnElement[bool]) -> Iterator[Example]:
    for row in db.execute(select(examples).where(*where).order_by(examples.c.id)):
        yield Example(row.id, row.person_id, row.source, row.tracklet_id, row.added_s, codec.unpack(row.record))


def example(db: Connection, example_id: int) -> Example:
    for found in find_examples(db, examples.c.id == example_id):
        return found
    raise NotFoundError("no example has that id")


def add_example(db: Connection, person_id: int, source: Source, tracklet: Tracklet, now_s: float) -> int:
    values: dict[str, object] = {
        "person_id": person_id,
        "source": source,
        "added_s": now_s,
        "encoders": tracklet.signature.encoders,
    }
    values |= {"tracklet_id": tracklet.id if source == "tracklet" else None, "record": codec.pack(tracklet)}
    return db.execute(insert(examples).values(values).returning(examples.c.id)).scalar_one()
