"""One person followed in one camera: where they were, where they should be next, and how they looked."""

from dataclasses import dataclass, field

import numpy as np

from passerby.records import Floats
from passerby.tracking.boxes import centres, heights

MAX_VIEWS = 8
MAX_HINTS = 3  # crops that are not clean, embedded only while there is no clean one
VELOCITY_MEMORY_S = 0.3  # boxes jitter with each swing of an arm; people turn within a second
LOOK_MEMORY = 0.6  # the weight of earlier crops in the recent look
SURE_SIGHTINGS = 2
MOVED = 0.3  # of the person's height


@dataclass(eq=False)
class Track:
    times_s: list[float] = field(default_factory=list)
    boxes: list[Floats] = field(default_factory=list)
    velocity: Floats = field(default_factory=lambda: np.zeros(2))  # of the centre, pixels a second
    sure_sightings: int = 0
    certain: bool = False  # the detector left no doubt at least once
    moved: bool = False
    hidden: bool = False
    predecessor: Track | None = None  # set when the predecessor was cut only for its length

    views: list[Floats] = field(default_factory=list)
    clean_crops: int = 0
    hints: int = 0
    total: Floats | None = None  # the sum of the clean crops' vectors, or of the hints until there is a clean one
    recent: Floats | None = None
    looked_s: float = -np.inf
    _view_stride: int = 1

    @property
    def confirmed(self) -> bool:
        """Signs and tripods earn middling scores for hours; people move, or leave the detector in no doubt."""
        return self.sure_sightings >= SURE_SIGHTINGS and (self.moved or self.certain)

    def expected(self, time_s: float) -> Floats:
        return self.boxes[-1] + self.velocity[[0, 1, 0, 1]] * (time_s - self.times_s[-1])

    def extend(self, time_s: float, box: Floats) -> None:
        if self.boxes:
            gap_s = time_s - self.times_s[-1]
            step = (centres(box) - centres(self.boxes[-1])) / gap_s
            gain = 1.0 if len(self.boxes) == 1 else gap_s / (gap_s + VELOCITY_MEMORY_S)
            self.velocity = self.velocity + gain * (step - self.velocity)
            # Both opposite sides must move: a box that flickers between a sign and its post moves only one.
            shift = np.abs(box - self.boxes[0])
            self.moved |= bool(np.minimum(shift[:2], shift[2:]).max() > MOVED * heights(box))
        self.times_s.append(time_s)
        self.boxes.append(box)

    def look(self, time_s: float, vector: Floats, clean: bool) -> None:
        self.looked_s = time_s
        if not clean:
            if not self.clean_crops:
                self.hints += 1
                self.total = vector if self.total is None else self.total + vector
            return
        self.total = self.total + vector if self.clean_crops and self.total is not None else vector
        recent = vector if self.recent is None else LOOK_MEMORY * self.recent + (1 - LOOK_MEMORY) * vector
        self.recent = recent / np.linalg.norm(recent)
        if self.clean_crops % self._view_stride == 0:
            self.views.append(vector)
            if len(self.views) > MAX_VIEWS:  # thin them evenly, so that they span the whole track
                self.views, self._view_stride = self.views[::2], self._view_stride * 2
        self.clean_crops += 1

    def successor(self) -> Track:
        """A fresh track that carries on where this one stops."""
        self.predecessor = None
        return Track(
            [self.times_s.pop()],
            [self.boxes.pop()],
            self.velocity,
            self.sure_sightings,
            self.certain,
            self.moved,
            predecessor=self,
            recent=self.recent,
        )
