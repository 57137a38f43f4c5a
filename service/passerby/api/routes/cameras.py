"""Cameras: their settings, their health and their pictures."""

import asyncio
import base64
from datetime import datetime
from typing import Annotated

from fastapi import Response
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel, Field, create_model

from passerby import config
from passerby.api.fields import Page, Text, utc
from passerby.api.guard import ADMIN, VIEWER, Caller, TheService, guarded_router
from passerby.api.shapes import JPEG
from passerby.errors import ConflictError
from passerby.gallery import people, sightings
from passerby.gallery.access import Key
from passerby.hub.service import Service
from passerby.records import CameraState, CameraStatus, View

VIEW_TRIES, VIEW_RETRY_S = 30, 0.1  # a camera makes pictures only once someone asks

router = guarded_router("cameras")


class Camera(BaseModel):
    id: str = Field(examples=["lobby"])
    name: str | None
    external_id: str | None
    source: str = Field(description="Without its credentials or query.", examples=["rtsp://192.0.2.10/stream1"])
    paused: bool
    region: list[tuple[float, float]] | None
    rotation: int
    state: CameraState
    rate_hz: float = Field(description="Frames that arrive each second.")
    lag_s: float
    shed: int = Field(description="Detection steps dropped for lack of time.")
    lost: int = Field(description="Tracklet reports that never reached the gallery.")
    reconnects: int
    last_error: str | None
    width: int | None
    height: int | None
    clock: str = Field(description="Where capture times come from: `camera` or `arrival`.")
    worker: str | None
    skew_s: float = Field(description="The worker's clock minus the server's.")


CameraChange = create_model(  # type: ignore[call-overload]
    "CameraChange",
    __base__=config.Strict,
    __doc__="What is left out stays as it is.",
    **{
        name: (
            Annotated[field.annotation, *field.metadata, Field(description=field.description)],
            Field(default_factory=lambda: None),
        )
        for name, field in config.Camera.model_fields.items()
        if name != "id"
    },
)


class InView(BaseModel):
    tracklet_id: str
    box_xyxy: list[float]
    person_id: int | None = Field(description="Null until the gallery has heard of the tracklet.")
    name: str | None


class LiveView(BaseModel):
    time: datetime
    width: int = Field(description="Of the frame, in whose pixels the boxes are.")
    height: int
    jpeg: str = Field(description="Base64, at most 960 px on a side.")
    people: list[InView]


def _shown(camera: config.Camera, status: CameraStatus) -> Camera:
    return Camera(**{**dict(camera), **vars(status), "source": camera.shown_source})


def _camera(service: Service, camera_id: str) -> Camera:
    return _shown(service.cameras.one(camera_id), service.cameras.statuses().get(camera_id, CameraStatus()))


@router.get("/cameras", openapi_extra=VIEWER)
def list_cameras(service: TheService) -> Page[Camera]:
    statuses = service.cameras.statuses()
    return Page(items=[_shown(camera, statuses.get(id, CameraStatus())) for id, camera in service.cameras.all.items()])


@router.post("/cameras", status_code=201, openapi_extra=ADMIN)
def add_camera(service: TheService, key: Caller, camera: config.Camera) -> Camera:
    """It connects in the background: watch `state` and `last_error`. Credentials are never shown again."""
    service.cameras.add(camera)
    service.access.note(key, "add_camera", camera=camera.id)
    return _camera(service, camera.id)


@router.get("/cameras/{camera_id}", openapi_extra=VIEWER)
def get_camera(service: TheService, camera_id: Text) -> Camera:
    return _camera(service, camera_id)


@router.patch("/cameras/{camera_id}", openapi_extra=ADMIN)
def change_camera(service: TheService, key: Caller, camera_id: Text, change: CameraChange) -> Camera:
    changes = {name: value for name, value in change if name in change.model_fields_set}
    service.cameras.change(camera_id, changes)
    service.access.note(key, "change_camera", camera=camera_id, fields=sorted(changes))
    return _camera(service, camera_id)


@router.delete("/cameras/{camera_id}", status_code=204, openapi_extra=ADMIN)
def remove_camera(service: TheService, key: Caller, camera_id: Text) -> None:
    service.cameras.remove(camera_id)
    service.access.note(key, "remove_camera", camera=camera_id)


@router.post("/cameras/{camera_id}/recalibrate", status_code=204, openapi_extra=ADMIN)
def recalibrate_camera(service: TheService, key: Caller, camera_id: Text) -> None:
    """Calibrate it afresh from now on. This happens by itself when it is turned to a new view."""
    service.cameras.recalibrate(camera_id, service.hub.clock())
    service.access.note(key, "change_camera", camera=camera_id)


async def _view(service: Service, key: Key, camera_id: str) -> View:
    service.cameras.one(camera_id)
    for _ in range(VIEW_TRIES):
        if view := await run_in_threadpool(service.bus.view, camera_id):
            await run_in_threadpool(service.access.note, key, "view", camera=camera_id)
            return view
        if (camera := await run_in_threadpool(_camera, service, camera_id)).state is not CameraState.LIVE:
            break
        await asyncio.sleep(VIEW_RETRY_S)
    raise ConflictError(f"the camera has no picture: it is {camera.state}")


@router.get("/cameras/{camera_id}/snapshot", openapi_extra=VIEWER, **JPEG)
async def snapshot(service: TheService, key: Caller, camera_id: Text) -> Response:
    return Response((await _view(service, key, camera_id)).jpeg, media_type="image/jpeg")


@router.get("/cameras/{camera_id}/view", openapi_extra=VIEWER)
async def live_view(service: TheService, key: Caller, camera_id: Text) -> LiveView:
    """The latest picture, with who is in it."""
    view = await _view(service, key, camera_id)
    shown = await run_in_threadpool(_in_view, service, view)
    return LiveView(
        time=utc(view.time_s),
        width=view.width,
        height=view.height,
        jpeg=base64.b64encode(view.jpeg).decode(),
        people=shown,
    )


def _in_view(service: Service, view: View) -> list[InView]:
    with service.database.reading() as db:
        owners = {sighting.id: sighting.person_id for sighting in sightings.by_ids(db, list(view.boxes_xyxy))}
        names = people.names(db, set(owners.values()))
    return [
        InView(tracklet_id=id, box_xyxy=box, person_id=owners.get(id), name=names.get(owners.get(id, 0), (None,))[0])
        for id, box in view.boxes_xyxy.items()
    ]
