"""Made-up people and their tracklets, spread within and between people about as real signatures are."""

import secrets

import numpy as np

from passerby.identity.fusion import unit
from passerby.records import Encoders, Gait, NoGait, Signature, Tracklet, Walk
from passerby.video.photo import to_jpeg

SMALL = Encoders("made-up", 128, 16, 0.4)  # for tests that need no networks
PERSON, CAMERA, TRACKLET, CROP = 0.7, 0.25, 0.25, 0.35  # each one's share of a vector, beside a common part of 1
GAIT_NOISE = 0.7


class Crowd:
    def __init__(self, encoders=SMALL, seed=0):
        self.encoders, self._seed, self._random = encoders, seed, np.random.default_rng(seed)

    def _fixed(self, size, *which):
        return unit(np.random.default_rng([self._seed, *which]).standard_normal(size, np.float32))

    def _noise(self, *shape):
        return unit(self._random.standard_normal(shape, np.float32))

    def tracklet(
        self, person, camera="a", start_s=0.0, length_s=3.0, lane=None, crops=8, gait=False, clothes=None, **fields
    ):
        """People in different lanes are in different places. `clothes` dresses them as that other person."""
        size = self.encoders.appearance_size
        look = self._fixed(size, 0) + PERSON * self._fixed(size, 1, person if clothes is None else clothes)
        look += CAMERA * self._fixed(size, 2, *camera.encode()) + TRACKLET * self._noise(size)
        views = unit(look + CROP * self._noise(max(min(crops, 8), 1), size))
        times_s = start_s + np.arange(0, length_s + 0.01, 0.2)
        left = 100.0 * (person if lane is None else lane) + 5 * (times_s - start_s)
        boxes = np.column_stack([left, 0 * left + 50, left + 40, 0 * left + 150])
        style, walk = NoGait.TOO_SHORT, None
        if gait:
            style = Gait(
                self._fixed(self.encoders.gait_size, 3, person) + GAIT_NOISE * self._noise(self.encoders.gait_size), 1.0
            )
            walk = Walk(times_s, self._random.uniform(0, 100, (len(times_s), 17, 3)).astype(np.float32))
        signature = Signature(views[:crops], views.mean(0), crops, style, self.encoders.id)
        crop = to_jpeg(self._random.integers(0, 255, (16, 8, 3), np.uint8))  # each unlike any other
        return Tracklet(
            fields.pop("id", secrets.token_hex(8)), camera, times_s, boxes, signature, (crop,), walk, **fields
        )

    def passers(self, start_s, people=range(100, 124), cameras="ab"):
        """Enough strangers, six abreast, to calibrate a site. They take half a minute."""
        return [
            self.tracklet(person, camera, start_s + number + 7 * (rank // 6), gait=True)
            for number, camera in enumerate(cameras)
            for rank, person in enumerate(people)
        ]
