"""Made-up people through the real linker and calibration."""

from collections import defaultdict
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from passerby.hub.replay import replay
from passerby.identity.calibration import Calibration, calibrate
from passerby.identity.linker import Linker
from passerby.identity.site import Route, Site, learn_routes
from passerby.records import Encoders
from tests.rig.crowd import SMALL, Crowd


def people_of(tracklets, encoders=SMALL):
    reports = [(tracklet.end_s, [tracklet]) for tracklet in sorted(tracklets, key=lambda tracklet: tracklet.end_s)]
    return {outcome.tracklet.id: outcome.person_id for outcome in replay(reports, encoders)}


def linked(linker, *tracklets):
    people = {}
    for tracklet in tracklets:
        linker.observe(tracklet, tracklet.end_s)
        people |= linker.link(tracklet.end_s).moved
    return [people[tracklet.id] for tracklet in tracklets]


@pytest.fixture
def crowd():
    return Crowd()


@pytest.fixture
def linker(crowd):
    sample = crowd.passers(0)
    return Linker(calibrate(SMALL, 1, [(tracklet, number % 24) for number, tracklet in enumerate(sample)]))


@pytest.mark.parametrize("seed", range(5))
def test_one_person_alone_in_two_cameras_is_not_centred_away(seed):
    crowd = Crowd(seed=seed)
    tracklets = [crowd.tracklet(1, "ab"[visit % 2], 20.0 * visit) for visit in range(24)]
    assert len(set(people_of(tracklets).values())) == 1


@pytest.mark.parametrize("seed", range(5))
def test_people_who_come_one_at_a_time_are_kept_apart(seed):
    crowd = Crowd(seed=seed)
    tracklets = [crowd.tracklet(person, "a", 20.0 * person) for person in range(8)]
    assert len(set(people_of(tracklets).values())) == 8


def test_twins_seen_together_are_two_people(crowd, linker):
    first, second = linked(linker, crowd.tracklet(1, "a", 100), crowd.tracklet(2, "a", 100, clothes=1))
    assert first != second


def test_two_cameras_may_see_one_person_at_once(crowd, linker):
    assert len(set(linked(linker, crowd.tracklet(1, "a", 100), crowd.tracklet(1, "b", 100)))) == 1


@pytest.mark.parametrize(("after_s", "people"), [(0, 2), (30, 2), (70, 1)])
def test_an_impossible_journey_is_never_linked(crowd, linker, after_s, people):
    linker.site = Site({("a", "b"): Route(60.0)})
    assert len(set(linked(linker, crowd.tracklet(1, "a", 100), crowd.tracklet(1, "b", 100 + after_s)))) == people


def test_clothes_link_nobody_a_day_later(crowd, linker):
    assert len(set(linked(linker, crowd.tracklet(1, "a", 100), crowd.tracklet(2, "a", 86_500, clothes=1)))) == 2


def test_an_identity_is_revised_as_evidence_grows(crowd, linker):
    known, glimpse = crowd.tracklet(1, "a", 100), crowd.tracklet(9, "b", 110, 0.4, crops=1, ended=False)
    before = linked(linker, known, glimpse)
    assert before[0] != before[1]
    assert linked(linker, crowd.tracklet(1, "b", 110, id=glimpse.id)) == before[:1]


def test_a_tracklet_cut_for_its_length_stays_with_its_person(crowd, linker):
    first = crowd.tracklet(1, "a", 100)
    turned_round = crowd.tracklet(1, "a", first.end_s + 0.2, clothes=5, follows=first.id)
    assert len(set(linked(linker, first, turned_round))) == 1


def test_routes_are_learned_from_enough_journeys():
    def journeys(count, to, gap_s):
        return [(id, *stay) for id in range(count) for stay in (("a", 0, 5), (to, 5 + gap_s + id, 99 + id))]

    assert learn_routes(journeys(10, "b", 40)) == {}
    assert 15 < learn_routes(journeys(30, "b", 40))["a", "b"].min_travel_s < 40
    assert learn_routes(journeys(30, "b", -4))["a", "b"].min_travel_s is None


@settings(max_examples=25)
@given(
    st.lists(st.tuples(st.integers(0, 3), st.sampled_from("ab"), st.integers(0, 40), st.integers(0, 8)), max_size=25)
)
def test_nobody_is_ever_in_two_places_of_one_camera(visits):
    crowd = Crowd()
    tracklets = [
        crowd.tracklet(person, camera, start, lane=lane, crops=crops)
        for lane, (person, camera, start, crops) in enumerate(visits)
    ]
    people = people_of(tracklets)
    assert people.keys() == {tracklet.id for tracklet in tracklets}
    for a in tracklets:
        beside = [b for b in tracklets if b is not a and b.camera == a.camera and abs(a.start_s - b.start_s) < 2]
        assert people[a.id] not in [people[b.id] for b in beside]


def test_ten_thousand_people_are_seldom_mixed():
    """Each passes two cameras, eight abreast, and one in twenty dresses much like an earlier one."""
    encoders, random = Encoders("made-up", 64, 16, 0.4), np.random.default_rng(0)
    crowd, truth, linker = Crowd(encoders), {}, Linker(Calibration.prior(encoders))
    people, heirs, sample = {}, {}, []
    for wave in range(0, 10_000, 40):
        now_s = wave + 40.0
        for person in range(wave, wave + 40):
            like = random.integers(person + 1) if person % 20 == 19 else None
            for camera, delay_s in (("a", 0), ("b", 15)):
                tracklet = crowd.tracklet(person, camera, person // 8 * 8.0 + delay_s, 1.0, lane=person % 8)
                if like is not None:
                    other = crowd.tracklet(like, camera, 0, 0.2).signature.appearance
                    tracklet = replace(
                        tracklet,
                        signature=replace(
                            tracklet.signature, appearance=0.6 * tracklet.signature.appearance + 0.4 * other
                        ),
                    )
                truth[tracklet.id] = person
                sample += [(tracklet, person)] * (wave < 400)
                linker.observe(tracklet, now_s)
        changes = [linker.link(now_s)]
        if wave in (0, 80, 400):
            changes.append(linker.revise(calibrate(encoders, wave, sample)))
        linker.settle(now_s)
        for links in changes:
            people |= links.moved
            heirs |= links.merged
    members = defaultdict(set)
    for id, person_id in people.items():
        while person_id in heirs:
            person_id = heirs[person_id]
        members[person_id].add(truth[id])
    mixed = sum(len(own) > 1 for own in members.values()) / len(members)
    print(f"{len(members)} identities, {mixed:.2%} mixed")
    assert mixed < 0.01
    assert len(members) < 12_000  # it is no feat to mix nobody by linking nobody
