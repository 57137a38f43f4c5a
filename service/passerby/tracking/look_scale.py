"""One camera's distances within and between people, so that no threshold is tied to one encoder."""

from collections import deque

import numpy as np

from passerby.records import Floats

MEMORY = 1000
WARM_UP = 10
PRIOR_STRANGER_RATIO = 3.0  # two people are about this many times further apart than two crops of one
RARE = 0.02  # of strangers


class LookScale:
    def __init__(self) -> None:
        self.same, self.other = deque[float](maxlen=MEMORY), deque[float](maxlen=MEMORY)

    def strangeness(self, distances: Floats) -> Floats:
        """0 for the usual change in one person, 1 for the usual distance between two."""
        if len(self.same) < WARM_UP:
            return np.zeros_like(distances)
        same = sum(self.same) / len(self.same)
        other = sum(self.other) / len(self.other) if len(self.other) >= WARM_UP else PRIOR_STRANGER_RATIO * same
        return (distances - same) / max(other - same, same, 1e-3)

    def familiar(self, distances: Floats) -> float:
        """How many are nearer than strangers usually come, beyond what chance gives. Among uniforms, none are."""
        rank = int(RARE * len(self.other))
        near = np.count_nonzero(distances < np.partition(self.other, rank)[rank]) if rank else 0
        return near - 2 * RARE * len(distances)
