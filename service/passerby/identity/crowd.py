"""One vector for each person whom the linker remembers, to find who a newcomer might be."""

import numpy as np

from passerby.records import Floats

CANDIDATES = 6
REGULAR = 6.0  # evidence, of about eight tracklets


class Crowd:
    def __init__(self, size: int) -> None:
        self._vectors = np.zeros((64, size), np.float32)
        self._evidence = np.zeros(64)
        self._people: list[int] = []
        self._rows: dict[int, int] = {}

    @property
    def population(self) -> float:
        """How many people there are in effect. Beside regulars, someone seen once may be a piece of one of them."""
        evidence = self._evidence[: len(self._people)]
        return float(evidence.sum() ** 2 / (evidence @ evidence + 1e-9))

    def put(self, person: int, vector: Floats, evidence: float) -> None:
        if person not in self._rows:
            if len(self._people) == len(self._vectors):
                self._vectors = np.concatenate([self._vectors, np.zeros_like(self._vectors)])
                self._evidence = np.resize(self._evidence, len(self._vectors))
            self._rows[person] = len(self._people)
            self._people.append(person)
        self._vectors[self._rows[person]], self._evidence[self._rows[person]] = vector, min(evidence, REGULAR)

    def discard(self, person: int) -> None:
        if (row := self._rows.pop(person, None)) is None:
            return
        last = self._people.pop()
        if last != person:
            self._people[row], self._rows[last], self._vectors[row] = last, row, self._vectors[len(self._people)]
            self._evidence[row] = self._evidence[len(self._people)]
        self._vectors[len(self._people)] = 0

    def nearest(self, probes: Floats, floor: float) -> set[int]:
        """The few people most like each probe, of those who score at least `floor`."""
        scores = probes @ self._vectors[: len(self._people)].T
        found: set[int] = set()
        for own in scores:
            rows = np.flatnonzero(own >= floor)
            found.update(self._people[row] for row in rows[np.argsort(-own[rows])[:CANDIDATES]].tolist())
        return found
