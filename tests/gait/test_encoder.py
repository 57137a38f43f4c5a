"""The served encoder: who gets gait, who does not, and what leaves the vector alone."""

import numpy as np
import pytest

from passerby.identity.fusion import unit
from passerby.inference.gait import GAIT_MODEL
from passerby.inference.joints import ANKLES, HIPS, KNEES, MIRRORED, WRISTS
from passerby.inference.skeleton import MAX_WALK_S, RATE_HZ, prepare
from passerby.inference.skeleton_repair import fill_gaps, repair_swaps
from passerby.records import Gait, NoGait, Walk
from passerby_models.gait.simulator.camera import View, project
from passerby_models.gait.simulator.walker import move, random_walker

PEOPLE = range(12)


def true_walk(times_s):
    """With no pose model's errors."""
    rng = np.random.default_rng(5)
    walker = random_walker(rng)
    xy = project(move(walker, times_s, rng), walker.stature_m, View(0, 0, 0, 15, 150, 25))
    return walker, Walk(times_s, np.dstack([xy, np.ones(xy.shape[:2])]))


def held(pose, rate_hz, seed, drift_px_s=0.0):
    times_s = np.arange(0, 3, 1 / rate_hz)
    joints = pose + np.random.default_rng(seed).normal(0, (1.5, 1.5, 0), (len(times_s), 17, 3))
    joints[..., 0] += drift_px_s * times_s[:, None]
    return Walk(times_s, joints)


@pytest.mark.parametrize("heading", [0.0, np.pi])
@pytest.mark.parametrize("rate_hz", [10, 15, 25, 30])
def test_another_walk_at_any_rate_in_either_direction_is_the_same_person(encoder, walk_of, rate_hz, heading):
    gallery = np.array([encoder.encode(walk_of(person)).vector for person in PEOPLE])
    probes = np.array([encoder.encode(walk_of(person, 1, rate_hz, heading=heading)).vector for person in PEOPLE])
    nearest = (unit(probes - gallery.mean(0)) @ unit(gallery - gallery.mean(0)).T).argmax(axis=1)
    assert np.mean(nearest == PEOPLE) >= 0.75


@pytest.mark.parametrize(
    "change",
    [
        lambda walk: Walk(walk.times_s + 1.8e9, walk.joints),
        lambda walk: Walk(walk.times_s, walk.joints * (3, 3, 1) + (500, -200, 0)),
        lambda walk: Walk(walk.times_s, walk.joints[:, MIRRORED] * (-1, 1, 1)),
        lambda walk: Walk(walk.times_s, np.concatenate([walk.joints, walk.joints[:, -4:]], axis=1)),
        lambda walk: Walk(np.repeat(walk.times_s, 2), np.repeat(walk.joints, 2, axis=0)),
    ],
    ids=["epoch times", "size and place", "mirror", "heels and toes", "repeated frames"],
)
def test_what_says_nothing_of_the_person_leaves_the_vector_alone(encoder, walk_of, change):
    walk = walk_of(0)
    np.testing.assert_allclose(encoder.encode(change(walk)).vector, encoder.encode(walk).vector, atol=2e-3)


@pytest.mark.parametrize("rate_hz", [6.25, 12.5, 25])
def test_standing_and_sitting_are_not_walking(encoder, walk_of, rate_hz):
    for person in PEOPLE:
        standing = walk_of(person).joints[5 * person]
        sitting = standing.copy()
        sitting[KNEES, :2], sitting[ANKLES, :2] = standing[HIPS, :2] + (37, 0), standing[HIPS, :2] + (37, 37)
        for walk in (held(standing, rate_hz, person), held(sitting, rate_hz, person, drift_px_s=80)):
            assert encoder.encode(walk) is NoGait.NOT_WALKING


def test_a_still_figure_that_is_carried_along_is_not_walking(encoder, walk_of):
    for person in PEOPLE:
        assert encoder.encode(held(walk_of(person).joints[0], 12.5, person, drift_px_s=80)) is NoGait.NOT_WALKING


@pytest.mark.parametrize("unsure", [0.1, np.nan])
def test_hidden_legs_are_occluded(encoder, walk_of, unsure):
    walk = walk_of(0)
    walk.joints[:, KNEES + ANKLES, 2] = unsure
    assert encoder.encode(walk) is NoGait.OCCLUDED


@pytest.mark.parametrize(
    ("filming", "reason"),
    [
        ({"duration_s": 0.8}, NoGait.TOO_SHORT),
        ({"duration_s": 0.0}, NoGait.TOO_SHORT),
        ({"rate_hz": 4}, NoGait.LOW_FRAME_RATE),
        ({"size_px": 25}, NoGait.TOO_SMALL),
    ],
)
def test_too_little_to_go_on_gives_its_reason(encoder, walk_of, filming, reason):
    assert encoder.encode(walk_of(0, **filming)) is reason


def test_noise_and_nothing_give_no_vector(encoder):
    rng = np.random.default_rng(0)
    for count in (0, 1, *range(20, 80, 3)):
        noise = rng.uniform(0, (100, 200, 1), (count, 17, 3))
        assert isinstance(encoder.encode(Walk(np.arange(count) / 12.5, noise)), NoGait)


def test_short_small_and_frontal_walks_have_less_quality(encoder, walk_of):
    best = encoder.encode(walk_of(1)).quality
    assert 0.8 < best <= 1
    for filming in ({"duration_s": 1.5}, {"size_px": 55}, {"heading": 1.1}):
        assert 0 < encoder.encode(walk_of(1, **filming)).quality < best - 0.05


@pytest.mark.parametrize("rate_hz", [6.25, 10, 30])
def test_cadence_is_read_by_time(rate_hz):
    walker, walk = true_walk(np.arange(0, 3, 1 / rate_hz))
    assert prepare(walk).stride.steps_hz == pytest.approx(2 * walker.strides_hz, rel=0.03)


def test_of_a_walk_that_turns_back_the_longer_leg_is_kept():
    _, walk = true_walk(np.arange(75) / 25)
    there_and_back = np.concatenate([walk.joints, walk.joints[:-35:-1]])
    prepared = prepare(Walk(np.arange(len(there_and_back)) / 25, there_and_back))
    assert len(prepared.path) / RATE_HZ == pytest.approx(3, abs=0.3)
    assert (np.diff(prepared.path[:-2, 0]) > 0).all()


def test_swapped_legs_are_put_back():
    _, walk = true_walk(np.arange(60) / 25)
    joints = (walk.joints - walk.joints[:, HIPS].mean(axis=1, keepdims=True)) / 120
    swapped = joints.copy()
    swapped[20:29, KNEES + ANKLES] = joints[20:29, KNEES[::-1] + ANKLES[::-1]]
    np.testing.assert_allclose(repair_swaps(walk.times_s, swapped), joints)


def test_a_lost_joint_is_filled_in_as_the_walker_moves():
    _, walk = true_walk(np.arange(60) / 25)
    gappy = walk.joints.copy()
    gappy[20:23, WRISTS[0]] = 0
    np.testing.assert_allclose(fill_gaps(walk.times_s, gappy, 0.3)[..., :2], walk.joints[..., :2], atol=3)


def test_the_longest_walk_has_gait_and_the_weights_are_small(encoder, walk_of):
    assert isinstance(encoder.encode(walk_of(0, rate_hz=30, duration_s=2 * MAX_WALK_S)), Gait)
    assert GAIT_MODEL.stat().st_size < 5e6
