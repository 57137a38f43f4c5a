"""The tables. Changing them takes a migration, which a test holds against this file."""

from typing import Any

from sqlalchemy import (
    JSON,
    Boolean,
    Column,
    Computed,
    Float,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
)

NEXT_PERSON_ID = "next_person_id"  # a fact

PINNED = "models"  # the fact that names the folder's model for each role

metadata = MetaData()


def _required(name: str, kind: Any, *more: Any, **options: Any) -> Column[Any]:
    return Column(name, kind, *more, nullable=False, **options)


def _numbered(name: str, *columns: Any) -> Table:
    """A table whose ids are never used twice."""
    return Table(name, metadata, Column("id", Integer, primary_key=True), *columns, sqlite_autoincrement=True)


def _of_person() -> Column[Any]:
    return _required("person_id", Integer, ForeignKey("people.id", ondelete="CASCADE"), index=True)


def _of_tracklet() -> Column[Any]:
    return Column("tracklet_id", Text, ForeignKey("tracklets.id", ondelete="CASCADE"), primary_key=True)


facts = Table("facts", metadata, Column("name", Text, primary_key=True), _required("value", JSON))

cameras = Table(
    "cameras",
    metadata,
    Column("id", Text, primary_key=True),
    _required("settings", JSON),
    Column("configured", Text),  # a digest of its entry in the settings, if it came from there
    _required("moved_s", Float, server_default="0"),
)

routes = Table(
    "routes",
    metadata,
    Column("camera_a", Text, primary_key=True),
    Column("camera_b", Text, primary_key=True),
    Column("min_travel_s", Float),
)

# Only the enrolled. An anonymous person is no more than the id that their tracklets share.
people = Table(
    "people",
    metadata,
    Column("id", Integer, primary_key=True, autoincrement=False),
    _required("name", Text),
    Column("external_id", Text, unique=True),
    _required("legal_basis", Text),
    _required("enrolled_s", Float),
    _required("former_ids", JSON, server_default="[]"),  # of those merged in, whom an erasure must cover too
)

examples = _numbered(
    "examples",
    _of_person(),
    _required("source", Text),
    Column("tracklet_id", Text, index=True),
    _required("added_s", Float),
    _required("encoders", Text),
    _required("record", LargeBinary),
)

# Narrow, so that an index is rebuilt without reading pictures.
tracklets = Table(
    "tracklets",
    metadata,
    Column("row", Integer, primary_key=True),
    _required("id", Text, unique=True),
    _required("camera", Text),
    _required("scene", Text),
    _required("start_s", Float),
    _required("end_s", Float),
    _required("heard_s", Float, index=True),  # expiry counts from here, so that an old recording can be imported
    _required("ended", Boolean),
    _required("linked_id", Integer, index=True),
    _required("pinned", Boolean, server_default="0"),  # an operator chose linked_id
    Column("matched_id", Integer),
    _required("confirmed", Boolean, server_default="0"),  # an operator chose matched_id
    Column("score", Float),
    Column("person_id", Integer, Computed("coalesce(matched_id, linked_id)")),
    Column("announced_id", Integer),
    _required("box", LargeBinary),
    _required("clean_crops", Integer),
    _required("encoders", Text),
    _required("gait_state", Text),
    _required("gait_quality", Float),
    _required("gait", LargeBinary),
    _required("appearance", LargeBinary),
    Index("ix_tracklets_person", "person_id", "start_s", "end_s", "clean_crops", "camera"),
    Index("ix_tracklets_camera", "camera", "row"),
    sqlite_autoincrement=True,
)

records = Table("records", metadata, _of_tracklet(), _required("record", LargeBinary))

verdicts = Table(
    "verdicts",
    metadata,
    _of_tracklet(),
    Column("person_id", Integer, ForeignKey("people.id", ondelete="CASCADE"), primary_key=True, index=True),
    Column("key_id", Text, primary_key=True),
    _required("accepted", Boolean),
)

visits = Table(
    "visits",
    metadata,
    Column("person_id", Integer, primary_key=True),
    Column("type", Text, primary_key=True),
    Column("camera", Text, primary_key=True),
    _required("last_s", Float),
)

events = _numbered(
    "events",
    _required("uuid", Text),
    _required("type", Text, index=True),
    _required("time_s", Float),
    _required("raised_s", Float, index=True),
    Column("camera", Text),
    Column("person_id", Integer, index=True),
    Column("previous_person_id", Integer, index=True),
    Column("tracklet_id", Text, index=True),
    Column("box_xyxy", JSON),
    Column("score", Float),
    Column("detail", Text),
)

# The event table is the outbox: each webhook only remembers how far it has got.
webhooks = _numbered(
    "webhooks",
    _required("settings", JSON),
    _required("cursor", Integer),
    Column("last_error", Text),
)

keys = Table(
    "keys",
    metadata,
    Column("id", Text, primary_key=True),
    _required("name", Text),
    _required("role", Text),
    _required("digest", Text, unique=True),
    _required("created_s", Float),
    Column("revoked_s", Float),
)

sessions = Table(
    "sessions",
    metadata,
    Column("digest", Text, primary_key=True),
    _required("key_id", Text),
    _required("expires_s", Float),
)

audit = _numbered(
    "audit",
    _required("time_s", Float, index=True),
    _required("key_id", Text),
    _required("action", Text),
    _required("subjects", JSON),
)

enrolments = Table(
    "enrolments",
    metadata,
    Column("idempotency_key", Text, primary_key=True),
    _of_person(),
    _required("request_digest", Text),
    _required("example_ids", JSON),
    _required("time_s", Float),
)

classifiers = Table("classifiers", metadata, Column("name", Text, primary_key=True), _required("model", LargeBinary))

imports = Table(
    "imports",
    metadata,
    Column("id", Text, primary_key=True),
    _required("camera", Text),
    _required("start_s", Float),
    _required("state", Text),
    _required("progress", Float, server_default="0"),
    _required("tracklets", Integer, server_default="0"),
    Column("error", Text),
    _required("created_s", Float),
)
