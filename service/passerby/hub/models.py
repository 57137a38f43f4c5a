"""The models that a data folder is pinned to, and moving it to others."""

import logging
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import batched

from sqlalchemy import Connection, select, update
from tqdm import tqdm

from passerby import codec
from passerby.config import Settings
from passerby.errors import ConflictError, PasserbyError, UnavailableError
from passerby.gallery import people, schema, sightings
from passerby.gallery.database import Database, among, fact, set_fact
from passerby.gallery.schema import PINNED
from passerby.gallery.sightings import column
from passerby.inference.library import Library
from passerby.inference.networks import Networks
from passerby.inference.sessions import Runtime
from passerby.records import Gait, NoGait, Tracklet
from passerby.video.photo import from_jpeg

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


def _embedded(networks: Networks, tracklet: Tracklet) -> Tracklet | None:
    """None if it has no picture to embed."""
    before, crops = tracklet.signature, []
    for crop in tracklet.crops:
        with suppress(PasserbyError, OSError):
            crops.append(from_jpeg(crop))
    if not crops:
        return None
    views, gait = networks.appearance(crops), before.gait
    if isinstance(gait, Gait):
        gait = networks.gait.encode(tracklet.walk) if tracklet.walk else NoGait.POOR_SKELETON
    kept = views if before.clean_crops else views[:0]
    whole = networks.appearance.whole(crops) if networks.appearance.takes_clips else views.mean(0)
    signature = replace(before, views=kept, appearance=whole, gait=gait, encoders=networks.encoders.id)
    return replace(tracklet, signature=signature)


def _embed_examples(db: Connection, networks: Networks, ids: Sequence[int]) -> None:
    examples = schema.examples
    for example in list(people.find_examples(db, among(examples.c.id, ids))):
        if not (tracklet := _embedded(networks, example.tracklet)):
            raise ConflictError(
                f"example {example.id} of person {example.person_id} has no picture for other models to embed: "
                "start with the former models and remove it"
            )
        changes = {"encoders": networks.encoders.id, "record": codec.pack(tracklet)}
        db.execute(update(examples).where(examples.c.id == example.id).values(changes))


def _embed_sightings(db: Connection, networks: Networks, rows: Sequence[int]) -> None:
    seen = {s: _embedded(networks, tracklet) for s, tracklet in sightings.whole(db, among(column.row, rows))}
    sightings.save(db, list(filter(None, seen.values())), {}, {s.id: s.heard_s for s in seen})
    if blank := [s.row for s, tracklet in seen.items() if not tracklet]:
        log.warning("%d sightings have no picture for other models to embed, and expire now", len(blank))
        sightings.remove(db, among(column.row, blank))


def _embed_again(database: Database, networks: Networks) -> None:
    """From the stored crops and skeletons. Each batch is committed, so a restart goes on where this stopped."""
    id, examples = networks.encoders.id, schema.examples
    with database.reading() as db:
        example_ids = db.scalars(select(examples.c.id).where(examples.c.encoders != id)).all()
        rows = db.scalars(select(column.row).where(column.encoders != id)).all()
    if total := len(example_ids) + len(rows):
        log.info("the models have changed: embedding %d stored tracklets again", total)
    with tqdm(total=total, desc="embedding", disable=not total or None) as progress:
        for embed, stale in ((_embed_examples, example_ids), (_embed_sightings, rows)):
            for batch in batched(stale, TOGETHER, strict=False):
                with database.writing() as db:
                    embed(db, networks, batch)
                progress.update(len(batch))
    with database.writing() as db:
        set_fact(db, EMBEDDED, id)
