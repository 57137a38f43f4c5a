"""Simulated people, filmed from the side, and the real data where it is at hand."""

from pathlib import Path

import numpy as np
import pytest

from passerby.inference.gait import GAIT_MODEL, GaitEncoder
from passerby.inference.sessions import Runtime
from passerby_models.gait.simulator.camera import View
from passerby_models.gait.simulator.pose_noise import random_look
from passerby_models.gait.simulator.walker import random_walker
from passerby_models.gait.simulator.walks import film

SHARED = Path(__file__).parents[3] / "shared"
UNSEEN = 2024  # the shipped weights are trained on seed 0


@pytest.fixture(scope="session")
def shared():
    if not SHARED.is_dir():
        pytest.skip("needs the research data in ../shared")
    return SHARED


@pytest.fixture(scope="session")
def encoder():
    return GaitEncoder(Runtime("cpu").open(GAIT_MODEL, 1))


@pytest.fixture(scope="session")
def walk_of():
    def walk_of(person, take=0, rate_hz=25.0, duration_s=3.0, heading=0.0, size_px=160.0):
        rng = np.random.default_rng([UNSEEN, person])
        view = View(heading, pitch=0.1, roll=0.0, distance_m=12.0, size_px=size_px, rate_hz=rate_hz)
        return film(random_walker(rng), random_look(rng), view, duration_s, np.random.default_rng([person, take]))

    return walk_of


@pytest.fixture(scope="session")
def walk_arrays(walk_of):
    """Laid out like KTH's file: 6 people, 2 walks in each of 2 conditions, and a last walk too short for gait."""
    subject, condition = np.r_[np.repeat(np.arange(1, 7), 4), 6], np.r_[np.tile([1, 1, 2, 2], 6), 2]
    walks = [walk_of(person, take, duration_s=2.4 if take < 24 else 0.5) for take, person in enumerate(subject)]
    rng = np.random.default_rng(0)
    return {
        "keypoints": np.concatenate([walk.joints for walk in walks]),
        "frame": np.concatenate([np.round(walk.times_s * 25).astype(int) for walk in walks]),
        "offsets": np.cumsum([0, *(len(walk.times_s) for walk in walks)]),
        "subject": subject,
        "condition": condition,
        "appearance": rng.normal(size=(7, 32))[subject] + 0.2 * rng.normal(size=(len(walks), 32)),
    }
