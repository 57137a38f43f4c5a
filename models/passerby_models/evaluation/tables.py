"""GAF-Net's tables: appearance alone, beside each way of fusing it with gait."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import product

import numpy as np
from sklearn.decomposition import PCA

from passerby.identity.fusion import Embedded, Fusion, unit
from passerby.identity.rules import PCA_SIZE, Rule
from passerby_models.evaluation.ranking import RANKS, Ranking, mean_of
from passerby_models.evaluation.retrieval import Retrieval

TITLES = {
    "concat": "concatenation",
    "pca_concat": "PCA concatenation",
    "average": "weighted average",
    "threshold": "threshold",
}
FIRST_ON_ILIDS, FIRST_ON_MARS = 1, 6
WEIGHTS = np.arange(1, 15) / 20
THRESHOLDS = (0.0, 0.3, 0.6)
NAME_WIDTH = 48


def _heading(title: str) -> str:
    return f"{title:{NAME_WIDTH}}" + "".join(f"{column:>9}" for column in ("mAP", *(f"rank-{rank}" for rank in RANKS)))


def _row(name: str, ranking: Ranking) -> str:
    shares = (ranking.mean_ap, *(ranking.cmc[rank - 1] for rank in RANKS))
    return f"{name:{NAME_WIDTH}}" + "".join(f"{100 * share:9.2f}" for share in shares)


def _sides(retrieval: Retrieval, reduced: bool) -> list[Embedded]:
    sides = [retrieval.query.embedded(), retrieval.gallery.embedded()]
    if not reduced:
        return sides
    pca = PCA(min(PCA_SIZE, *sides[1].appearance.shape), random_state=0).fit(sides[1].appearance)
    return [replace(side, appearance=unit(pca.transform(side.appearance))) for side in sides]


def _ranked(splits: Sequence[Retrieval], rules: Sequence[Rule], reduced: bool = False) -> list[Ranking]:
    """For each rule, the mean over the splits."""
    each = []
    for split in splits:
        query, gallery = _sides(split, reduced)
        kept = np.eye(query.appearance.shape[1] if reduced else 0, dtype=np.float32)
        each.append([split.rank(rule.scores(query, gallery, Fusion(), kept)) for rule in rules])
    return [mean_of(own) for own in zip(*each, strict=True)]


def gaf_net(backbones: Mapping[str, Sequence[Retrieval]], mars: bool, gait_weight: float | None) -> Iterator[str]:
    """Each rule runs in its conditional form, which is the plain one wherever both sides have gait."""
    splits = next(iter(backbones.values()))
    has_gait = np.concatenate([side.quality for split in splits for side in _sides(split, False)])
    yield f"means over {len(splits)} split(s); {has_gait.mean():.1%} of test clips have gait"
    alone = {name: _ranked(splits, [Rule("appearance")])[0] for name, splits in backbones.items()}
    for number, (family, title) in enumerate(TITLES.items(), FIRST_ON_MARS if mars else FIRST_ON_ILIDS):
        weights = WEIGHTS.tolist() if gait_weight is None else [gait_weight]
        tried = product(weights, THRESHOLDS if family == "threshold" else [None])
        rules = [Rule(f"{family}_conditional", weight, threshold) for weight, threshold in tried]
        yield "\n" + _heading(f"Table {number}: {title}")
        for name, splits in backbones.items():
            ranked = zip(_ranked(splits, rules, family == "pca_concat"), rules, strict=True)
            best, rule = max(ranked, key=lambda pair: (pair[0].cmc[0], pair[0].mean_ap))
            above = "" if rule.threshold is None else f", above {rule.threshold:g}"
            yield _row(name, alone[name])
            yield _row(f"  with gait at weight {rule.gait_weight:g}{above}", best)


def market(encoders: Mapping[str, Mapping[str, Ranking]]) -> Iterator[str]:
    for name, rankings in encoders.items():
        yield _heading(name)
        yield from (_row(f"  {title}", ranking) for title, ranking in rankings.items())
