"""Each camera's mean vector and spread: what its light, angle and background add to everyone whom it sees."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from passerby.records import Flags, Floats, Ints

MIN_PEOPLE = 4  # the mean of fewer people is mostly those people
SPREAD_PEOPLE = 50  # the spread among this many is half believed
MIN_SPREAD = 0.1  # of the mean one, since some outputs hardly ever fire


@dataclass(frozen=True, eq=False)
class Centres:
    site: Floats
    cameras: Mapping[str | None, Floats] = field(default_factory=dict)
    gains: Mapping[str | None, Floats] = field(default_factory=dict)  # bring a camera's spread to the site's

    def removed_from(self, vectors: Floats, cameras: Sequence[str | None]) -> Floats:
        rows = {camera: row for row, camera in enumerate(dict.fromkeys(cameras))}
        means = np.array([*(self.cameras.get(camera, self.site) for camera in rows), self.site])
        codes = np.fromiter(map(rows.__getitem__, cameras), int)
        centred = vectors - means[codes]
        if self.gains and rows:
            ones = np.ones_like(self.site)
            centred *= np.array([self.gains.get(camera, ones) for camera in rows])[codes]
        return centred

    def restored(self, centred: Floats, camera: str) -> Floats:
        return centred / self.gains.get(camera, 1) + self.cameras.get(camera, self.site)

    def with_gains(self, views: Sequence[Floats], cameras: Sequence[str], persons: Ints) -> Centres:
        """A spread takes far more people to measure than a mean does."""
        crops, of = np.concatenate(views), np.repeat(cameras, [len(own) for own in views])
        usual, gains = crops.std(0), dict[str | None, Floats]()
        floor = MIN_SPREAD * usual.mean() + 1e-9
        for camera in set(of.tolist()):
            people = len(set(persons[np.equal(cameras, camera)].tolist()))
            trust = people**2 / (people**2 + SPREAD_PEOPLE**2)
            gains[camera] = ((usual + floor) / (crops[of == camera].std(0) + floor)) ** trust
        return replace(self, gains=gains)


def fit_centres(vectors: Floats, weights: Floats, cameras: Sequence[str], persons: Ints, distinct: Flags) -> Centres:
    """Each person counts once in a camera, and a camera that has seen few keeps close to the site's mean."""
    rows: dict[str, dict[int, list[int]]] = defaultdict(lambda: defaultdict(list))
    for row, (camera, person) in enumerate(zip(cameras, persons, strict=True)):
        rows[camera][person].append(row)
    means, sizes, trust = [], [], []
    for by_person in rows.values():
        shares = [min(float(weights[own].sum()), 1) for own in by_person.values()]
        looks = [np.average(vectors[own], 0, weights[own]) for own in by_person.values()]
        people = sum(distinct[own[0]] for own in by_person.values())
        means.append(np.average(looks, 0, shares))
        sizes.append(sum(shares))
        trust.append(max(1 - (2 / max(people, 1)) ** 2, 0))
    site = np.average(means, 0, sizes).astype(np.float32)
    shifted = (site + share * (mean - site) for mean, share in zip(means, trust, strict=True))
    return Centres(site, {camera: mean.astype(np.float32) for camera, mean in zip(rows, shifted, strict=True)})
