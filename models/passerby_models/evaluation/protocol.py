"""Which walks of a file are the gallery, which are probes, and which camera saw each."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from passerby.errors import PasserbyError
from passerby.records import Flags, Floats, Ints
from passerby_models.evaluation.ranking import Ranking, mean_of, rank
from passerby_models.gait.datasets.walk_file import WalkFile


@dataclass(frozen=True, eq=False)
class Protocol:
    subjects: Ints  # [N]
    cameras: list[str]
    gallery: Flags  # [N]
    probes: Mapping[int, Flags]  # by condition

    @classmethod
    def of(
        cls, file: WalkFile, gallery: int = 1, same_camera: Sequence[int] = (1, 3), people: Sequence[int] | None = None
    ) -> Self:
        """The defaults are KTH's. `people` is the first and last subject to probe with."""
        subjects, conditions = file.column("subject"), file.column("condition")
        if any(column.ndim != 1 or column.dtype.kind not in "iu" for column in (subjects, conditions)):
            raise PasserbyError(f"{file.path}: `subject` and `condition` must each be one whole number a walk")
        known = conditions == gallery
        asked = ~known & np.isin(subjects, subjects[known])
        if people:
            asked &= (people[0] <= subjects) & (subjects <= people[1])
        if not asked.any():
            raise PasserbyError(f"nothing to rank: nobody chosen has walks in condition {gallery} and in another")
        cameras = [str(same_camera[0] if condition in same_camera else condition) for condition in conditions]
        probes = {int(condition): asked & (conditions == condition) for condition in np.unique(conditions[asked])}
        return cls(subjects, cameras, known, probes)

    def rankings(self, scores: Floats) -> list[Ranking]:
        """One for each condition of probes, from the scores of every walk against the gallery."""
        same = self.subjects[:, None] == self.subjects[self.gallery]
        return [rank(scores[rows], same[rows]) for rows in self.probes.values()]

    def mean(self, scores: Floats) -> Ranking:
        """Each condition counts the same."""
        return mean_of(self.rankings(scores))
