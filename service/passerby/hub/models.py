"""The models that a data folder is pinned to, and moving it to others."""

import logging
from dataclasses import replace

from sqlalchemy import select, update
from tqdm import tqdm

from passerby import codec
from passerby.config import Settings
from passerby.errors import UnavailableError
from passerby.gallery import people, schema, sightings
from passerby.gallery.database import Database, among, fact, set_fact
from passerby.gallery.sightings import column
from passerby.inference.library import Library
from passerby.inference.networks import Networks
from passerby.inference.sessions import Runtime
from passerby.records import Tracklet
from passerby.video.photo import from_jpeg

PINNED = "models"
EMBEDDED = "encoders"  # set once every stored vector is theirs
TOGETHER = 100

log = logging.getLogger(__name__)


def pinned_choice(database: Database) -> str | None:
    with database.reading() as db:
        return ",".join(f"{role}={name}" for role, name in fact(db, PINNED, {}).items()) or None


def open_networks(database: Database, settings: Settings) -> Networks:
    """Unless told otherwise, a folder keeps the very models that it has, whatever else is at hand."""
    pinned = pinned_choice(database)
    prefer = [part.partition("=")[2] for part in (pinned or "").split(",")]
    try:
        exports = Library(settings.cache, settings.weights).provide(settings.models or pinned or "standard", prefer)
    except UnavailableError as error:
        if settings.models or pinned:
            raise
        raise UnavailableError(
            f"{error}. Set either PASSERBY_WEIGHTS to a folder with the standard models, or PASSERBY_MODELS=open"
        ) from None
    networks = Networks(exports, Runtime(settings.device, max(len(settings.cameras), 2)))
    with database.writing() as db:
        set_fact(db, PINNED, networks.names)
        if stale := fact(db, EMBEDDED) != networks.encoders.id:
            set_fact(db, EMBEDDED, "")
    if stale:
        _embed_again(database, networks)
    return networks


def _embedded(networks: Networks, tracklet: Tracklet) -> Tracklet:
    views, before = networks.appearance([from_jpeg(crop) for crop in tracklet.crops]), tracklet.signature
    gait = networks.gait.encode(tracklet.walk) if tracklet.walk else before.gait
    kept = views if before.clean_crops else views[:0]
    return replace(
        tracklet,
        signature=replace(before, views=kept, appearance=views.mean(0), gait=gait, encoders=networks.encoders.id),
    )


def _embed_again(database: Database, networks: Networks) -> None:
    """From the stored crops and skeletons. Each batch is committed, so a restart goes on where this stopped."""
    id, examples = networks.encoders.id, schema.examples
    with database.reading() as db:
        example_ids = db.scalars(select(examples.c.id).where(examples.c.encoders != id)).all()
        rows = db.scalars(select(column.row).where(column.encoders != id)).all()
    if total := len(example_ids) + len(rows):
        log.info("the models have changed: embedding %d stored tracklets again", total)
    with tqdm(total=total, desc="embedding", disable=not total or None) as progress:
        for first in range(0, max(len(example_ids), len(rows)), TOGETHER):
            with database.writing() as db:
                found = list(people.find_examples(db, among(examples.c.id, example_ids[first : first + TOGETHER])))
                for example in found:
                    record = codec.pack(_embedded(networks, example.tracklet))
                    db.execute(update(examples).where(examples.c.id == example.id).values(encoders=id, record=record))
                seen = list(sightings.whole(db, among(column.row, rows[first : first + TOGETHER])))
                sightings.save(db, [_embedded(networks, t) for _, t in seen], {}, {s.id: s.heard_s for s, _ in seen})
            progress.update(len(found) + len(seen))
    with database.writing() as db:
        set_fact(db, EMBEDDED, id)
