"""An uploaded photo or clip, as the tracklets of one person."""

import shutil
import tempfile
import threading
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import BinaryIO

import numpy as np

from passerby.config import Settings
from passerby.errors import BusyError, PasserbyError, SeveralPeopleError, TooLargeError
from passerby.gallery.people import LISTED_CROPS, Source
from passerby.hub.replay import replay
from passerby.inference.networks import Networks
from passerby.records import UPLOAD, Gait, Tracklet, Walk
from passerby.video.frame import Frame
from passerby.video.photo import read_photo
from passerby.video.recording import Recording
from passerby.worker.pipeline import Pipeline
from passerby.worker.still import fault_of, find_figures, tracklet_of

MAX_CLIP_S, MAX_CLIP_FRAMES = 120, 120 * 60
MAX_CLIPS = 4  # in hand at once; they are worked on one at a time, so that cameras keep their share
BEST_TRACKLETS = 5
PASSER_BY = 0.15  # someone with less than this share of the main person's clean crops is not a choice


@dataclass(frozen=True)
class Upload:
    source: Source
    tracklets: list[Tracklet]


def best_of(tracklets: list[Tracklet]) -> list[Tracklet]:
    def worth(tracklet: Tracklet) -> tuple[bool, int]:
        return isinstance(tracklet.signature.gait, Gait), tracklet.signature.clean_crops

    return sorted(tracklets, key=worth, reverse=True)[:BEST_TRACKLETS]


def _chosen(choices: list[dict[str, object]], choice: int | None) -> int:
    if choice is None and len(choices) > 1:
        numbered = [{"choice": number, **found} for number, found in enumerate(choices)]
        raise SeveralPeopleError(f"it shows {len(choices)} people: send it again with a `choice`", numbered)
    if choice is not None and choice >= len(choices):
        raise PasserbyError(f"`choice` is {choice}, and must be from 0 to {len(choices) - 1}")
    return choice or 0


class Uploads:
    def __init__(self, networks: Networks, settings: Settings, folder: Path) -> None:
        self._networks, self._settings, self._folder = networks, settings, folder
        shutil.rmtree(folder, ignore_errors=True)  # whatever a crash left
        folder.mkdir()
        self._in_hand, self._working = threading.Semaphore(MAX_CLIPS), threading.Lock()
        self._photos = threading.Semaphore(2)  # a large one takes 200 MB to decode

    def read(self, file: BinaryIO, time_s: float, choice: int | None, enrolling: bool) -> Upload:
        with self._photos:
            photo = read_photo(file)
        if not photo:
            with self._on_disk(file) as path:
                return Upload("clip", self._clip(path, time_s, choice))
        pixels, shrunk = photo
        if not (figures := find_figures(self._networks, pixels)):
            raise PasserbyError("no person was found in the picture")
        figure = figures[_chosen([{"box_xyxy": (f.box_xyxy * shrunk).round().tolist()} for f in figures], choice)]
        if fault := fault_of(self._networks, pixels, figure, enrolling):
            raise PasserbyError(fault)
        return Upload("photo", [tracklet_of(self._networks, pixels, figure, time_s, shrunk)])

    @contextmanager
    def _on_disk(self, file: BinaryIO) -> Iterator[Path]:
        if not self._in_hand.acquire(blocking=False):
            raise BusyError(f"{MAX_CLIPS} clips are already being worked on")
        try:
            with tempfile.NamedTemporaryFile(dir=self._folder) as copy:
                file.seek(0)
                shutil.copyfileobj(file, copy)
                copy.flush()
                yield Path(copy.name)
        finally:
            self._in_hand.release()

    def _clip(self, path: Path, time_s: float, choice: int | None) -> list[Tracklet]:
        recording, settings = Recording(path, name="neither a picture nor a clip that can be read"), self._settings
        recording.name = "the clip"
        pipeline = Pipeline(UPLOAD, self._networks, settings.gait, settings.detections_per_s)
        with self._working:
            updates = pipeline.recorded(_within_limits(recording))
            outcomes = replay(((u.time_s, u.tracklets) for u in updates), self._networks.encoders)
        if recording.fault:
            raise PasserbyError(recording.fault)
        by_person = defaultdict(list)
        for outcome in outcomes:
            if outcome.tracklet.signature.clean_crops >= LISTED_CROPS:
                by_person[outcome.person_id].append(outcome.tracklet)
        if not by_person:
            raise PasserbyError("nobody in the clip is seen whole and in the clear for a second")
        crops = {id: sum(t.signature.clean_crops for t in own) for id, own in by_person.items()}
        people = [best_of(own) for id, own in by_person.items() if crops[id] >= PASSER_BY * max(crops.values())]
        return [_shifted(tracklet, time_s) for tracklet in people[_chosen([_shown(own[0]) for own in people], choice)]]


def _within_limits(recording: Recording) -> Iterator[Frame]:
    """A file can lie about its length, so it is counted too."""
    refusal = TooLargeError(
        f"a clip may last {MAX_CLIP_S} s, at up to 60 frames a second; import longer ones as recordings"
    )
    if recording.duration_s > MAX_CLIP_S + 1:
        raise refusal
    for count, frame in enumerate(recording.frames()):
        if frame.time_s > MAX_CLIP_S + 1 or count > MAX_CLIP_FRAMES:
            raise refusal
        yield frame


def _shown(tracklet: Tracklet) -> dict[str, object]:
    middle = len(tracklet.times_s) // 2
    return {
        "box_xyxy": np.round(tracklet.boxes_xyxy[middle]).tolist(),
        "at_s": round(float(tracklet.times_s[middle]), 2),
    }


def _shifted(tracklet: Tracklet, by_s: float) -> Tracklet:
    walk = tracklet.walk and Walk(tracklet.walk.times_s + by_s, tracklet.walk.joints)
    return replace(tracklet, times_s=tracklet.times_s + by_s, walk=walk, changes="")
