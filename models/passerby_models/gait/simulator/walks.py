"""Whole simulated walks, as a pose model would report them."""

from collections.abc import Iterator

import numpy as np

from passerby.records import Walk
from passerby_models.gait.datasets.labelled import LabelledWalk
from passerby_models.gait.simulator.camera import View, project, random_view
from passerby_models.gait.simulator.pose_noise import Look, estimate, random_look
from passerby_models.gait.simulator.walker import Walker, burden, move, random_walker, vary

WALKS_A_PERSON = 6
DURATIONS_S = (1.3, 3.2)  # what a worker collects
DROPPED_SHARE = 0.02  # of poses


def film(walker: Walker, look: Look, view: View, duration_s: float, rng: np.random.Generator) -> Walk:
    times_s = np.arange(round(duration_s * view.rate_hz) + 1) / view.rate_hz
    joints_m = move(walker, times_s, rng) + look.shifts * walker.stature_m
    joints = estimate(project(joints_m, walker.stature_m, view), view, look, rng)
    kept = rng.random(len(times_s)) > DROPPED_SHARE
    return Walk(times_s[kept], joints[kept])


def simulated_walks(people: range, seed: int) -> Iterator[LabelledWalk]:
    """Each walk is on another day, in other clothes and from another camera."""
    for person in people:
        rng = np.random.default_rng([seed, person])
        walker, build = random_walker(rng), random_look(rng)
        for day in range(WALKS_A_PERSON):
            today = burden(vary(walker, rng, 1.0), rng)
            walk = film(today, build + random_look(rng), random_view(rng), rng.uniform(*DURATIONS_S), rng)
            yield LabelledWalk(str(person), str(day), walk)
