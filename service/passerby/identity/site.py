"""Which journeys between cameras are possible: as the operator says, or else as confident links have shown."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np

from passerby.records import Flags, Floats

MIN_JOURNEYS = 20  # until so many are seen, two cameras may overlap
QUICKEST = 0.1  # the quantile taken for the quickest journey; anything below it may be a wrong link
MARGIN = 0.5  # someone may run
MIN_LEARNED_S = 2.0  # a shorter journey may be cameras that touch, and clocks that differ
LONGEST_JOURNEY_S = 1800.0

Pair = tuple[str, str]  # in alphabetical order


@dataclass(frozen=True)
class Route:
    min_travel_s: float | None  # None where the two cameras can see one person at once
    journeys: int = 0  # that it was learned from; none if an operator set it


@dataclass(frozen=True)
class Site:
    routes: Mapping[Pair, Route] = field(default_factory=dict)

    def impossible(self, cameras: Sequence[str], gaps_s: Floats) -> Flags:
        """[N, N], given the time between each two sightings, which is negative where they overlap."""
        names, codes = np.unique(cameras, return_inverse=True)
        code_of = {name: code for code, name in enumerate(names.tolist())}
        needed_s = np.full((len(names), len(names)), -np.inf)
        for (a, b), route in self.routes.items():
            if route.min_travel_s is not None and a in code_of and b in code_of:
                needed_s[code_of[a], code_of[b]] = needed_s[code_of[b], code_of[a]] = route.min_travel_s
        return gaps_s < needed_s[np.ix_(codes, codes)]


def learn_routes(sightings: Iterable[tuple[int, str, float, float]]) -> dict[Pair, Route]:
    """From the person, camera, start and end of well-observed tracklets."""
    gaps_s: dict[Pair, dict[int, float]] = defaultdict(dict)
    for (person, left, _, left_s), (other, came, came_s, _) in pairwise(sorted(sightings, key=lambda s: (s[0], s[2]))):
        if person == other and left != came and came_s - left_s < LONGEST_JOURNEY_S:
            quickest = gaps_s[min(left, came), max(left, came)]  # each person counts once
            quickest[person] = min(came_s - left_s, quickest.get(person, np.inf))
    routes = {}
    for pair, by_person in gaps_s.items():
        if len(by_person) >= MIN_JOURNEYS:
            travel_s = MARGIN * float(np.quantile(list(by_person.values()), QUICKEST))
            routes[pair] = Route(travel_s if travel_s >= MIN_LEARNED_S else None, len(by_person))
    return routes
