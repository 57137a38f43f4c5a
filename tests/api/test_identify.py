"""Enrolment and queries, on made-up tracklets."""

import time
from datetime import UTC, datetime, timedelta, timezone

import pytest

from passerby.hub.ingest import ingest
from passerby.identity.rules import RULE_NAMES

DAY_S = 86_400


def test_someone_enrolled_on_one_camera_is_named_on_the_other(site):
    porter = site.enrol("Night porter", site.see(1, "a"))
    again, stranger = site.see(1, "b"), site.see(2, "b")
    assert site.get(f"/v1/tracklets/{again.id}")["name"] == "Night porter"
    answer = site.post("/v1/query", tracklet_id=again.id)
    assert (answer["decision"], [match["person_id"] for match in answer["matches"]]) == ("match", [porter])
    assert answer["matches"][0]["gait_unused"] == "query: too_short"
    assert site.api.get(answer["matches"][0]["thumbnail"]).headers["content-type"] == "image/jpeg"
    answer = site.post("/v1/query", tracklet_id=stranger.id)
    assert (answer["decision"], answer["matches"]) == ("unknown", [])


def test_enrolment_names_past_sightings_without_an_alert(site):
    earlier = site.see(1, "b")
    assert site.enrol("Courier", site.see(1, "a")) == site.person_of(earlier)
    assert not site.events("person.matched")


def test_an_anonymous_person_keeps_their_id_when_named(site):
    first, second = site.see(1, "a"), site.see(1, "b")
    anonymous = site.person_of(first)
    assert site.post("/v1/enroll", name="Courier", person_id=anonymous, legal_basis="consent")["person_id"] == anonymous
    person = site.get(f"/v1/people/{anonymous}")
    assert (person["examples"], person["cameras"], person["legal_basis"]) == (2, ["a", "b"], "consent")
    assert site.person_of(second) == site.person_of(site.see(1, "a")) == anonymous


def test_a_second_enrolment_of_one_person_says_whom_they_resemble(site):
    first = site.enrol("Courier", site.see(1))
    answer = site.post("/v1/enroll", name="Visitor", tracklet_id=site.see(1).id)
    assert [other["person_id"] for other in answer["resembles"]] == [first]


@pytest.mark.parametrize(
    ("form", "status", "cause"),
    [
        ({"tracklet_id": "GOOD"}, 422, "give a `name`"),
        ({"name": "Courier"}, 422, "give a `file`"),
        ({"name": "Courier", "tracklet_id": ["GOOD", "POOR"]}, 422, "poor example"),
        ({"name": "Courier", "tracklet_id": "0123"}, 404, "no tracklet"),
        ({"person_id": 999, "tracklet_id": "GOOD"}, 404, "no person"),
        ({"name": "Courier", "tracklet_id": "GOOD", "nmae": "x"}, 422, "nmae"),
    ],
)
def test_a_refused_enrolment_names_the_cause_and_leaves_nothing(site, form, status, cause):
    ids = {"GOOD": site.see(1).id, "POOR": site.see(2, crops=0).id}
    given = form.get("tracklet_id", [])
    reply = site.api.post(
        "/v1/enroll",
        data={**form, "tracklet_id": [ids.get(id, id) for id in ([given] if isinstance(given, str) else given)]},
    )
    assert (reply.status_code, reply.headers["content-type"]) == (status, "application/problem+json")
    assert cause in reply.json()["detail"]
    assert not site.get("/v1/people", enrolled=True)["items"]


def test_an_idempotency_key_enrols_once_even_across_a_restart(site):
    request = {"data": {"name": "Courier", "tracklet_id": site.see(1).id}, "headers": {"idempotency-key": "one"}}
    first = site.api.post("/v1/enroll", **request).json()
    site.restart()
    assert site.api.post("/v1/enroll", **request).json() == first
    assert len(site.get("/v1/people", enrolled=True)["items"]) == 1
    request["data"]["name"] = "Someone else"
    assert site.api.post("/v1/enroll", **request).status_code == 409


def test_examples_are_listed_and_removed_singly(site):
    coat, suit = site.see(1), site.see(1, clothes=7)
    person = site.enrol("Courier", coat, suit)
    in_suit = site.see(1, "b", clothes=7)
    assert site.person_of(in_suit) == person
    examples = {e["tracklet_id"]: e["id"] for e in site.get(f"/v1/people/{person}/examples")["items"]}
    assert site.api.delete(f"/v1/people/{person}/examples/{examples[suit.id]}").status_code == 204
    assert site.person_of(in_suit) != person
    assert site.person_of(site.see(1, "b")) == person


def test_a_stranger_in_the_same_clothes_a_day_later_is_no_match(site):
    site.now_s -= DAY_S
    person = site.enrol("Courier", site.see(1, gait=True), site.see(1, gait=True))
    site.now_s += DAY_S
    for stranger in (site.see(2, clothes=1), site.see(3, clothes=1, gait=True)):
        answer = site.post("/v1/query", tracklet_id=stranger.id)
        assert (answer["decision"], answer["matches"][0]["reason"]) == ("ambiguous", "appearance_too_old")
        assert site.person_of(stranger) != person
    assert (len(site.events("person.possible")), site.events("person.matched")) == (1, [])
    walks = [site.see(1, gait=True) for _ in range(5)]
    assert "match" in [site.post("/v1/query", tracklet_id=walk.id)["decision"] for walk in walks]


def test_automatic_links_never_change_what_defines_a_person(site):
    person, probe = site.enrol("Courier", site.see(1)), site.see(1, "b")
    before = site.post("/v1/query", tracklet_id=probe.id)["matches"], site.get(f"/v1/people/{person}/examples")
    chain = site.see(1, "a")
    for _ in range(5):  # each is linked to the last, and none looks like the example
        chain = site.see(1, "a", 3.2, clothes=9, follows=chain.id)
        assert site.person_of(chain) != person
    assert (
        site.post("/v1/query", tracklet_id=probe.id)["matches"],
        site.get(f"/v1/people/{person}/examples"),
    ) == before


def test_past_sightings_are_filtered_by_camera_and_by_time_at_any_offset(site):
    asked, early, on_b, late = site.see(1, "a"), site.see(1, "a", 60), site.see(1, "b", 60), site.see(1, "a", 60)

    def found(**filters):
        answer = site.post("/v1/query", tracklet_id=asked.id, among="sightings", **filters)
        return {match["tracklet_id"] for match in answer["matches"]}

    assert found() == {early.id, on_b.id, late.id}
    assert found(camera="b") == {on_b.id}
    assert found(camera="elsewhere") == set()
    for zone in (UTC, timezone(timedelta(hours=5, minutes=45)), timezone(timedelta(hours=-8))):
        since = datetime.fromtimestamp(on_b.start_s - 1, zone).isoformat()
        assert found(since=since) == {on_b.id, late.id}
        assert found(until=since) == {early.id}
        assert len(site.api.get(f"/v1/tracklets?since={since}").json()["items"]) == 2  # with its + unescaped
    assert (
        "timezone"
        in site.api.post("/v1/query", data={"tracklet_id": asked.id, "since": "2026-01-01T10:00"}).json()["detail"]
    )


def test_a_person_is_a_query_too(site):
    seen = [site.see(1, "a"), site.see(1, "b")]
    person = site.enrol("Courier", seen[0])
    answer = site.post("/v1/query", person_id=person, among="sightings")
    assert {match["tracklet_id"] for match in answer["matches"]} == {tracklet.id for tracklet in seen}
    assert site.post("/v1/query", tracklet_id=seen[1].id, camera="elsewhere")["decision"] == "unknown"


@pytest.mark.parametrize("among", ["enrolled", "sightings"])
def test_every_fusion_rule_is_served(site, among):
    person, asked, standing = (
        site.enrol("Courier", site.see(1, gait=True)),
        site.see(1, "b", gait=True),
        site.see(1, "b"),
    )
    for rule in RULE_NAMES:
        best = site.post("/v1/query", tracklet_id=asked.id, among=among, fusion=rule, include_unknown=True)["matches"][
            0
        ]
        assert best["person_id"] == person, rule
        without_gait = site.post("/v1/query", tracklet_id=standing.id, among=among, fusion=rule, include_unknown=True)
        assert bool(without_gait["matches"]) == rule.endswith(("conditional", "calibrated", "appearance")), rule


def test_with_gait_off_none_is_stored(new_site):
    site = new_site(gait=False)
    tracklet = site.see(1, gait=True)
    assert site.get(f"/v1/tracklets/{tracklet.id}")["gait"] == "switched_off"
    assert site.api.get(f"/v1/tracklets/{tracklet.id}/walk").status_code == 404


def test_with_anonymous_tracking_off_only_the_enrolled_are_stored(site):
    person = site.enrol("Courier", site.see(1))
    site.settings = site.settings.model_copy(update={"anonymous": False})
    site.restart()
    known, stranger = site.see(1, "b"), site.see(2, "b")
    assert site.person_of(known) == person
    assert site.api.get(f"/v1/tracklets/{stranger.id}").status_code == 404


def test_of_two_seen_side_by_side_only_one_is_named(site):
    person = site.enrol("Courier", site.see(1))
    pair = [site.crowd.tracklet(lane, "b", time.time(), clothes=1) for lane in (1, 2)]
    ingest(site.hub, pair)
    assert [site.person_of(tracklet) for tracklet in pair].count(person) == 1
