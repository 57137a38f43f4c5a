"""Enrol people from one camera of labelled footage, and query with the other's tracklets and crops, over HTTP.

python benchmarks/matching.py FOOTAGE    with FOOTAGE/{c0,c1}.mp4 and FOOTAGE/labels/{c0,c1}.txt
"""

import argparse
import os
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np
from fastapi.testclient import TestClient

from passerby.api.app import attach, create_app
from passerby.config import Settings, load_settings
from passerby.gallery import sightings
from passerby.gallery.database import Database, set_fact
from passerby.gallery.schema import NEXT_PERSON_ID
from passerby.hub.service import Service
from passerby.inference.library import Library
from passerby.inference.networks import Networks
from passerby.inference.sessions import Runtime
from passerby.records import Tracklet
from passerby.tracking.boxes import iou
from passerby.video.recording import Recording
from passerby.worker.pipeline import Pipeline

ENROLLED, EXAMPLES = (1, 2, 3, 4, 5), 3
SECOND_OF_CROPS = 4  # a tracklet with a second of clear view has at least this many clean crops
MIN_IOU = 0.35  # the labelled boxes are loose


def labelled(video: Path, tracklets: list[Tracklet], rate_hz: float) -> list[tuple[Tracklet, int]]:
    """Each with the person whose labelled box it most often is, or 0."""
    labels = np.loadtxt(video.parent / "labels" / f"{video.stem}.txt", delimiter=",", usecols=range(6))
    labels[:, 4:] += labels[:, 2:4]
    found = []
    for tracklet in tracklets:
        votes = Counter[int]()
        for time_s, box in zip(tracklet.times_s, tracklet.boxes_xyxy, strict=True):
            rows = labels[labels[:, 0] == round(time_s * rate_hz) + 1]
            overlap = iou(box[None], rows[:, 2:])[0]
            votes[int(rows[overlap.argmax(), 1]) if overlap.max(initial=0) >= MIN_IOU else 0] += 1
        found.append((tracklet, votes.most_common(1)[0][0]))
    return found


def watch(video: Path, networks: Networks, settings: Settings) -> list[tuple[Tracklet, int]]:
    recording = Recording(video)
    updates = Pipeline(video.stem, networks, settings.gait, settings.detections_per_s).recorded(recording.frames())
    return labelled(video, [t for update in updates for t in update.tracklets if t.ended], recording.rate_hz)


def unlinked_gallery(folder: Path, tracklets: list[Tracklet]) -> Database:
    """Each tracklet is a person of its own, and is pinned so."""
    database, now_s = Database(folder), time.time()
    people = {tracklet.id: number for number, tracklet in enumerate(tracklets, 1)}
    with database.writing() as db:
        recent = [replace(tracklet, times_s=tracklet.times_s + now_s - 3600) for tracklet in tracklets]
        sightings.save(db, recent, people, dict.fromkeys(people, now_s))
        sightings.change_all(db, pinned=True)
        set_fact(db, NEXT_PERSON_ID, len(people) + 1)
    return database


def trial(first: list, second: list, networks: Networks, settings: Settings, seed: int | None) -> dict[str, Counter]:
    """The examples are each person's best seen tracklets; or, with a seed, any that have a second of clear view."""
    with (
        tempfile.TemporaryDirectory() as folder,
        closing(unlinked_gallery(Path(folder), [t for t, _ in first + second])) as database,
    ):
        own = Settings(**{**dict(settings), "data": folder, "api_key": "key", "requests_per_s": 1e5})
        api = TestClient(
            attach(create_app(), Service(own, database, networks)), headers={"authorization": "Bearer key"}
        )
        for person in ENROLLED:
            theirs = [t for t, who in first if who == person and t.signature.clean_crops >= SECOND_OF_CROPS]
            theirs.sort(key=lambda tracklet: -tracklet.signature.clean_crops)
            if seed is not None:
                np.random.default_rng([seed, person]).shuffle(theirs)
            api.post(
                "/v1/enroll", data={"name": person, "tracklet_id": [t.id for t in theirs[:EXAMPLES]]}
            ).raise_for_status()
        counts = {"tracklets": Counter[str](), "crops": Counter[str]()}
        for tracklet, person in second:
            if person and tracklet.signature.clean_crops >= SECOND_OF_CROPS:
                for kind, request in (
                    ("tracklets", {"data": {"tracklet_id": tracklet.id}}),
                    ("crops", {"files": {"file": tracklet.crops[0]}}),
                ):
                    answer = api.post("/v1/query", **request).json()
                    named = int(answer["matches"][0]["name"]) if answer.get("decision") == "match" else None
                    side = "enrolled" if person in ENROLLED else "strangers"
                    outcome = "refused" if "detail" in answer else named and ("right" if named == person else "wrong")
                    counts[kind].update([side, f"{side} {outcome}"])
        return counts


def line(kind: str, n: Counter) -> str:
    return (
        f"{kind}: {n['enrolled right'] / n['enrolled']:.1%} right of {n['enrolled']} by enrolled people, "
        f"{n['enrolled wrong']} wrong; {n['strangers wrong']} of {n['strangers']} strangers' matched; "
        f"{n['enrolled refused'] + n['strangers refused']} refused"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("footage", type=Path)
    parser.add_argument("--draws", type=int, default=5, help="further trials, with examples drawn at random")
    args, settings = parser.parse_args(), load_settings({}, os.environ)
    networks = Networks(
        Library(settings.cache, settings.weights).provide(settings.models or "standard"), Runtime(settings.device, 2)
    )
    first, second = ThreadPoolExecutor().map(
        lambda video: watch(video, networks, settings), sorted(args.footage.glob("*.mp4"))
    )
    for kind, counts in trial(first, second, networks, settings, None).items():
        print("best examples,", line(kind, counts))
    draws = [trial(first, second, networks, settings, seed) for seed in range(args.draws)]
    for kind in draws[0] if draws else ():
        print(f"{args.draws} random draws,", line(kind, sum((draw[kind] for draw in draws), Counter())))


if __name__ == "__main__":
    main()
