"""Site calibration of gait, on made-up vectors whose person, camera and nuisance parts are known."""

from dataclasses import replace

import numpy as np
import pytest

from passerby.identity.fusion import unit
from passerby.identity.gait_calibration import GaitCalibration, Walks

SIZE = 24
PRIOR = GaitCalibration.prior(SIZE)


def made_up(seed, people=40, visits=4, own=1.0, nuisance=3.0):
    """Each person passes two cameras. The first two values of a gait are mostly nuisance."""
    rng = np.random.default_rng(seed)
    who, camera = np.repeat(np.arange(people), 2 * visits), np.tile(np.repeat([0, 1], visits), people)
    noise = rng.normal(size=(len(who), SIZE)) * np.r_[nuisance, nuisance, np.full(SIZE - 2, 0.7)]
    gait = own * rng.normal(size=(people, SIZE))[who] + 4 * camera[:, None] + noise
    looks = unit(rng.normal(size=(people, 64))[who] + 0.4 * rng.normal(size=(len(who), 64)))
    ones = np.ones(len(who))
    return who, Walks(gait, ones, looks, [f"c{number}" for number in camera], np.arange(len(who)), ones > 0)


def rank_one(calibration, who, walks):
    vectors, first = calibration.embed(walks.gait, walks.cameras), np.array(walks.cameras) == "c0"
    return np.mean(who[first][(vectors[~first] @ vectors[first].T).argmax(axis=1)] == who[~first])


def test_each_step_helps_people_whom_it_never_saw():
    fitted = PRIOR.fitted(made_up(0)[1])
    raw, centred, whitened = (rank_one(step, *made_up(1)) for step in (PRIOR, replace(fitted, whitening=None), fitted))
    assert raw + 0.1 < centred < whitened - 0.1


def test_gait_gets_little_weight_and_no_whitening_where_it_says_nothing():
    useful, useless = (PRIOR.fitted(made_up(0, own=own, nuisance=0.7)[1]) for own in (1.0, 0.0))
    assert 0 < useless.fusion.gait_weight < useful.fusion.gait_weight / 4
    np.testing.assert_allclose(useless.whitening, np.eye(SIZE), atol=0.02)


def test_strangers_who_pass_once_are_not_taken_for_one_person():
    _, walks = made_up(0, people=150, visits=1, nuisance=0.7)
    np.testing.assert_allclose(PRIOR.fitted(walks).whitening, np.eye(SIZE), atol=0.02)


def test_a_few_people_seen_often_earn_less_weight_than_many():
    who, walks = made_up(0)
    few, many = (PRIOR.fitted(replace(walks, persons=persons)) for persons in (who % 5, who))
    assert few.fusion.gait_weight < 0.6 * many.fusion.gait_weight


@pytest.mark.parametrize(("people", "visits"), [(0, 1), (3, 1), (3, 10)])
def test_too_few_people_leave_gait_without_weight(people, visits):
    who, walks = made_up(0, people, visits)
    assert PRIOR.fitted(replace(walks, persons=who)).fusion.gait_weight == 0


def test_identical_walks_and_unknown_cameras_give_finite_vectors_of_the_same_size():
    _, walks = made_up(0)
    for sample in (walks, replace(walks, gait=np.ones_like(walks.gait))):
        fitted = PRIOR.fitted(sample)
        vectors = fitted.embed(walks.gait[:2], [None, "new"])
        assert vectors.shape == (2, SIZE)
        np.testing.assert_allclose(np.linalg.norm(vectors, axis=1), 1, atol=1e-5)
        assert fitted.embed(walks.gait[:0], []).shape == (0, SIZE)
        assert 0 < fitted.fusion.gait_weight < 10
