"""Who is this, and where else were they?"""

from datetime import datetime
from typing import Annotated, Literal

from fastapi import Form, UploadFile
from pydantic import BaseModel, Field
from sqlalchemy import Connection

from passerby.api.fields import Id, Text, Time, filter_of, utc
from passerby.api.guard import OPERATOR, Caller, TheService, guarded_router, needs
from passerby.api.routes.enrol import MAX_UPLOAD_BYTES, Evidence
from passerby.api.shapes import Names, thumbnail
from passerby.config import Fraction, FusionRule
from passerby.errors import PasserbyError
from passerby.gallery import people
from passerby.gallery.access import Role
from passerby.gallery.sightings import Sighting
from passerby.hub import classifier, search
from passerby.hub.recalibration import ensure_index
from passerby.identity.matching import Decision
from passerby.identity.rules import Rule

router = guarded_router("query")


class QueryForm(Evidence):
    file: UploadFile | None = Field(None, description="A photo or a clip.")
    tracklet_id: Text | None = None
    person_id: Id | None = None
    among: Literal["enrolled", "sightings"] = "enrolled"
    camera: list[Text] = Field(
        [], max_length=500, description="Among the enrolled, filters leave those seen there and then."
    )
    since: Time | None = None
    until: Time | None = None
    limit: int = Field(10, ge=1, le=200)
    include_unknown: bool = Field(False, description="Also list the nearest that are no match, for a human to judge.")
    fusion: FusionRule | None = None
    gait_weight: Fraction | None = None
    gait_threshold: float | None = Field(None, ge=-1, le=1, description="For the threshold rules.")
    optigait: bool = Field(False, description="Also ask the OptiGait classifier.")


class Match(BaseModel):
    person_id: int = Field(examples=[17])
    name: str | None = Field(examples=["Night porter"])
    external_id: str | None
    decision: Decision
    reason: str | None = Field(
        description="Why a score over the threshold is no match.", examples=["appearance_too_old"]
    )
    score: float = Field(description="A similarity, not a probability.", examples=[0.71])
    appearance: float = Field(description="The appearance cosine.", examples=[0.68])
    gait: float | None = Field(description="The gait cosine, if both sides have gait.", examples=[0.55])
    gait_unused: str | None = Field(description="Which side has no gait, and why.", examples=["query: still_picture"])
    tracklet_id: str | None
    example_id: int | None
    camera: str | None
    time: datetime
    box_xyxy: list[float]
    thumbnail: str


class Vote(BaseModel):
    person_id: int
    share: float


class OptiGaitAnswer(BaseModel):
    person_id: int | None = Field(description="Null is `unknown`.")
    votes: list[Vote]


class QueryAnswer(BaseModel):
    decision: Decision
    matches: list[Match] = Field(description="Best first.")
    threshold: float = Field(description="The score that a match needs, in a gallery of this size.")
    false_match_rate: float = Field(description="How often a stranger is expected to match anyone.", examples=[0.05])
    gait: str = Field(description="`yes`, or why the query has none.")
    optigait: OptiGaitAnswer | None


class Training(BaseModel):
    people: int
    walks: int


def _match(hit: search.Hit, names: Names) -> Match:
    name, external_id = names.get(hit.person_id, (None, None))
    if isinstance(found := hit.evidence, Sighting):
        tracklet_id, example_id, camera, time_s, box = found.id, None, found.camera, found.end_s, found.box_xyxy
    else:
        tracklet_id, example_id, camera = found.tracklet_id, found.id, found.tracklet.camera or None  # type: ignore[assignment]
        time_s, box = found.tracklet.end_s, found.tracklet.boxes_xyxy[-1].astype(float).round(1).tolist()
    return Match(
        **vars(hit.candidate),
        person_id=hit.person_id,
        name=name,
        external_id=external_id,
        gait_unused=hit.gait_unused,
        tracklet_id=tracklet_id,
        example_id=example_id,
        camera=camera,
        time=utc(time_s),
        box_xyxy=box,
        thumbnail=thumbnail(found.id),
    )


def _optigait(db: Connection, question: search.Question) -> OptiGaitAnswer:
    verdict = classifier.identify(db, question)
    votes = [Vote(person_id=int(person_id), share=share) for person_id, share in verdict.votes]
    return OptiGaitAnswer(person_id=int(verdict.person_id) if verdict.person_id else None, votes=votes)


@router.post("/query", openapi_extra=needs(Role.OPERATOR, MAX_UPLOAD_BYTES))
def query(
    service: TheService, key: Caller, form: Annotated[QueryForm, Form(media_type="multipart/form-data")]
) -> QueryAnswer:
    """Search by one of `file`, `tracklet_id` and `person_id`."""
    if [form.file, form.tracklet_id, form.person_id].count(None) != 2:
        raise PasserbyError("give exactly one of `file`, `tracklet_id` and `person_id`")
    settings, where = service.settings, filter_of(form.camera, form.since, form.until)
    weight = settings.gait_weight if form.gait_weight is None else form.gait_weight
    rule = Rule(form.fusion or settings.fusion, weight, form.gait_threshold) if settings.gait else Rule("appearance")
    upload = form.read(service, form.file, enrolling=False) if form.file else None
    if form.among == "sightings":
        ensure_index(service.hub)
    with service.database.reading() as db:
        if upload:
            question = search.Question(upload.tracklets)
        elif form.tracklet_id:
            question = search.Question.of_tracklet(db, form.tracklet_id)
        else:
            question = search.Question.of_person(db, form.person_id or 0)
        among = search.among_enrolled if form.among == "enrolled" else search.among_sightings
        answer = among(service.hub, db, question, rule, where, form.limit)
        hits = [hit for hit in answer.hits if form.include_unknown or hit.candidate.decision is not Decision.UNKNOWN]
        names = people.names(db, {hit.person_id for hit in hits})
        optigait = _optigait(db, question) if form.optigait else None
    found = sorted({hit.person_id for hit in hits})
    service.access.note(
        key, "search", among=form.among, tracklet_id=form.tracklet_id, person_id=form.person_id, found=found
    )
    return QueryAnswer(
        decision=answer.judgement.decision,
        matches=[_match(hit, names) for hit in hits],
        threshold=answer.judgement.threshold,
        false_match_rate=settings.false_match_rate,
        gait=answer.gait,
        optigait=optigait,
    )


@router.post("/optigait", openapi_extra=OPERATOR)
def train_optigait(service: TheService, key: Caller) -> Training:
    """Train OptiGait-LGBM on the walks among the enrolled people's examples."""
    trained = classifier.train(service.hub)
    service.access.note(key, "train")
    return Training(**vars(trained))
