"""What place and time say of two tracklets, and what a camera's light does to its vectors."""

import numpy as np
import pytest

from passerby.identity.centres import fit_centres
from passerby.identity.space_time import Path, continuity


def standing(at, from_s, to_s):
    """`at` is in body heights across the picture."""
    times_s = np.arange(from_s, to_s + 0.01, 0.2)
    return Path(times_s, np.tile([100.0 * at, 200, 100], (len(times_s), 1)))


def test_two_seen_at_once_are_two_people_unless_they_only_brushed():
    first = standing(0, 0, 3)
    assert continuity(first, standing(2, 2.6, 6)) == continuity(first, standing(0.4, 1, 6)) == -np.inf
    assert -np.inf < continuity(first, standing(0.4, 2.6, 6)) < 0


def test_after_a_gap_the_same_spot_counts_for_someone_and_a_leap_against():
    first = standing(0, 0, 3)
    assert continuity(first, standing(0, 3.4, 6)) > continuity(first, standing(0, 9, 12)) == 0
    assert continuity(first, standing(5, 3.4, 6)) == -np.inf


@pytest.mark.parametrize(("people", "ratio"), [(4, 3), (400, 1)])
def test_a_camera_with_more_contrast_is_evened_out_once_it_has_seen_many(people, ratio):
    looks = np.random.default_rng(0).normal(size=(people, 16))
    vectors, cameras = np.vstack([looks, 3 * looks + 5]), ["dull"] * people + ["harsh"] * people
    persons = np.arange(2 * people)
    centres = fit_centres(vectors, np.ones(2 * people), cameras, persons, persons >= 0)
    dull, harsh = np.split(
        centres.with_gains(list(vectors[:, None]), cameras, persons).removed_from(vectors, cameras), 2
    )
    assert harsh.std(0).mean() / dull.std(0).mean() == pytest.approx(ratio, rel=0.3)
