"""Fit gait to a site without labels, and decide how much it may say beside appearance."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from passerby.identity.centres import MIN_PEOPLE, Centres, fit_centres
from passerby.identity.fusion import Fusion, unit
from passerby.records import Flags, Floats, Ints

GAIT_WEIGHT = 0.25  # a deviation of gait score counts as this many deviations of appearance score
GAIT_NEUTRAL = 0.5  # in deviations above the impostors: halfway to where the same person's walks score
MIN_WALKS = 8


@dataclass(frozen=True, eq=False)
class Walks:
    """The tracklets of a calibration's sample that have gait, one a row."""

    gait: Floats  # [N, G] raw
    quality: Floats  # [N]
    appearance: Floats  # [N, K] calibrated unit vectors
    cameras: Sequence[str]
    persons: Ints  # [N] as linked so far; they only stop anyone from counting twice
    distinct: Flags  # [N] whether that person is known to differ from someone


@dataclass(frozen=True, eq=False)
class GaitCalibration:
    centres: Centres
    fusion: Fusion

    @classmethod
    def prior(cls, size: int) -> Self:
        """Until there are walks enough to centre, gait has no weight."""
        return cls(Centres(np.zeros(size, np.float32)), Fusion())

    def embed(self, gait: Floats, cameras: Sequence[str | None]) -> Floats:
        """[N, G] unit vectors."""
        return unit(self.centres.removed_from(gait, cameras))

    def fitted(self, walks: Walks) -> "GaitCalibration":
        if len(walks.quality) < MIN_WALKS or len(set(walks.persons[walks.distinct])) < MIN_PEOPLE:
            return self
        centred = replace(
            self, centres=fit_centres(walks.gait, walks.quality, walks.cameras, walks.persons, walks.distinct)
        )
        others = walks.persons[:, None] != walks.persons[None]
        looks, gaits = (
            (part @ part.T)[others] for part in (walks.appearance, centred.embed(walks.gait, walks.cameras))
        )
        weight = GAIT_WEIGHT * looks.std() / max(gaits.std(), 1e-3)
        return replace(centred, fusion=Fusion(float(weight), float(gaits.mean() + GAIT_NEUTRAL * gaits.std())))
