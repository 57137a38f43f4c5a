"""The site as a whole: routes between cameras, and recordings brought in from a VMS."""

from datetime import datetime
from typing import Annotated, Literal, Self

from fastapi import Form, UploadFile
from pydantic import BaseModel, Field, model_validator

from passerby.api.fields import Limit, Page, Text, Time, utc
from passerby.api.guard import ADMIN, VIEWER, Caller, TheService, guarded_router, needs
from passerby.config import CAMERA_ID, Strict
from passerby.errors import PasserbyError
from passerby.gallery.access import Role
from passerby.identity import site

MAX_RECORDING_BYTES = 4_000_000_000

router = guarded_router("site")


class RouteSetting(Strict):
    overlap: bool = Field(False, description="Whether both can see one person at once.")
    min_travel_s: float = Field(0, ge=0, le=86400, description="From leaving one to entering the other.", examples=[20])

    @model_validator(mode="after")
    def _one_or_the_other(self) -> Self:
        if self.overlap and self.min_travel_s:
            raise ValueError("cameras that overlap have no travel time")
        return self


class Route(RouteSetting):
    cameras: tuple[str, str]
    source: Literal["set", "learned"]
    journeys: int = Field(description="How many people it was learned from.")


class Site(BaseModel):
    routes: list[Route] = Field(description="Two cameras with no route may overlap.")
    calibration: int = Field(description="Its number, counted from the server's start.")
    calibrated_on_people: int = Field(description="Under 4, decisions are cautious.")
    gait_calibrated: bool


class RecordingForm(Strict):
    file: UploadFile
    camera: str = Field(pattern=CAMERA_ID, examples=["lobby"])
    start: Time = Field(description="When its first frame was captured, with a UTC offset.")


class Recording(BaseModel):
    id: str
    camera: str
    start: datetime
    state: Literal["waiting", "running", "done", "failed"]
    progress: float = Field(description="From 0 to 1.")
    tracklets: int
    error: str | None


@router.get("/site", openapi_extra=VIEWER)
def get_site(service: TheService) -> Site:
    calibration = service.hub.calibrated.calibration
    routes = [
        Route(
            cameras=pair,
            overlap=route.min_travel_s is None,
            min_travel_s=route.min_travel_s or 0,
            source="learned" if route.journeys else "set",
            journeys=route.journeys,
        )
        for pair, route in sorted(service.hub.site.routes.items())
    ]
    gait = bool(calibration.fusion.gait_weight)
    return Site(
        routes=routes, calibration=calibration.number, calibrated_on_people=calibration.people, gait_calibrated=gait
    )


@router.put("/site/routes/{camera_a}/{camera_b}", openapi_extra=ADMIN)
def set_route(service: TheService, key: Caller, camera_a: Text, camera_b: Text, route: RouteSetting) -> Site:
    """From now on, sightings that this makes impossible are never linked."""
    service.cameras.set_route(camera_a, camera_b, site.Route(None if route.overlap else route.min_travel_s))
    service.access.note(key, "set_route", cameras=[camera_a, camera_b])
    return get_site(service)


@router.delete("/site/routes/{camera_a}/{camera_b}", status_code=204, openapi_extra=ADMIN)
def clear_route(service: TheService, key: Caller, camera_a: Text, camera_b: Text) -> None:
    """Leave the pair to what is learned."""
    service.cameras.set_route(camera_a, camera_b, None)
    service.access.note(key, "set_route", cameras=[camera_a, camera_b])


@router.post("/recordings", status_code=202, openapi_extra=needs(Role.OPERATOR, MAX_RECORDING_BYTES))
def import_recording(
    service: TheService, key: Caller, form: Annotated[RecordingForm, Form(media_type="multipart/form-data")]
) -> Recording:
    """Its people join the gallery in the background, and raise no alerts. Sending it twice imports it once."""
    if not 0 <= form.start.timestamp() <= service.hub.clock():
        raise PasserbyError("`start` is in the future, or before 1970")
    id = service.imports.add(form.file.file, form.camera, form.start.timestamp())
    service.access.note(key, "import", recording_id=id, camera=form.camera)
    return get_recording(service, id)


@router.get("/recordings", openapi_extra=VIEWER)
def list_recordings(service: TheService, limit: Limit = 100) -> Page[Recording]:
    """The latest."""
    return Page(items=[Recording(**job._mapping, start=utc(job.start_s)) for job in service.imports.latest(limit)])


@router.get("/recordings/{recording_id}", openapi_extra=VIEWER)
def get_recording(service: TheService, recording_id: Text) -> Recording:
    job = service.imports.one(recording_id)
    return Recording(**job._mapping, start=utc(job.start_s))
