"""A file's walks, calibrated as the service calibrates a site. No label is read here.

A file has one mean appearance vector a walk, so appearance is centred but not whitened. It does not say who was seen
with whom, so each walk stands for a different person.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from passerby.errors import PasserbyError
from passerby.identity.centres import fit_centres
from passerby.identity.fusion import Embedded, Fusion, unit
from passerby.identity.gait_calibration import GaitCalibration, Walks
from passerby.identity.rules import Rule, principal_directions
from passerby.records import Flags, Floats
from passerby_models.gait.datasets.walk_file import WalkFile
from passerby_models.gait.encoders import Encoded


def appearance_of(file: WalkFile) -> Floats:
    vectors = file.column("appearance")
    if vectors.ndim != 2 or vectors.dtype.kind != "f" or not vectors.size or not np.isfinite(vectors).all():
        raise PasserbyError(f"{file.path}: `appearance` must be one finite vector a walk")
    return vectors.astype(np.float32)


@dataclass(frozen=True, eq=False)
class Site:
    embedded: Embedded
    fusion: Fusion
    pca: Floats
    raw_gait: Floats  # [N, G] unit vectors as encoded
    centred_gait: Floats  # the same with only each camera's mean removed, which needs no appearance

    @classmethod
    def calibrated(
        cls, appearance: Floats, gaits: Encoded, cameras: Sequence[str], sample: Flags | None = None
    ) -> Self:
        """Fit on the walks in `sample`, or on all."""
        names, persons, distinct = np.asarray(cameras), np.arange(len(cameras)), np.ones(len(cameras), bool)
        rows = distinct if sample is None else sample
        centres = fit_centres(appearance[rows], np.ones(rows.sum()), list(names[rows]), persons[rows], distinct[rows])
        looks = unit(centres.removed_from(appearance, cameras))
        pca = principal_directions(looks[rows])

        raw, quality = np.nan_to_num(gaits.vectors), gaits.qualities
        rows = rows & (quality > 0)
        walks = Walks(raw[rows], quality[rows], looks[rows], list(names[rows]), persons[rows], distinct[rows])
        fitted = GaitCalibration.prior(raw.shape[1]).fitted(walks)
        gait, centred = (
            step.embed(raw, cameras) * (quality > 0)[:, None] for step in (fitted, replace(fitted, whitening=None))
        )
        return cls(Embedded(looks, gait, quality), fitted.fusion, pca, unit(raw), centred)

    def scores(self, rule: Rule, gallery: Flags) -> Floats:
        """[N, gallery]"""
        return rule.scores(self.embedded, self.embedded[np.flatnonzero(gallery)], self.fusion, self.pca)

    def with_gait(self, gait: Floats) -> Site:
        return replace(self, embedded=replace(self.embedded, gait=gait))
