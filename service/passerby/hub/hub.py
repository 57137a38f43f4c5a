"""The one writer's state: the store, and all that is kept in memory beside it."""

import threading
import time
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace

from sqlalchemy import ColumnElement, Connection, select

from passerby.config import Settings
from passerby.errors import PasserbyError, StorageError
from passerby.gallery import people, schema, sightings
from passerby.gallery.database import Database, among, fact, set_fact
from passerby.gallery.index import SightingIndex
from passerby.gallery.indexing import build_index, entries
from passerby.gallery.ledger import Ledger, purge
from passerby.gallery.schema import NEXT_PERSON_ID
from passerby.gallery.sightings import Filter, Sighting, column
from passerby.hub.sample import MAX_TRACKLETS, PER_SCENE, Sample
from passerby.identity.calibration import MIN_CROPS, Calibration, calibrate
from passerby.identity.linker import MAX_PEOPLE, MAX_REVISABLE, REVISABLE_S, Linker, piece_of
from passerby.identity.matching import Judge, Judgement, Roster, Subject
from passerby.identity.piece import CLOTHES_S
from passerby.identity.rules import Rule
from passerby.identity.site import Site
from passerby.records import Encoders, Floats, Tracklet


@dataclass(frozen=True)
class Calibrated:
    """A calibration with all that it owns. Readers take this once, and so never mix two."""

    roster: Roster
    index: SightingIndex | None  # None from a start until `ensure_index`

    @property
    def calibration(self) -> Calibration:
        return self.roster.judge.calibration

    def search(self, probe: Floats, count: int, where: Filter) -> tuple[list[int], int]:
        assert self.index
        return self.index.search(probe, count, where)


def subject_of(seen: Tracklet | Sighting) -> Subject:
    return Subject(seen.signature, seen.scene, seen.end_s)


class Hub:
    calibrated: Calibrated
    linker: Linker
    sample: Sample

    def __init__(
        self, database: Database, encoders: Encoders, settings: Settings, clock: Callable[[], float] = time.time
    ) -> None:
        self.database, self.encoders, self.settings, self.clock = database, encoders, settings, clock
        self.rule = Rule(settings.fusion, settings.gait_weight)
        self.ledger = Ledger(database.folder)
        self.lock = threading.RLock()
        self.indexing = threading.Lock()  # held while the first index is built; never taken inside `lock`
        self.journal: set[int] | None = None  # rows that changed while an index is being built aside
        self.site, self.unscrubbed = Site(), False
        self._spoiled = False
        self._load(indexed=False)

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        """Whoever refuses a request must do so before touching memory: that is reloaded only if a commit fails."""
        with self.lock:
            if self._spoiled:
                self._load(indexed=True)
            next_id = self.linker.next_id
            try:
                with self.database.writing() as db:
                    yield db
                    if self.linker.next_id != next_id:
                        set_fact(db, NEXT_PERSON_ID, self.linker.next_id)
            except BaseException as error:
                self._spoiled = isinstance(error, StorageError) or not isinstance(error, PasserbyError)
                raise

    def recognise(
        self, seen: Sequence[Tracklet | Sighting], limit: int, excluded: Sequence[set[int]] = ()
    ) -> list[Judgement]:
        """Nobody asked, and everyone who passes is tried, so this is stricter than a query."""
        roster, rate = self.calibrated.roster, self.settings.false_alert_rate
        return roster.judge.judge(list(map(subject_of, seen)), roster.views, self.rule, rate, limit, excluded=excluded)

    def scrub(self) -> None:
        self.unscrubbed = not self.database.scrub()

    def new_index(self, calibration: Calibration) -> SightingIndex:
        return build_index(self.database, calibration, self.settings.device != "cpu")

    def reindex(self, db: Connection, where: ColumnElement[bool]) -> None:
        if found := entries(db, self.calibrated.calibration, where):
            if self.calibrated.index:
                self.calibrated.index.put(found)
            if self.journal is not None:
                self.journal.update(found.rows.tolist())

    def unindex(self, rows: Collection[int]) -> None:
        if self.calibrated.index:
            self.calibrated.index.remove(rows)
        if self.journal is not None:
            self.journal.update(rows)

    def reread_examples(self, db: Connection, person_ids: Collection[int]) -> None:
        changed = {id: list[Subject]() for id in person_ids} | _examples(
            db, among(schema.examples.c.person_id, set(person_ids))
        )
        self.calibrated = replace(self.calibrated, roster=self.calibrated.roster.with_examples(changed))

    def reread_links(self, db: Connection, linked_ids: Collection[int]) -> None:
        """Make the linker take these people as the store has them."""
        self.linker.forget(linked_ids)
        self._recall(db, among(column.linked_id, set(linked_ids)))

    def _load(self, indexed: bool) -> None:
        self.sample, self.journal = Sample(), None
        if self.ledger.people or self.ledger.tracklets:  # the database may be older than the ledger
            with self.database.writing() as db:
                purge(db, self.ledger.people, self.ledger.tracklets)
            self.scrub()
        with self.database.reading() as db:
            for sighting, tracklet in sightings.whole(db, among(column.row, _sampled_rows(db))):
                self.sample.add(tracklet, sighting.linked_id)
            calibration = calibrate(self.encoders, 1, self.sample.take(self.clock()))
            self.linker = Linker(calibration, max(fact(db, NEXT_PERSON_ID, 1), max(self.ledger.people, default=0) + 1))
            self.linker.site = self.site
            self._recall(db, column.heard_s > self.clock() - CLOTHES_S)
            roster = Roster(Judge(calibration), _examples(db))
        self.calibrated = Calibrated(roster, self.new_index(calibration) if indexed else None)
        self._spoiled = False

    def _recall(self, db: Connection, where: ColumnElement[bool]) -> None:
        latest = sightings.find(db, where, order=column.row.desc(), limit=MAX_PEOPLE)
        recent = {s.row for s in latest[:MAX_REVISABLE] if self.clock() - s.heard_s < REVISABLE_S}
        settled = []
        for s in reversed(latest):
            if s.row not in recent:
                piece = piece_of(s.camera, s.scene, s.signature, s.start_s, s.end_s, s.heard_s)
                piece.person, piece.pinned = s.linked_id, s.pinned
                settled.append(piece)
        self.linker.remember(settled)
        for sighting, tracklet in sightings.whole(db, among(column.row, recent)):
            self.linker.observe(tracklet, sighting.heard_s, sighting.linked_id, sighting.pinned)


def _examples(db: Connection, *where: ColumnElement[bool]) -> dict[int, list[Subject]]:
    found = defaultdict(list)
    for example in people.find_examples(db, *where):
        tracklet = example.tracklet
        found[example.person_id].append(Subject(tracklet.signature.without_views(), tracklet.scene, tracklet.end_s))
    return found


def _sampled_rows(db: Connection) -> list[int]:
    """The latest of each scene, among a stretch of rows that is short enough to read at each start."""
    by_scene: dict[str, list[int]] = defaultdict(list)
    latest = select(column.row, column.scene).where(column.clean_crops >= MIN_CROPS).order_by(column.row.desc())
    for row, scene in db.execute(latest.limit(20 * MAX_TRACKLETS)):
        by_scene[scene].append(row)
    share = min(PER_SCENE, MAX_TRACKLETS // max(len(by_scene), 1) + 1)
    return [row for rows in by_scene.values() for row in rows[:share]]
