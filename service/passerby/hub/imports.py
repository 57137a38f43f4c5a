"""Import recordings, one at a time. A job that a crash cut short starts again, and adds nothing twice."""

import hashlib
import logging
import os
import tempfile
import threading
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, BinaryIO

from sqlalchemy import Row, insert, select, update

from passerby.errors import NotFoundError, PasserbyError, StorageError
from passerby.gallery.schema import imports
from passerby.hub.cameras import Cameras
from passerby.hub.hub import Hub
from passerby.hub.ingest import ingest
from passerby.inference.networks import Networks
from passerby.records import Tracklet
from passerby.video.recording import Recording
from passerby.worker.pipeline import Pipeline

STORED_EVERY_S = 2.0  # of video

log = logging.getLogger(__name__)


class Imports:
    def __init__(self, hub: Hub, networks: Networks, cameras: Cameras, folder: Path) -> None:
        self._hub, self._networks, self._cameras, self._folder = hub, networks, cameras, folder
        folder.mkdir(exist_ok=True)
        waiting = {job.id for job in self._waiting()}
        for path in folder.iterdir():
            if path.name not in waiting:
                path.unlink()

    def add(self, file: BinaryIO, camera: str, start_s: float) -> str:
        """The same file, camera and start are the same job."""
        digest = hashlib.sha256(f"{camera} {start_s} ".encode())
        with tempfile.TemporaryDirectory(dir=self._folder.parent / "uploads") as scratch:
            with (draft := Path(scratch) / "recording").open("wb") as copy:
                while chunk := file.read(1 << 20):
                    digest.update(chunk)
                    copy.write(chunk)
                copy.flush()
                os.fsync(copy.fileno())
            Recording(draft, name="the recording")
            id = digest.hexdigest()[:16]
            with self._hub.writing() as db:
                job = {
                    "id": id,
                    "camera": camera,
                    "start_s": start_s,
                    "state": "waiting",
                    "created_s": self._hub.clock(),
                }
                if db.execute(insert(imports).prefix_with("OR IGNORE").values(job)).rowcount:
                    draft.replace(self._folder / id)
        return id

    def one(self, id: str) -> Row[Any]:
        with self._hub.database.reading() as db:
            if job := db.execute(select(imports).where(imports.c.id == id)).first():
                return job
        raise NotFoundError("no recording has that id")

    def latest(self, count: int) -> list[Row[Any]]:
        with self._hub.database.reading() as db:
            return list(db.execute(select(imports).order_by(imports.c.created_s.desc()).limit(count)))

    def _waiting(self) -> list[Row[Any]]:
        with self._hub.database.reading() as db:
            return list(
                db.execute(
                    select(imports).where(imports.c.state.in_(["waiting", "running"])).order_by(imports.c.created_s)
                )
            )

    def work(self, stopped: threading.Event) -> None:
        for job in self._waiting():
            path = self._folder / job.id
            try:
                recording = Recording(path, job.start_s, name="the recording")
                for progress, tracklets in self._import(job, recording):
                    if stopped.is_set():
                        return
                    self._update(job.id, state="running", progress=progress, tracklets=tracklets)
                error = recording.fault
            except StorageError:
                raise
            except Exception as failure:
                log.warning("recording %s failed", job.id, exc_info=not isinstance(failure, PasserbyError))
                error = (
                    str(failure) if isinstance(failure, PasserbyError) else "an internal error; see the server's log"
                )
            self._update(job.id, state="failed" if error else "done", error=error, progress=1.0)
            path.unlink(missing_ok=True)

    def _update(self, id: str, **values: Any) -> None:
        with self._hub.writing() as db:
            db.execute(update(imports).where(imports.c.id == id).values(values))

    def _import(self, job: Row[Any], recording: Recording) -> Iterator[tuple[float, int]]:
        settings, camera = self._hub.settings, self._cameras.all.get(job.camera)
        pipeline = Pipeline(
            job.camera, self._networks, settings.gait, settings.detections_per_s, camera.region if camera else None
        )
        ids: dict[str | None, str] = {}
        waiting, stored_s = list[Tracklet](), job.start_s
        for step in pipeline.recorded(recording.frames()):
            for tracklet in step.tracklets:
                id = ids.setdefault(tracklet.id, hashlib.sha256(f"{job.id} {len(ids)}".encode()).hexdigest()[:16])
                waiting.append(replace(tracklet, id=id, follows=ids.get(tracklet.follows)))
            if step.time_s - stored_s >= STORED_EVERY_S or not step.frame:
                ingest(self._hub, waiting, live=False)
                waiting, stored_s = [], step.time_s
                yield min((step.time_s - job.start_s) / (recording.duration_s or 1e9), 0.99), len(ids)
