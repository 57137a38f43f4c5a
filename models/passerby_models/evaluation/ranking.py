"""CMC and mAP of a matrix of scores."""

from dataclasses import dataclass

import numpy as np

from passerby.records import Flags, Floats

MAX_RANK = 20


@dataclass(frozen=True, eq=False)
class Ranking:
    cmc: Floats  # [MAX_RANK]: the share of probes with a true match at each rank or better
    mean_ap: float


def rank(scores: Floats, same: Flags) -> Ranking:
    """Both are [probes, gallery], and each probe has a true match. A pair that scores NaN is never found.

    Ties count against the true match, so that a rule gains nothing from the gallery's order.
    """
    order = np.lexsort((same, -scores))  # NaN sorts last
    hits = np.take_along_axis(same & ~np.isnan(scores), order, axis=1)
    found = hits.cumsum(axis=1)
    precisions = (hits * found / np.arange(1, hits.shape[1] + 1)).sum(axis=1) / same.sum(axis=1)
    ranks = np.minimum(np.arange(MAX_RANK), hits.shape[1] - 1)
    return Ranking((found[:, ranks] > 0).mean(axis=0), float(precisions.mean()))
