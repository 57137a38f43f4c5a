"""GAF-Net's fusion rules (eq. 7-15), beside our calibrated default.

The paper ranks by distance. Between unit vectors the squared distance is 2 - 2 cosine, so each rule is written here
on cosines: the order is the same, higher is better, and "below the threshold" becomes "above".
"""

from dataclasses import dataclass
from typing import get_args

import numpy as np

from passerby.config import FusionRule
from passerby.errors import PasserbyError
from passerby.identity.fusion import Embedded, Fusion, unit
from passerby.records import Floats

RULE_NAMES: tuple[str, ...] = get_args(FusionRule)
PCA_SIZE = 128  # eq. 8
CONCAT_WEIGHT = 0.45  # the paper's best for OSNet
SCORE_WEIGHT = 0.4  # what that weight comes to on cosines: 0.45² / (0.45² + 0.55²)
GAIT_THRESHOLD = 0.3  # the paper gives none; on KTH, 2% of pairs of strangers have a higher gait cosine


@dataclass(frozen=True)
class Rule:
    name: str
    gait_weight: float | None = None  # gait's share, from 0 to 1; `calibrated` sets its own
    threshold: float | None = None  # the gait cosine above which the threshold rules count gait

    def __post_init__(self) -> None:
        if self.name not in RULE_NAMES:
            raise PasserbyError(f"there is no fusion rule {self.name!r}: choose from {', '.join(RULE_NAMES)}")
        if self.gait_weight is not None and not 0 <= self.gait_weight <= 1:
            raise PasserbyError(f"the gait weight must be from 0 to 1, not {self.gait_weight:g}")
        if self.threshold is not None and not -1 <= self.threshold <= 1:
            raise PasserbyError(f"the gait threshold must be from -1 to 1, not {self.threshold:g}")

    def scores(self, a: Embedded, b: Embedded, fusion: Fusion, pca: Floats) -> Floats:
        """[A, B]: higher is better, and NaN where the rule needs a gait that is missing."""
        if self.name == "calibrated":
            return fusion.scores(a, b)
        if self.name == "appearance":
            return _cosines(a.appearance, b.appearance)
        both = (a.quality > 0)[:, None] & (b.quality > 0)
        family = self.name.removesuffix("_conditional")
        if family == "gait":
            scores = _cosines(a.gait, b.gait)
        elif family in ("concat", "pca_concat"):
            scores = _cosines(*(self._joined(side, pca if family == "pca_concat" else None) for side in (a, b)))
        else:
            looks, gaits = _cosines(a.appearance, b.appearance), _cosines(a.gait, b.gait)
            weight = SCORE_WEIGHT if self.gait_weight is None else self.gait_weight
            threshold = GAIT_THRESHOLD if self.threshold is None else self.threshold
            counts = both & (gaits > threshold) if family == "threshold" else both
            scores = np.where(counts, (1 - weight) * looks + weight * gaits, looks)
        return np.where(both, scores, np.nan) if family == self.name else scores

    def _joined(self, side: Embedded, pca: Floats | None) -> Floats:
        """Unit rows of eq. 7 and 8, or of eq. 11 and 12 where gait is missing."""
        weight = CONCAT_WEIGHT if self.gait_weight is None else self.gait_weight
        weights = (weight * (side.quality > 0))[:, None].astype(np.float32)
        looks = side.appearance if pca is None else unit(side.appearance @ pca)
        return unit(np.concatenate([(1 - weights) * looks, weights * side.gait], axis=1))


def principal_directions(appearance: Floats) -> Floats:
    """[K, at most PCA_SIZE] orthonormal columns for calibrated vectors [N, K], which are centred already.

    Where the rows span fewer directions, random ones fill up, so that people who come later can still be told apart.
    """
    size = appearance.shape[1]
    count = min(size, PCA_SIZE)
    rows = appearance.astype(np.float64)
    variances, directions = np.linalg.eigh(rows.T @ rows)
    spanned = directions[:, variances > 1e-6 * variances[-1]][:, ::-1][:, :count]
    random = np.random.default_rng(0).standard_normal((size, count - spanned.shape[1]))
    return np.linalg.qr(np.hstack([spanned, random]))[0].astype(np.float32)


def _cosines(a: Floats, b: Floats) -> Floats:
    return np.clip(a @ b.T, -1, 1)  # rounding can pass 1
