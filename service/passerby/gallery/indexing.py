"""Fill an index from the store's raw vectors, under a calibration."""

from functools import partial

import numpy as np
from sqlalchemy import ColumnElement, Connection, select

from passerby import codec
from passerby.gallery.database import Database
from passerby.gallery.index import Entries, SightingIndex
from passerby.gallery.scans import usual_scan
from passerby.gallery.sightings import column
from passerby.identity.calibration import Calibration
from passerby.records import Floats

READ_TOGETHER = 8192  # each read is short, so that none holds up the scrubbing of the log
_VECTORS = (
    select(column.row, column.camera, column.scene, column.start_s, column.end_s, column.gait_quality)
    .add_columns(column.gait, column.appearance, column.clean_crops > 0)
    .order_by(column.row)
)


def _matrix(vectors: tuple[bytes, ...] | list[bytes]) -> Floats:
    return np.frombuffer(b"".join(vectors), codec.VECTOR).reshape(len(vectors), -1).astype(np.float32)


def entries(
    db: Connection, calibration: Calibration, where: ColumnElement[bool], limit: int | None = None
) -> Entries | None:
    if not (found := db.execute(_VECTORS.where(where).limit(limit)).all()):
        return None
    rows, cameras, scenes, starts_s, ends_s, quality, gaits, looks, clean = zip(*found, strict=True)
    missing = codec.to_bytes(np.zeros(calibration.encoders.gait_size))
    gait = _matrix([gait or missing for gait in gaits])
    embedded = calibration.embed_raw(_matrix(looks), gait, np.array(quality, np.float32), scenes)
    return Entries(np.array(rows), cameras, np.column_stack([starts_s, ends_s]), embedded.stored(), np.array(clean))


def build_index(database: Database, calibration: Calibration, gpu: bool) -> SightingIndex:
    index, after = SightingIndex(calibration.stored_size, partial(usual_scan, gpu=gpu)), 0
    while True:
        with database.reading() as db:
            found = entries(db, calibration, column.row > after, READ_TOGETHER)
        if found:
            index.put(found)
            after = int(found.rows[-1])
        if not found or len(found.rows) < READ_TOGETHER:
            return index
