"""Fit gait to a site without labels, and decide how much it may say beside appearance.

Two walks in one camera that look alike are mostly one person. How their gaits differ is what this site's views and
pose model add, so those directions are shrunk; how far their gaits agree sets gait's weight.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from passerby.identity.centres import MIN_PEOPLE, Centres, fit_centres
from passerby.identity.fusion import Fusion, unit
from passerby.records import Flags, Floats, Ints

MIN_WALKS = 8
MIN_SPREAD = 0.08  # of gait cosines between people; random directions in 128 dimensions have 0.09
# These were chosen on KTH people 1-12. A deviation is the spread of the scores between different people.
NEIGHBOURS = 3  # each walk of a pair is among this many that look most like the other
MIN_LIKENESS = 2.0  # deviations of appearance score above the mean, for a pair
RIDGE = 0.5  # added to the covariance within pairs, in units of its mean variance
RIDGE_PAIRS = 50  # with fewer pairs than this, the ridge grows
CLEAR_AGREEMENT = 1.5  # deviations; where pairs agree less, many are strangers, whose differences must be kept
WEIGHT_SHARE = 0.55  # of the pairs' agreement that is expected to hold in another camera, on another day
PRIOR_PEOPLE = 20  # the agreement among this many people is half believed
USUAL_QUALITY = 0.75  # two walks of this quality get the whole weight, unless most at the site are better
MIN_WEIGHT = 0.25  # where nobody has been seen twice, gait only breaks near ties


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
    whitening: Floats | None = None  # [G, G]

    @classmethod
    def prior(cls, size: int) -> Self:
        """Until there are walks enough to centre, gait has no weight."""
        return cls(Centres(np.zeros(size, np.float32)), Fusion())

    def embed(self, gait: Floats, cameras: Sequence[str | None]) -> Floats:
        """[N, G] unit vectors."""
        centred = self.centres.removed_from(gait, cameras)
        return unit(centred if self.whitening is None else centred @ self.whitening)

    def fitted(self, walks: Walks) -> GaitCalibration:
        if len(walks.quality) < MIN_WALKS or len(set(walks.persons[walks.distinct])) < MIN_PEOPLE:
            return self
        centres = fit_centres(walks.gait, walks.quality, walks.cameras, walks.persons, walks.distinct)
        fitted, centred = GaitCalibration(centres, Fusion()), centres.removed_from(walks.gait, walks.cameras)
        looks, others = walks.appearance @ walks.appearance.T, walks.persons[:, None] != walks.persons[None]
        first, second = _pairs(_deviations(looks, others), walks.cameras)

        weight = MIN_WEIGHT
        if len(first):
            # Measured before whitening, which would flatter the very pairs that it was fitted on.
            agreement = float(_deviations(unit(centred) @ unit(centred).T, others)[first, second].mean())
            people = len(set(walks.persons[first]) | set(walks.persons[second]))
            weight = max(weight, WEIGHT_SHARE * agreement * people / (people + PRIOR_PEOPLE))
            trust = float(np.clip(agreement / CLEAR_AGREEMENT, 0, 1)) ** 2
            fitted = replace(fitted, whitening=_whitening(centred[first] - centred[second], trust))

        # For normal scores that lie `weight` deviations apart, the log odds are weight * (score - weight / 2).
        embedded = fitted.embed(walks.gait, walks.cameras)
        gaits = (embedded @ embedded.T)[others]
        quality = np.maximum(walks.quality.mean(), USUAL_QUALITY)
        scale = looks[others].std() / np.maximum(gaits.std(), MIN_SPREAD) / quality**2
        return replace(fitted, fusion=Fusion(float(weight * scale), float(gaits.mean() + weight / 2 * gaits.std())))


def _deviations(scores: Floats, others: Flags) -> Floats:
    return (scores - scores[others].mean()) / np.maximum(scores[others].std(), 1e-3)


def _pairs(likeness: Floats, cameras: Sequence[str]) -> tuple[Ints, Ints]:
    """Rows of walks that are likely one person. Pairs across cameras would teach gait to repeat appearance's errors."""
    names = np.asarray(cameras)
    likeness = np.where((names[:, None] == names) & ~np.eye(len(names), dtype=bool), likeness, -np.inf)
    nearest = np.partition(likeness, -NEIGHBOURS, axis=1)[:, -NEIGHBOURS, None]
    near = likeness >= np.maximum(nearest, MIN_LIKENESS)
    first, second = np.nonzero(np.triu(near & near.T))
    return first, second


def _whitening(differences: Floats, trust: float) -> Floats:
    """[G, G]. It does not also stretch what parts the sample's people: that would blur whoever comes next."""
    variances, directions = np.linalg.eigh(differences.T @ differences)
    ridge = RIDGE * (1 + RIDGE_PAIRS / len(differences)) * variances.mean() + 1e-12
    kept = np.sqrt(ridge / (ridge + trust * np.maximum(variances, 0)))
    return ((directions * kept) @ directions.T).astype(np.float32)
