"""Reports that wait to be taken. A tracklet's later report replaces its earlier one, so an outage costs little."""

import threading
from collections import Counter
from collections.abc import Collection, Iterable
from itertools import islice

from passerby.records import Tracklet

MAX_TRACKLETS = 5000  # about 200 MB; a busy camera makes one a second


class Backlog:
    def __init__(self, limit: int = MAX_TRACKLETS) -> None:
        self._lost = Counter[str]()
        self._limit = limit
        self._waiting: dict[str, Tracklet] = {}
        self._changed = threading.Condition()

    def __len__(self) -> int:
        return len(self._waiting)

    def put(self, tracklets: Iterable[Tracklet]) -> None:
        with self._changed:
            self._waiting.update((tracklet.id, tracklet) for tracklet in tracklets)
            while len(self._waiting) > self._limit:
                self._lost[self._waiting.pop(next(iter(self._waiting))).camera] += 1
            self._changed.notify_all()

    def peek(self, count: int, wait_s: float = 0.0) -> list[Tracklet]:
        with self._changed:
            self._changed.wait_for(lambda: self._waiting, wait_s)
            return list(islice(self._waiting.values(), count))

    def done(self, tracklets: Iterable[Tracklet]) -> None:
        with self._changed:
            for tracklet in tracklets:
                if self._waiting.get(tracklet.id) is tracklet:
                    del self._waiting[tracklet.id]

    def lose(self, tracklets: Collection[Tracklet]) -> None:
        with self._changed:
            self._lost.update(tracklet.camera for tracklet in tracklets)
            self.done(tracklets)

    def lost(self) -> Counter[str]:
        """By camera."""
        with self._changed:
            return self._lost.copy()

    def ids(self) -> list[str]:
        with self._changed:
            return list(self._waiting)

    def erase(self, ids: Collection[str]) -> None:
        with self._changed:
            self._waiting = {id: tracklet for id, tracklet in self._waiting.items() if id not in ids}

    def cameras(self) -> set[str]:
        with self._changed:
            return {tracklet.camera for tracklet in self._waiting.values()}
