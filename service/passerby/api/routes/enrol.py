"""Enrolment, and the examples that it leaves."""

import hashlib
from datetime import datetime
from typing import Annotated

from fastapi import Form, Header, Path, Response, UploadFile
from pydantic import BaseModel, Field

from passerby.api.fields import Id, Page, Text, Time, utc
from passerby.api.guard import OPERATOR, VIEWER, Caller, TheService, guarded_router, needs
from passerby.api.shapes import JPEG, Walk, crop_of, thumbnail
from passerby.config import Label, Strict
from passerby.errors import PasserbyError
from passerby.gallery import people, schema
from passerby.gallery.access import Role
from passerby.hub import enrolment
from passerby.hub.service import Service
from passerby.hub.uploads import Upload

MAX_UPLOAD_BYTES = 200_000_000
MAX_FILES = 20

router = guarded_router("enrolment")


class Evidence(Strict):
    choice: int | None = Field(None, ge=0, le=1000, description="Which person, where a file shows several.")
    taken_at: Time | None = Field(None, description="When the file was taken; by default, now.")

    def read(self, service: Service, file: UploadFile, enrolling: bool) -> Upload:
        time_s = self.taken_at.timestamp() if self.taken_at else service.hub.clock()
        try:
            return service.uploads.read(file.file, max(time_s, 0), self.choice, enrolling)
        except PasserbyError as error:
            error.args = (f"{(file.filename or 'file')[:100]}: {error}",)
            raise


class EnrolForm(Evidence):
    name: Label | None = Field(None, examples=["Night porter"])
    person_id: Id | None = Field(None, description="Someone enrolled, to add examples; or anonymous, to name them.")
    external_id: Label | None = Field(None, description="The person's id in your own system.")
    legal_basis: Label | None = Field(None, examples=["consent, form 12"])
    file: list[UploadFile] = Field([], max_length=MAX_FILES, description="Photos or clips. A clip gives gait.")
    tracklet_id: list[Text] = Field([], max_length=MAX_FILES)


class Resemblance(BaseModel):
    person_id: int
    name: str
    score: float


class Enrolment(BaseModel):
    person_id: int = Field(examples=[17])
    example_ids: list[int]
    resembles: list[Resemblance] = Field(description="Others, already enrolled, whom these examples look like.")


class Example(BaseModel):
    id: int
    source: people.Source
    tracklet_id: str | None
    camera: str | None
    taken_at: datetime
    gait: str
    crops: int
    thumbnail: str


def _digest(form: EnrolForm) -> str:
    files = [hashlib.file_digest(file.file, "sha256").hexdigest() for file in form.file]  # type: ignore[call-overload]
    for file in form.file:
        file.file.seek(0)
    return hashlib.sha256(repr((form.model_dump(exclude={"file"}), files)).encode()).hexdigest()


@router.post("/enroll", openapi_extra=needs(Role.OPERATOR, MAX_UPLOAD_BYTES))
def enroll(
    service: TheService,
    key: Caller,
    form: Annotated[EnrolForm, Form(media_type="multipart/form-data")],
    idempotency_key: Annotated[Label | None, Header(description="Within a day, a repeat changes nothing.")] = None,
) -> Enrolment:
    """Name a person from photos, clips, tracklets, or all that was seen of someone anonymous.

    If any example is poor, nothing is enrolled, and the reply says which and why.
    """
    once = (f"{key.id} {idempotency_key}", _digest(form)) if idempotency_key else None
    with service.database.reading() as db:
        done = enrolment.already_done(db, once)
    if not done:
        if form.name is None and form.person_id is None:
            raise PasserbyError("give a `name`, or the `person_id` of someone who is enrolled")
        uploads = [form.read(service, file, enrolling=True) for file in form.file]
        request = enrolment.Request(
            form.name, form.person_id, form.external_id, form.legal_basis, form.tracklet_id, uploads, once
        )
        done = enrolment.enrol(service.hub, request)
        service.access.note(key, "enrol", person_id=done.person_id, example_ids=done.example_ids)
    with service.database.reading() as db:
        names = people.names(db, {found.key for found in done.resembles})
    alike = [
        Resemblance(person_id=c.key, name=names[c.key][0], score=c.score) for c in done.resembles if c.key in names
    ]
    return Enrolment(person_id=done.person_id, example_ids=done.example_ids, resembles=alike)


@router.get("/people/{person_id}/examples", openapi_extra=VIEWER)
def list_examples(service: TheService, key: Caller, person_id: Id) -> Page[Example]:
    with service.database.reading() as db:
        people.person(db, person_id)
        found = list(people.find_examples(db, schema.examples.c.person_id == person_id))
    service.access.note(key, "view", person_id=person_id)
    return Page(
        items=[
            Example(
                **vars(example),
                camera=example.tracklet.camera or None,
                taken_at=utc(example.tracklet.start_s),
                gait=example.tracklet.signature.gait_state,
                crops=len(example.tracklet.crops),
                thumbnail=thumbnail(example.id),
            )
            for example in found
        ]
    )


@router.delete("/people/{person_id}/examples/{example_id}", status_code=204, openapi_extra=OPERATOR)
def remove_example(service: TheService, key: Caller, person_id: Id, example_id: Id) -> None:
    enrolment.remove_example(service.hub, person_id, example_id)
    service.access.note(key, "erase", person_id=person_id, example_id=example_id)


@router.get("/examples/{example_id}/crops/{number}", openapi_extra=VIEWER, **JPEG)
def example_crop(service: TheService, key: Caller, example_id: Id, number: Annotated[int, Path(ge=0)]) -> Response:
    with service.database.reading() as db:
        example = people.example(db, example_id)
    service.access.note(key, "view", person_id=example.person_id)
    return crop_of(example.tracklet, number)


@router.get("/examples/{example_id}/walk", openapi_extra=VIEWER)
def example_walk(service: TheService, key: Caller, example_id: Id) -> Walk:
    with service.database.reading() as db:
        example = people.example(db, example_id)
    service.access.note(key, "view", person_id=example.person_id)
    return Walk.of(example.tracklet)
