"""Queries against a gallery, under the rule that re-identification data sets share."""

from dataclasses import dataclass

import numpy as np

from passerby.identity.fusion import Embedded, unit
from passerby.records import Floats, Ints
from passerby_models.evaluation.ranking import Ranking, rank


@dataclass(frozen=True, eq=False)
class Side:
    people: Ints
    cameras: Ints
    appearance: Floats
    gait: Floats  # NaN where there is none

    def embedded(self) -> Embedded:
        quality = 1.0 - np.isnan(self.gait[:, 0])
        return Embedded(unit(self.appearance), unit(np.nan_to_num(self.gait)) * quality[:, None], quality)


@dataclass(frozen=True, eq=False)
class Retrieval:
    query: Side
    gallery: Side

    def rank(self, scores: Floats) -> Ranking:
        """The query's own person in the query's own camera counts neither way."""
        same = self.query.people[:, None] == self.gallery.people
        return rank(scores, same, same & (self.query.cameras[:, None] == self.gallery.cameras))
