"""The site's cameras: their settings, their health, and the routes between them."""

import hashlib
import json
import logging
from collections.abc import Mapping, Sequence
from typing import Any

from pydantic import ValidationError
from sqlalchemy import Connection, delete, insert, select, update

from passerby.bus.interface import BusError, HubSide, Plan
from passerby.config import Camera, describe
from passerby.errors import ConflictError, NotFoundError, PasserbyError
from passerby.events import log as events
from passerby.events.log import EventType
from passerby.gallery.schema import cameras, routes
from passerby.gallery.sightings import column
from passerby.hub.hub import Hub
from passerby.identity.site import Pair, Route, Site, learn_routes
from passerby.records import CameraState, CameraStatus
from passerby.video.decode import kind_of

MAX_CAMERAS = 2000
CONFIDENT_CROPS = 6
LEARNED_FROM = 50_000  # the latest well-observed tracklets

log = logging.getLogger(__name__)


class Cameras:
    def __init__(self, hub: Hub, bus: HubSide) -> None:
        self._hub, self._bus = hub, bus
        self.all: dict[str, Camera] = {}
        self._down: set[str] = set()
        self._moved_s: dict[str, float] = {}
        self._learned: dict[Pair, Route] = {}
        self._configure(hub.settings.cameras)
        self.learn_routes()

    def _configure(self, configured: Sequence[Camera]) -> None:
        """A camera from the settings keeps what the API changed until its own entry changes, and goes with it."""
        with self._hub.writing() as db:
            before = dict(db.execute(select(cameras.c.id, cameras.c.configured)).all())
            db.execute(
                delete(cameras).where(
                    cameras.c.configured.is_not(None), cameras.c.id.not_in([c.id for c in configured])
                )
            )
            for camera in configured:
                kind_of(camera.address)
                digest = hashlib.sha256(json.dumps(camera.revealed()).encode()).hexdigest()
                if camera.id not in before:
                    db.execute(insert(cameras).values(id=camera.id, settings=camera.revealed(), configured=digest))
                elif before[camera.id] != digest:
                    db.execute(
                        update(cameras)
                        .where(cameras.c.id == camera.id)
                        .values(settings=camera.revealed(), configured=digest)
                    )
        self._reread()

    def _reread(self) -> None:
        with self._hub.lock, self._hub.database.reading() as db:
            rows = db.execute(select(cameras).order_by(cameras.c.id)).all()
            self.all = {row.id: Camera(**row.settings) for row in rows}
            self._moved_s = {row.id: row.moved_s for row in rows}
        try:
            self._announce()
        except BusError:
            log.warning("the workers will hear of this when the bus is back")

    def _announce(self) -> None:
        running, settings = [camera for camera in self.all.values() if not camera.paused], self._hub.settings
        self._bus.announce(Plan(running, self._hub.encoders.id, settings.gait, settings.detections_per_s))

    def one(self, camera_id: str) -> Camera:
        if camera := self.all.get(camera_id):
            return camera
        raise NotFoundError("no camera has that id")

    def add(self, camera: Camera) -> None:
        kind_of(camera.address)
        with self._hub.lock:
            if camera.id in self.all or len(self.all) >= MAX_CAMERAS:
                raise ConflictError(
                    "a camera has that id" if camera.id in self.all else f"a site has at most {MAX_CAMERAS} cameras"
                )
            with self._hub.writing() as db:
                db.execute(insert(cameras).values(id=camera.id, settings=camera.revealed()))
            self._reread()

    def change(self, camera_id: str, changes: Mapping[str, Any]) -> None:
        with self._hub.lock:
            before = self.one(camera_id)
            try:
                camera = Camera(**{**before.revealed(), **changes})
            except ValidationError as error:
                raise PasserbyError(describe(error.errors())) from None
            kind_of(camera.address)
            if before.password and "password" not in changes and camera.host != before.host:
                raise PasserbyError("the stored password is not sent to another host: give `password` again")
            self._update(camera_id, settings=camera.revealed())

    def recalibrate(self, camera_id: str, moved_s: float) -> None:
        """From then on the camera counts as a new scene, with a mean of its own."""
        self._update(self.one(camera_id).id, moved_s=moved_s)

    def _update(self, camera_id: str, **values: Any) -> None:
        with self._hub.writing() as db:
            db.execute(update(cameras).where(cameras.c.id == camera_id).values(**values))
        self._reread()

    def remove(self, camera_id: str) -> None:
        """Its sightings stay until they expire."""
        with self._hub.writing() as db:
            db.execute(delete(cameras).where(cameras.c.id == self.one(camera_id).id))
            db.execute(delete(routes).where((routes.c.camera_a == camera_id) | (routes.c.camera_b == camera_id)))
            self._use_routes(db)
        self._reread()
        self._hub.scrub()

    def statuses(self) -> dict[str, CameraStatus]:
        try:
            heard, silent = self._bus.statuses(), CameraStatus()
        except BusError as error:
            heard, silent = {}, CameraStatus(last_error=str(error))
        return {
            id: CameraStatus(CameraState.PAUSED) if c.paused else heard.get(id, silent) for id, c in self.all.items()
        }

    def watch(self) -> None:
        """Repeat the plan, in case the bus has lost it, and note what has happened to the cameras."""
        self._announce()
        statuses = self.statuses()
        for id, status in statuses.items():
            if status.moved_s > self._moved_s.get(id, 0):
                log.warning("camera %s has been moved, and is calibrated afresh", id)
                self.recalibrate(id, status.moved_s)
        down = {id for id, status in statuses.items() if status.state is CameraState.DOWN} - self._down
        back = {id for id, status in statuses.items() if status.state is CameraState.LIVE} & self._down
        if down or back:
            with self._hub.writing() as db:
                events.append(
                    db,
                    *({"type": EventType.CAMERA_DOWN, "camera": id, "detail": statuses[id].last_error} for id in down),
                )
                events.append(db, *({"type": EventType.CAMERA_UP, "camera": id} for id in back))
        self._down = (self._down | down) - back & statuses.keys()

    def set_route(self, a: str, b: str, route: Route | None) -> None:
        """None leaves the pair to what is learned."""
        if a == b:
            raise PasserbyError("a route joins two different cameras")
        a, b = sorted((self.one(a).id, self.one(b).id))
        with self._hub.writing() as db:
            db.execute(delete(routes).where(routes.c.camera_a == a, routes.c.camera_b == b))
            if route:
                db.execute(insert(routes).values(camera_a=a, camera_b=b, min_travel_s=route.min_travel_s))
            self._use_routes(db)

    def learn_routes(self) -> None:
        confident = select(column.linked_id, column.camera, column.start_s, column.end_s).where(
            column.clean_crops >= CONFIDENT_CROPS
        )
        with self._hub.database.reading() as db:
            self._learned = learn_routes(db.execute(confident.order_by(column.row.desc()).limit(LEARNED_FROM)))
        with self._hub.lock, self._hub.database.reading() as db:
            self._use_routes(db)

    def _use_routes(self, db: Connection) -> None:
        given = {(a, b): Route(min_travel_s) for a, b, min_travel_s in db.execute(select(routes))}
        self._hub.site = self._hub.linker.site = Site(self._learned | given)
