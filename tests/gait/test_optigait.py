"""OptiGait's features, camera factor, votes and `unknown`."""

import numpy as np
import pytest

from passerby.errors import PasserbyError
from passerby.identity.optigait import Example, OptiGait, Verdict
from passerby.identity.optigait_features import ANKLE, EAR, ELBOW, HEEL, HIP, KNEE, SHOULDER, TOE, WRIST, pose_features
from passerby.records import Walk

HEIGHTS_PX = (140, 160, 180)
ZOOMS = {"near": 1.0, "far": 0.6}


@pytest.fixture(scope="module")
def seen(walk_of):
    return lambda person, take, camera: walk_of(person, take, size_px=HEIGHTS_PX[person] * ZOOMS[camera])


@pytest.fixture(scope="module")
def classifier(seen):
    takes = enumerate([*ZOOMS] * 2)
    return OptiGait.train(Example(f"p{n}", camera, seen(n, take, camera)) for take, camera in takes for n in range(3))


def test_the_seven_features_of_a_known_pose_with_feet_and_without():
    left = {EAR: (0, 0), SHOULDER: (0, 20), ELBOW: (0, 50), WRIST: (15, 70), HIP: (0, 70), KNEE: (0, 115)}
    left |= {ANKLE: (0, 155), HEEL: (0, 160), TOE: (12, 160)}
    ahead = {SHOULDER: 9, HIP: 6, ANKLE: 48, HEEL: 50, TOE: 50}
    pose = np.zeros((1, 21, 3))
    for joint, (x, y) in left.items():
        pose[0, joint], pose[0, joint + 1] = (x, y, 1), (x + ahead.get(joint, 0), y, 0.5)
    np.testing.assert_allclose(pose_features(Walk(np.zeros(1), pose)), [[160, 55, 85, 50, 62, 1.5, 1.5]])
    np.testing.assert_allclose(pose_features(Walk(np.zeros(1), pose[:, :17])), [[155, 55, 85, 48, 48, 1.5, 1.5]])


def test_the_camera_factor_is_the_ratio_of_heights(classifier):
    assert classifier.factors == pytest.approx(ZOOMS, rel=0.02)


@pytest.mark.parametrize("camera", ZOOMS)
def test_new_walks_are_named_by_their_votes(classifier, seen, camera):
    for person in range(3):
        verdict = classifier.identify(seen(person, 9, camera), camera)
        assert verdict.person_id == verdict.votes[0][0] == f"p{person}"
        assert sum(share for _, share in verdict.votes) == pytest.approx(1)


def test_a_stranger_an_untrained_camera_and_a_glimpse_are_unknown(classifier, walk_of, seen):
    for walk, camera in ((walk_of(7, size_px=215), "near"), (seen(0, 9, "near"), "new"), (seen(0, 9, "near"), None)):
        verdict = classifier.identify(walk, camera)
        assert verdict.person_id is None and verdict.votes
    assert classifier.identify(walk_of(0, duration_s=0.1), "near") == Verdict(None, ())


def test_a_stored_classifier_answers_the_same_and_a_damaged_one_says_so(classifier, seen):
    walk, stored = seen(1, 9, "far"), classifier.to_bytes()
    assert OptiGait.from_bytes(stored).identify(walk, "far") == classifier.identify(walk, "far")
    with pytest.raises(PasserbyError, match="damaged"):
        OptiGait.from_bytes(stored[:-20])


def test_one_person_is_too_few(walk_of):
    with pytest.raises(PasserbyError, match="at least 2"):
        OptiGait.train([Example("p", "near", walk_of(0))])
