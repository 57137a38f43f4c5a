"""Each camera's mean vector: what its light, angle and background add to everyone whom it sees."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from passerby.records import Flags, Floats, Ints

MIN_PEOPLE = 4  # the mean of fewer people is mostly those people


@dataclass(frozen=True, eq=False)
class Centres:
    site: Floats
    cameras: Mapping[str | None, Floats] = field(default_factory=dict)

    def removed_from(self, vectors: Floats, cameras: Sequence[str | None]) -> Floats:
        rows = {camera: row for row, camera in enumerate(dict.fromkeys(cameras))}
        means = np.array([*(self.cameras.get(camera, self.site) for camera in rows), self.site])
        return vectors - means[[rows[camera] for camera in cameras]]


def fit_centres(vectors: Floats, weights: Floats, cameras: Sequence[str], persons: Ints, distinct: Flags) -> Centres:
    """Each person counts once in a camera, and a camera that has seen few keeps close to the site's mean."""
    rows: dict[str, dict[int, list[int]]] = defaultdict(lambda: defaultdict(list))
    for row, (camera, person) in enumerate(zip(cameras, persons, strict=True)):
        rows[camera][person].append(row)
    means, sizes, trust = [], [], []
    for by_person in rows.values():
        shares = [min(weights[own].sum(), 1) for own in by_person.values()]
        looks = [np.average(vectors[own], 0, weights[own]) for own in by_person.values()]
        people = sum(distinct[own[0]] for own in by_person.values())
        means.append(np.average(looks, 0, shares))
        sizes.append(sum(shares))
        trust.append(max(1 - (2 / max(people, 1)) ** 2, 0))
    site = np.average(means, 0, sizes).astype(np.float32)
    shifted = (site + share * (mean - site) for mean, share in zip(means, trust, strict=True))
    return Centres(site, {camera: mean.astype(np.float32) for camera, mean in zip(rows, shifted, strict=True)})
