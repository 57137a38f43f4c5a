"""Judge an encoder on tracklets that it never trained on, and on what operators confirmed."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np

from passerby.identity.calibration import Calibration
from passerby.records import Flags, Floats, Ints
from passerby_models.adaptation.crops import Crops

SURE = 1.64  # standard errors: a one-sided test at 5%
MIN_PAIRS = 10


@dataclass(frozen=True, eq=False)
class Errors:
    """For each pair that is one person, the share of pairs of strangers that score as high."""

    tracklets: Floats  # a crop against the rest of its tracklet; one mean for each tracklet
    confirmed: Floats  # two tracklets that an operator gave the same name; one mean for each tracklet

    @classmethod
    def of(cls, crops: Crops, vectors: Floats, calibration: Calibration, people: Mapping[str, int]) -> Self:
        single = calibration.looks(vectors, [crops.scenes[owner] for owner in crops.owners])
        whole = calibration.embed(crops.signatures(vectors), crops.scenes).appearance
        alike = whole @ whole.T
        named = np.array([people.get(tracklet.id, 0) for tracklet in crops.tracklets])
        both = (named > 0) & (named > 0)[:, None]
        apart = both & (named != named[:, None])
        apart[crops.apart[:, 0], crops.apart[:, 1]] = apart[crops.apart[:, 1], crops.apart[:, 0]] = True
        owners, glances = crops.owners, single @ single.T
        return cls(
            _outscored(glances, owners[:, None] == owners, apart[np.ix_(owners, owners)], owners),
            _outscored(alike, both & (named == named[:, None]), apart, np.arange(len(alike))),
        )


def _outscored(scores: Floats, same: Flags, apart: Flags, owners: Ints) -> Floats:
    strangers, (rows, columns) = np.sort(scores[apart]), np.nonzero(same & ~np.eye(len(same), dtype=bool))
    if len(strangers) < MIN_PAIRS:
        return np.zeros(0)
    shares, counts = 1 - strangers.searchsorted(scores[rows, columns]) / len(strangers), np.bincount(owners[rows])
    return np.bincount(owners[rows], shares)[counts > 0] / counts[counts > 0]


def is_better(new: Errors, old: Errors) -> bool:
    """Surely better on one kind of pair, and on average no worse on the other."""
    gains = [gain for gain in (old.tracklets - new.tracklets, old.confirmed - new.confirmed) if len(gain)]
    sure = (len(gain) >= MIN_PAIRS and gain.mean() > SURE * gain.std() / len(gain) ** 0.5 for gain in gains)
    return any(sure) and all(gain.mean() >= 0 for gain in gains)
