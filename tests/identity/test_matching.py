import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from passerby.hub.hub import subject_of
from passerby.identity.calibration import Calibration, calibrate
from passerby.identity.fusion import Embedded, Fusion, unit
from passerby.identity.matching import Decision, Judge, Roster
from passerby.identity.rules import Rule
from passerby.records import Encoders
from tests.rig.crowd import SMALL, Crowd

DEFAULT = Rule("calibrated")


def calibrated(crowd, people=200):
    sample = crowd.passers(0, range(100_000, 100_000 + people))
    return calibrate(SMALL, 1, [(tracklet, number % people) for number, tracklet in enumerate(sample)])


def decisions(roster, tracklets):
    return [j.decision for j in roster.judge.judge([subject_of(t) for t in tracklets], roster.views, DEFAULT, 0.01, 2)]


@pytest.mark.parametrize("enrolled", [1, 30, 1000])
def test_the_false_match_rate_holds_as_the_gallery_grows(enrolled):
    crowd = Crowd()
    examples = {
        person + 1: [subject_of(crowd.tracklet(person, length_s=0.2)) for _ in range(3)] for person in range(enrolled)
    }
    roster = Roster(Judge(calibrated(crowd)), examples)
    strangers = decisions(roster, [crowd.tracklet(5000 + n, "b", length_s=0.2) for n in range(1000)])
    known = decisions(roster, [crowd.tracklet(n % enrolled, "b", length_s=0.2) for n in range(100)])
    assert strangers.count(Decision.MATCH) <= 15
    assert known.count(Decision.MATCH) >= 90


@pytest.mark.parametrize("seed", range(8))
def test_calibration_never_makes_two_strangers_alike(seed):
    """With few pairs in many dimensions, one wrong pair of neighbours could be fitted exactly."""
    crowd = Crowd(encoders := Encoders("made-up", 512, 16, 0.4), seed)
    sample, people = crowd.passers(0), np.arange(48) % 24 + 1
    calibration = calibrate(encoders, 1, list(zip(sample, people, strict=True)))
    looks = calibration.embed([t.signature for t in sample], [t.scene for t in sample]).appearance
    assert (looks @ looks.T)[people[:, None] != people].max() < 0.4


def test_a_quiet_site_is_calibrated_on_people_who_come_alone():
    crowd = Crowd()
    alone = [(crowd.tracklet(person, "a", 60.0 * person), person) for person in range(1, 41)]
    assert (calibrate(SMALL, 1, alone[:10]).people, calibrate(SMALL, 1, alone).people) == (0, 40)


def test_two_enrolled_people_who_look_alike_are_ambiguous():
    crowd = Crowd()
    twins = {person: [subject_of(crowd.tracklet(person, clothes=1))] for person in (1, 2)}
    twins[2] = twins[1]
    assert decisions(Roster(Judge(calibrated(crowd)), twins), [crowd.tracklet(1, "b")]) == [Decision.AMBIGUOUS]


def test_before_any_calibration_strangers_stay_unknown():
    crowd = Crowd()
    roster = Roster(Judge(Calibration.prior(SMALL)), {1: [subject_of(crowd.tracklet(1))]})
    assert Decision.MATCH not in decisions(roster, [crowd.tracklet(person) for person in range(2, 200)])
    assert decisions(roster, [crowd.tracklet(1)]) == [Decision.MATCH]


@given(
    st.integers(0, 999), st.sampled_from([0, 0.3, 1]), st.sampled_from([0, 0.6, 1]), st.floats(0, 2), st.floats(-1, 1)
)
def test_one_inner_product_is_the_fusion_formula(seed, quality_a, quality_b, weight, neutral):
    random = np.random.default_rng(seed)
    a, b = (
        Embedded(unit(random.normal(size=(1, 9))), unit(random.normal(size=(1, 4))), np.array([q]))
        for q in (quality_a, quality_b)
    )
    expected = a.appearance @ b.appearance.T + quality_a * quality_b * weight * (a.gait @ b.gait.T - neutral)
    assert Fusion(weight, neutral).scores(a, b) == pytest.approx(expected, abs=1e-5)
