"""CMC and mAP of a matrix of scores."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from passerby.errors import PasserbyError
from passerby.records import Flags, Floats

MAX_RANK = 20
RANKS = (1, 5, 10, 20)  # those that papers report


@dataclass(frozen=True, eq=False)
class Ranking:
    cmc: Floats  # [MAX_RANK]: the share of probes with a true match at each rank or better
    mean_ap: float


def mean_of(rankings: Sequence[Ranking]) -> Ranking:
    return Ranking(np.mean([one.cmc for one in rankings], axis=0), float(np.mean([one.mean_ap for one in rankings])))


def rank(scores: Floats, same: Flags, ignored: Flags | None = None) -> Ranking:
    """All are [probes, gallery]. A probe with no true match is left out, and a pair that scores NaN is never found.

    Ties count against the true match, so that a rule gains nothing from the gallery's order.
    """
    each = []
    for own, true, counted in zip(scores, same, np.ones_like(same) if ignored is None else ~ignored, strict=True):
        if len(matches := own[true & counted]):
            found = -np.sort(-matches[~np.isnan(matches)])
            hits = np.arange(1, len(found) + 1)
            ranks = hits + (own[~true & counted] >= found[:, None]).sum(axis=1)
            cmc = np.arange(1, MAX_RANK + 1) >= ranks.min(initial=MAX_RANK + 1)
            each.append(Ranking(cmc.astype(float), (hits / ranks).sum() / len(matches)))
    if not each:
        raise PasserbyError("nothing to rank: no query's person is in the gallery under another camera")
    return mean_of(each)
