"""Fill an index from the store's raw vectors, under a calibration."""

from collections import deque
from collections.abc import Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from typing import Any

import faiss
import numpy as np
from sqlalchemy import ColumnElement, Connection, func, select

from passerby import codec
from passerby.gallery.database import Database
from passerby.gallery.index import Entries, SightingIndex
from passerby.gallery.scans import usual_scan
from passerby.gallery.sightings import column
from passerby.identity.calibration import Calibration
from passerby.records import Floats

READ_TOGETHER = 4096  # each read is short, so that none holds up the scrubbing of the log
READ_AHEAD = 3
Columns = list[tuple[Any, ...]]
_VECTORS = (
    select(column.row, column.camera, column.scene, column.start_s, column.end_s, column.gait_quality)
    .add_columns(column.gait, column.appearance, column.clean_crops > 0)
    .order_by(column.row)
)


def _matrix(vectors: Iterable[bytes], size: int) -> Floats:
    """FAISS widens 16-bit floats faster than NumPy does."""
    halves = np.frombuffer(b"".join(vectors), np.uint8).reshape(-1, 2 * size)
    return faiss.IndexScalarQuantizer(size, faiss.ScalarQuantizer.QT_fp16).sa_decode(halves)


def _read(db: Connection, where: ColumnElement[bool], limit: int | None = None) -> Columns:
    return list(zip(*db.execute(_VECTORS.where(where).limit(limit)).cursor.fetchall(), strict=True))


def _embedded(columns: Columns, calibration: Calibration) -> Entries:
    rows, cameras, scenes, starts_s, ends_s, quality, gaits, looks, clean = columns
    encoders = calibration.encoders
    missing = codec.to_bytes(np.zeros(encoders.gait_size))
    gait = _matrix([gait or missing for gait in gaits], encoders.gait_size)
    appearance = _matrix(looks, encoders.appearance_size)
    embedded = calibration.embed_raw(appearance, gait, np.array(quality, np.float32), scenes)
    return Entries(np.array(rows), cameras, np.column_stack([starts_s, ends_s]), embedded.stored(), np.array(clean))


def entries(
    db: Connection, calibration: Calibration, where: ColumnElement[bool], limit: int | None = None
) -> Entries | None:
    return _embedded(columns, calibration) if (columns := _read(db, where, limit)) else None


def build_index(database: Database, calibration: Calibration, gpu: bool) -> SightingIndex:
    """One thread reads and two embed. SQLite gives up the GIL at each row, so more readers are slower."""
    index = SightingIndex(calibration.stored_size, partial(usual_scan, gpu=gpu))
    with database.reading() as db:
        low, high = (db.scalar(select(end(column.row))) or 0 for end in (func.min, func.max))
    waiting = deque[Future[Entries]]()
    with ThreadPoolExecutor(2) as pool:
        for first in range(low, high + 1, READ_TOGETHER):
            with database.reading() as db:
                if columns := _read(db, column.row.between(first, first + READ_TOGETHER - 1)):
                    waiting.append(pool.submit(_embedded, columns, calibration))
            if len(waiting) > READ_AHEAD:
                index.put(waiting.popleft().result())
        for embedding in waiting:
            index.put(embedding.result())
    return index
