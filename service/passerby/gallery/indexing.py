"""Fill an index from the store's raw vectors, under a calibration."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial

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

READ_TOGETHER = 2048  # each read is short, so that none holds up the scrubbing of the log
_VECTORS = (
    select(column.row, column.camera, column.scene, column.start_s, column.end_s, column.gait_quality)
    .add_columns(column.gait, column.appearance, column.clean_crops > 0)
    .order_by(column.row)
)


def _matrix(vectors: tuple[bytes, ...] | list[bytes]) -> Floats:
    halves = np.frombuffer(b"".join(vectors), np.uint8).reshape(len(vectors), -1)
    return faiss.IndexScalarQuantizer(halves.shape[1] // 2, faiss.ScalarQuantizer.QT_fp16).sa_decode(
        halves
    )  # NumPy is slower


def entries(
    db: Connection, calibration: Calibration, where: ColumnElement[bool], limit: int | None = None
) -> Entries | None:
    if not (found := db.execute(_VECTORS.where(where).limit(limit)).cursor.fetchall()):
        return None
    rows, cameras, scenes, starts_s, ends_s, quality, gaits, looks, clean = zip(*found, strict=True)
    missing = codec.to_bytes(np.zeros(calibration.encoders.gait_size))
    gait = _matrix([gait or missing for gait in gaits])
    embedded = calibration.embed_raw(_matrix(looks), gait, np.array(quality, np.float32), scenes)
    return Entries(np.array(rows), cameras, np.column_stack([starts_s, ends_s]), embedded.stored(), np.array(clean))


def build_index(database: Database, calibration: Calibration, gpu: bool, threads: int = 1) -> SightingIndex:
    index = SightingIndex(calibration.stored_size, partial(usual_scan, gpu=gpu))

    def read(first: int) -> Entries | None:
        with database.reading() as db:
            return entries(db, calibration, column.row.between(first, first + READ_TOGETHER - 1))

    with database.reading() as db:
        low, high = (db.scalar(select(end(column.row))) or 0 for end in (func.min, func.max))
    firsts = range(low, high + 1, READ_TOGETHER)
    with ThreadPoolExecutor(threads) as pool:
        for start in range(0, len(firsts), 8 * threads):  # so that few wait in memory
            for found in filter(None, pool.map(read, firsts[start : start + 8 * threads])):
                index.put(found)
    return index
