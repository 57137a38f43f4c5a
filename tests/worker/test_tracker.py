"""Made-up boxes through the real tracker."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from passerby.identity.fusion import unit
from passerby.tracking.boxes import clean
from passerby.tracking.tracker import Tracker

FRAME_HW = (400, 2000)


def follow(scene, seconds, looks=None):
    """`scene(time)` gives each visible person's left and bottom. Return who each confirmed track was, in turn."""
    tracker, random, seen = Tracker(), np.random.default_rng(0), {}
    vectors = unit(random.standard_normal((10, 256)))
    for time_s in np.arange(0, seconds, 0.2):
        places = scene(time_s)
        boxes = np.array([[x, y - 100, x + 40, y] for x, y in places.values()]).reshape(-1, 4) + random.normal(
            0, 0.5, (len(places), 4)
        )
        who = {box.tobytes(): person for box, person in zip(boxes, places, strict=True)}

        def embed(some, who=who):
            own = vectors[[looks if looks is not None else who[box.tobytes()] for box in some]]
            return unit(own + 0.02 * random.standard_normal(own.shape))

        for sighting in tracker.update(time_s, boxes, np.full(len(boxes), 1.2), FRAME_HW, embed):
            seen.setdefault(sighting.track, []).append(who[sighting.track.boxes[-1].tobytes()])
    return [people for track, people in seen.items() if track.confirmed]


def test_people_who_stay_apart_each_get_one_track():
    assert [set(track) for track in follow(lambda t: {1: (100 + 70 * t, 200), 2: (1500 - 70 * t, 200)}, 5)] == [
        {1},
        {2},
    ]


@given(st.floats(20, 90), st.floats(-15, 15))
def test_no_track_changes_hands_when_twins_cross(speed, depth):
    def scene(time_s):
        apart = speed * (3 - time_s)
        first, second = (1, 2) if abs(apart) > 8 else (3, 4)  # while their boxes coincide, either is as good
        return {first: (500 - apart, 200), second: (500 + apart, 200 + depth)}

    assert all(not {1, 2} <= set(track) for track in follow(scene, 6, looks=0))


def test_a_track_is_cut_when_someone_else_takes_the_same_place():
    tracks = follow(lambda t: {1 if t < 6 else 2: (100 + 50 * t, 200), 3: (1500 - 50 * t, 200)}, 9)
    assert sorted(np.bincount(track).argmax() for track in tracks) == [1, 2, 3]
    assert all(np.bincount(track).max() >= len(track) - 2 for track in tracks)


def test_a_long_stay_is_cut_into_pieces_and_a_signpost_is_nobody():
    tracks = follow(lambda t: {1: (100 + 20 * t, 200), 2: (1900, 200)}, 70)
    assert [set(track) for track in tracks] == [{1}] * 3


def test_only_whole_large_uncovered_people_make_clean_crops():
    boxes = [[100, 100, 140, 200], [110, 90, 150, 185], [0, 100, 20, 200], [300, 100, 310, 130]]
    assert clean(np.array(boxes, float), FRAME_HW).tolist() == [True, False, False, False]
