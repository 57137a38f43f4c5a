"""A gallery of a million sightings: restart, memory, search, recall and ingest, on disk and through the hub.

    python -m benchmarks.gallery FOLDER VIDEO... [--sightings N]

Vectors are drawn with the means and covariances of the signatures in the videos: within a tracklet, between one
person's tracklets, and between people. A video has few people, so the spread between them is blended with the
broader spread of single crops. FOLDER keeps the gallery, about 3 KB a sighting, for the next run.
"""

import argparse
import gc
import os
import secrets
import time
from dataclasses import replace
from pathlib import Path

os.environ.setdefault("OMP_NUM_THREADS", "1")  # as the passerby command does

import faiss
import numpy as np
import psutil
from sqlalchemy import insert, select

from passerby import codec
from passerby.config import load_settings
from passerby.gallery import schema
from passerby.gallery.database import Database, fact, set_fact
from passerby.gallery.indexing import build_index, entries
from passerby.gallery.sightings import Filter, column
from passerby.hub import search
from passerby.hub.hub import Hub, subject_of
from passerby.hub.ingest import ingest
from passerby.hub.models import open_networks
from passerby.hub.recalibration import ensure_index
from passerby.hub.replay import Outcome, replay
from passerby.inference.library import Library
from passerby.inference.networks import Networks
from passerby.inference.sessions import Runtime
from passerby.records import Gait, NoGait, Signature, Tracklet
from passerby.video.recording import Recording
from passerby.worker.recorded import open_reports
from tests.rig.processes import Server

CAMERAS, SIGHTINGS_A_PERSON, WITHOUT_GAIT, SPAN_S = 50, 10, 0.15, 3 * 86_400 - 7200
QUERIES, TOP, BATCH = 100, 10, 250


class Spread:
    def __init__(self, vectors: np.ndarray, people: np.ndarray, broad: np.ndarray, count: int) -> None:
        means = {person: vectors[people == person].mean(0) for person in set(people.tolist())}
        between, within = np.array([*means.values()]) - vectors.mean(0), vectors - [means[p] for p in people.tolist()]
        broad = broad * np.sqrt(between.var(0).sum() / broad.var(0).sum())
        self._random, self._mean = np.random.default_rng(len(broad)), vectors.mean(0)
        self._between, self._within = (
            _root((np.cov(between.T, bias=True) + np.cov(broad.T)) / 2),
            _root(np.cov(within.T)),
        )
        self._people = self._normal(count, self._between)

    def _normal(self, count: int, root: np.ndarray) -> np.ndarray:
        return self._random.standard_normal((count, len(root)), np.float32) @ root

    def draw(self, people: np.ndarray) -> np.ndarray:
        return self._mean + self._people[people] + self._normal(len(people), self._within)


def _root(covariance: np.ndarray) -> np.ndarray:
    variances, directions = np.linalg.eigh(covariance)
    return (directions * np.sqrt(variances.clip(0))).T.astype(np.float32)


class Population:
    def __init__(self, real: list[Outcome], count: int) -> None:
        real = [outcome for outcome in real if outcome.tracklet.signature.clean_crops >= 4]
        signatures, people = [o.tracklet.signature for o in real], np.array([o.person_id for o in real])
        self.model, self.random = (
            max((o.tracklet for o in real), key=lambda t: (bool(t.walk), len(t.signature.views))),
            np.random.default_rng(0),
        )
        self.wobble = np.concatenate([s.views - s.views.mean(0) for s in signatures])
        self.looks = Spread(np.array([s.appearance for s in signatures]), people, self.wobble, count)
        walking = [isinstance(s.gait, Gait) for s in signatures]
        gaits = np.array([s.gait.vector for s, walks in zip(signatures, walking, strict=True) if walks])
        self.gaits = Spread(gaits, people[walking], gaits - gaits.mean(0), count)

    def tracklets(self, people: np.ndarray, start_s: float, clothes: np.ndarray | None = None) -> list[Tracklet]:
        """Five abreast in each camera, otherwise like a real one with its pictures and skeletons."""
        made, model, looks = [], self.model, self.looks.draw(people if clothes is None else clothes)
        for number, (look, gait) in enumerate(zip(looks, self.gaits.draw(people), strict=True)):
            walks = self.random.random() > WITHOUT_GAIT
            views = look + self.wobble[self.random.integers(len(self.wobble), size=8)]
            signature = Signature(
                views, look, 8, Gait(gait, 0.7) if walks else NoGait.OCCLUDED, model.signature.encoders
            )
            times_s, boxes = (
                start_s + np.arange(15) / 5,
                np.tile([0.0, 0, 40, 100], (15, 1)) + 100 * (number // CAMERAS),
            )
            made.append(
                Tracklet(
                    secrets.token_hex(8), f"c{number % CAMERAS}", times_s, boxes, signature, model.crops, model.walk
                )
            )
        return made


def fill(database: Database, population: Population, count: int) -> None:
    """All but the latest are written without pictures or paths, which no search reads."""
    now_s, random = time.time(), population.random
    with database.writing() as db:
        for first in range(0, count, 10_000):
            rows = np.arange(first, min(first + 10_000, count))
            people = (rows // SIGHTINGS_A_PERSON + random.integers(-200, 200, len(rows))) % (
                count // SIGHTINGS_A_PERSON
            )
            drawn = zip(
                rows.tolist(),
                people.tolist(),
                population.looks.draw(people),
                population.gaits.draw(people),
                strict=True,
            )
            values = []
            for row, person, look, gait in drawn:
                camera, time_s, walks = (
                    f"c{row % CAMERAS}",
                    now_s - 600 - SPAN_S * (1 - row / count),
                    random.random() > WITHOUT_GAIT,
                )
                values.append(
                    {"id": f"{row:016x}", "camera": camera, "scene": camera, "linked_id": person + 1, "ended": True}
                    | {"start_s": time_s - 3, "end_s": time_s, "heard_s": time_s, "box": bytes(16), "clean_crops": 8}
                    | {"encoders": population.model.signature.encoders, "appearance": codec.to_bytes(look)}
                    | {
                        "gait_state": "yes" if walks else "occluded",
                        "gait_quality": 0.7 * walks,
                        "gait": codec.to_bytes(gait) * walks,
                    }
                )
            db.execute(insert(schema.tracklets), values)
        set_fact(db, schema.NEXT_PERSON_ID, count + 1)


def feed(hub: Hub, population: Population, people: int, batches: int) -> float:
    """Tracklets a second. Each person comes twice, in batches that follow each other."""
    groups = [population.random.integers(people, size=BATCH) for _ in range(batches // 2)]
    start_s = time.time() - 20 * batches
    made = [population.tracklets(np.roll(groups[n // 2], n % 2), start_s + 20 * n) for n in range(batches)]
    started_s = time.perf_counter()
    for batch in made:
        hub.clock = lambda: batch[0].end_s  # noqa: B023
        ingest(hub, batch)
    return BATCH * batches / (time.perf_counter() - started_s)


def searches(hub: Hub, population: Population, people: int) -> None:
    calibration, now_s, flat = (
        hub.calibrated.calibration,
        time.time(),
        faiss.IndexFlatIP(hub.calibrated.calibration.stored_size),
    )
    rows, cameras, ends_s = [0], [], []
    with hub.database.reading() as db:
        while found := entries(db, calibration, column.row > rows[-1], 50_000):
            flat.add(found.vectors)
            rows, cameras, ends_s = (
                rows + found.rows.tolist(),
                cameras + list(found.cameras),
                ends_s + found.spans_s[:, 1].tolist(),
            )
    rows, cameras, ends_s = np.array(rows[1:]), np.array(cameras), np.array(ends_s)
    asked = population.random.integers(people, size=QUERIES)
    fused = [t for t in population.tracklets(asked, now_s) if isinstance(t.signature.gait, Gait)]
    photos = [
        replace(
            t, camera="", signature=replace(t.signature, appearance=t.signature.views[0], gait=NoGait.STILL_PICTURE)
        )
        for t in fused
    ]
    changed = [t for t in population.tracklets(asked, now_s, np.roll(asked, 1)) if isinstance(t.signature.gait, Gait)]
    wide, narrow = Filter([f"c{n}" for n in range(CAMERAS // 2)], now_s - 2 * 86_400), Filter(["c7"], now_s - 7200)
    cases = {"photo": (photos, Filter()), "fused": (fused, Filter()), "changed clothes": (changed, Filter())}
    cases |= {
        "wide filter": (fused, wide),
        "a tenth of the cameras": (fused, Filter(wide.cameras[:5])),
        "narrow filter": (fused, narrow),
    }
    for name, (queries, where) in cases.items():
        allowed = np.flatnonzero((np.isin(cameras, where.cameras) | (not where.cameras)) & (ends_s >= where.since_s))
        probes = calibration.fusion.probe(
            hub.calibrated.roster.judge.views([0] * len(queries), list(map(subject_of, queries))).embedded
        )
        scores = probes @ faiss.rev_swig_ptr(flat.get_xb(), flat.ntotal * flat.d).reshape(flat.ntotal, -1).T
        times_ms, recalls = [], []
        for query, exact in zip(queries, scores, strict=True):
            best = rows[allowed[np.argpartition(-exact[allowed], min(TOP, len(allowed) - 1))[:TOP]]]
            started_s = time.perf_counter()
            with hub.database.reading() as db:
                hits = search.among_sightings(hub, db, search.Question([query]), hub.rule, where, TOP).hits
            times_ms.append(1000 * (time.perf_counter() - started_s))
            recalls.append(np.isin(best, [hit.evidence.row for hit in hits]).mean())
        median, p95 = np.percentile(times_ms, [50, 95])
        print(f"{name}: median {median:.1f} ms, p95 {p95:.1f} ms, recall {np.mean(recalls):.3f}")
    started_s = time.perf_counter()
    for probe in probes[:10]:
        flat.search(probe[None], TOP)
    print(f"flat FAISS index: {100 * (time.perf_counter() - started_s):.1f} ms", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("videos", type=Path, nargs="+")
    parser.add_argument("--sightings", type=int, default=1_000_000)
    args, settings = parser.parse_args(), load_settings({}, os.environ)
    networks = Networks(
        Library(settings.cache, settings.weights).provide(settings.models or "standard"), Runtime(settings.device, 2)
    )
    real = replay(open_reports(list(map(Recording, args.videos)), networks, settings), networks.encoders)
    for count in (10_000, args.sightings):
        people = count // SIGHTINGS_A_PERSON
        population, database = Population(real, people), Database(args.folder / str(count))
        with database.reading() as db:
            filled = fact(db, schema.NEXT_PERSON_ID)
        if not filled:
            fill(database, population, count)
            feed(Hub(database, networks.encoders, settings), population, people, 8)
        open_networks(database, settings)  # a first start checks each sighting's models
        with database.reading() as db:
            latest = db.scalar(select(column.id).order_by(column.row.desc()).limit(1))
        database.close()
        started_s, models = time.perf_counter(), settings.model_dump(include={"models", "weights", "cache"})
        with Server(args.folder, data=database.folder, **models) as server:
            server.api.get("/readyz").raise_for_status()
            print(f"\n{count:,} sightings: ready in {time.perf_counter() - started_s:.1f} s")
            asked = {"tracklet_id": latest, "among": "sightings"}
            server.api.post("/v1/query", data=asked).raise_for_status()
            print(f"first search of sightings answered {time.perf_counter() - started_s:.1f} s after the start")
        database = Database(database.folder)
        hub = Hub(database, networks.encoders, settings)
        ensure_index(hub)
        if count == args.sightings:
            gc.collect()
            before = psutil.Process().memory_info().rss
            index = build_index(database, hub.calibrated.calibration, gpu=False)
            while index.seal():
                pass
            print(f"index: {(psutil.Process().memory_info().rss - before) / count:.0f} bytes a sighting")
            del index
            started_s = time.perf_counter()
            while hub.calibrated.index.seal():
                pass
            print(f"searches are at full speed after {time.perf_counter() - started_s:.1f} s more")
            searches(hub, population, people)
        print(f"ingest and linking: {feed(hub, population, people, 12):.0f} tracklets a second", flush=True)


if __name__ == "__main__":
    main()
