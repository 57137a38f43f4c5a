"""OptiGait-LGBM in the service: trained on request from the enrolled people's walks, and asked beside a query."""

import threading
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING

from sqlalchemy import Connection, delete, insert, select

from passerby.errors import BusyError, ConflictError, PasserbyError
from passerby.gallery import people, schema
from passerby.gallery.database import among
from passerby.hub.hub import Hub
from passerby.hub.search import Question

if TYPE_CHECKING:  # LightGBM is slow to load, so it is loaded at first use
    from passerby.identity.optigait import OptiGait, Verdict

NAME = "optigait"
MAX_PEOPLE = 200  # it grows a hundred trees for each

_training = threading.Lock()


@dataclass(frozen=True)
class Trained:
    people: int
    walks: int


def train(hub: Hub) -> Trained:
    from passerby.identity.optigait import Example, OptiGait

    with hub.database.reading() as db:
        walks = {
            found.id: Example(str(found.person_id), found.tracklet.camera, found.tracklet.walk)
            for found in people.find_examples(db)
            if found.tracklet.walk
        }
    if len({walk.person_id for walk in walks.values()}) > MAX_PEOPLE:
        raise ConflictError(f"OptiGait tells at most {MAX_PEOPLE} people apart")
    if not _training.acquire(blocking=False):
        raise BusyError("OptiGait is already being trained")
    try:
        classifier = OptiGait.train(walks.values())
    finally:
        _training.release()
    with hub.writing() as db:
        owners = select(schema.examples.c.id, schema.examples.c.person_id).where(
            among(schema.examples.c.id, list(walks))
        )
        if {id: str(person_id) for id, person_id in db.execute(owners)} != {id: w.person_id for id, w in walks.items()}:
            raise ConflictError("an example was removed during training: train again")
        db.execute(delete(schema.classifiers))
        db.execute(insert(schema.classifiers).values(name=NAME, model=classifier.to_bytes()))
    return Trained(len(classifier.people), len(walks))


@lru_cache(maxsize=1)
def _loaded(model: bytes) -> OptiGait:
    from passerby.identity.optigait import OptiGait

    return OptiGait.from_bytes(model)


def forget() -> None:
    _loaded.cache_clear()


def identify(db: Connection, question: Question) -> Verdict:
    if not (model := db.scalar(select(schema.classifiers.c.model).where(schema.classifiers.c.name == NAME))):
        raise ConflictError("OptiGait is not trained, or was discarded when someone was erased: POST /v1/optigait")
    if not (walks := [(tracklet.walk, tracklet.camera) for tracklet in question.tracklets if tracklet.walk]):
        raise PasserbyError("OptiGait needs a walk, and this query has none")
    return _loaded(model).identify(*max(walks, key=lambda walk: len(walk[0].times_s)))
