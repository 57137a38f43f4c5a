"""What an operator does to people, and that the linker obeys."""

import csv
import io

import pytest

from passerby.hub.recalibration import recalibrate

NAMES = ["Ångström-Ünal", 'The "night" porter, O\'Gate', "<img src=x onerror=alert(1)>", "=1+1", "100%_", "門番"]


def call(site, path, **body):
    return site.api.post(path, json=body).raise_for_status().json()


def shake(site):
    """All that could undo a decision."""
    recalibrate(site.hub)
    site.restart()
    recalibrate(site.hub)


def test_a_journey_joins_the_tracklets_of_each_stay(site):
    seen = [site.see(1, "a"), site.see(1, "a", 4), site.see(1, "b", 30), site.see(1, "a", 30)]
    stays = site.get(f"/v1/people/{site.person_of(seen[0])}/journey")["stays"]
    assert [(stay["camera"], len(stay["tracklet_ids"])) for stay in stays] == [("a", 2), ("b", 1), ("a", 1)]


def test_pages_cover_everything_once(site):
    for path, count in (("/v1/people", 24), ("/v1/tracklets", 48)):
        ids, page = [], {"next_cursor": 0}
        while page["next_cursor"] is not None:
            page = site.get(path, limit=5, cursor=page["next_cursor"])
            ids += [item["id"] for item in page["items"]]
        assert len(ids) == len(set(ids)) == count


def test_names_stay_text(site):
    for number, name in enumerate(NAMES):
        person = site.enrol(name, site.see(number))
        assert [(found["id"], found["name"]) for found in site.get("/v1/people", name=name)["items"]] == [
            (person, name)
        ]
    for path in ("/v1/people.csv", "/v1/tracklets.csv"):
        rows = csv.DictReader(io.StringIO(site.api.get(path).content.decode("utf-8-sig")))
        assert {row["name"] for row in rows} == {"", "'=1+1", *NAMES} - {"=1+1"}
    assert site.get("/v1/people", name="A\u030angstro\u0308m")["items"]  # as macOS spells it
    assert site.get("/v1/people", name="ångström-ü")["items"]


def test_renaming_keeps_what_is_left_out_and_external_ids_are_unique(site):
    person = site.post("/v1/enroll", name="Courier", external_id="E-1", tracklet_id=site.see(1).id)["person_id"]
    amended = site.api.patch(f"/v1/people/{person}", json={"name": "Driver"}).json()
    assert (amended["name"], amended["external_id"]) == ("Driver", "E-1")
    assert site.get("/v1/people", external_id="E-1")["items"][0]["id"] == person
    other = site.enrol("Cleaner", site.see(2))
    assert site.api.patch(f"/v1/people/{other}", json={"external_id": "E-1"}).status_code == 409


def test_a_merge_holds(site):
    coat, suit = site.see(1), site.see(1, clothes=7)
    kept, gone = site.person_of(coat), site.person_of(suit)
    assert call(site, f"/v1/people/{kept}/merge", person_id=gone)["tracklets"] == 2
    shake(site)
    assert site.person_of(suit) == site.person_of(site.see(1, "b")) == kept
    assert site.api.get(f"/v1/people/{gone}").status_code == 404
    assert (site.events("identity.revised")[-1]["previous_person_id"]) == gone


@pytest.mark.parametrize("both_enrolled", [False, True])
def test_the_enrolled_survive_a_merge(site, both_enrolled):
    person, suit = site.enrol("Courier", site.see(1)), site.see(1, clothes=7)
    other = site.enrol("Driver", suit) if both_enrolled else site.person_of(suit)
    merged = call(
        site, f"/v1/people/{person if both_enrolled else other}/merge", person_id=other if both_enrolled else person
    )
    shake(site)
    assert (merged["id"], merged["examples"], site.person_of(suit)) == (person, 1 + both_enrolled, person)


def test_a_split_holds_against_any_likeness(site):
    one, twin = site.see(1), site.see(2, "b", clothes=1)
    person = site.person_of(one)
    assert site.person_of(twin) == person
    apart = call(site, f"/v1/people/{person}/split", tracklet_ids=[twin.id])["id"]
    site.see(1, "a")
    shake(site)
    assert (site.person_of(one), site.person_of(twin)) == (person, apart)
    assert apart != person


def test_a_rejected_match_stays_rejected_as_the_stranger_walks_on(site):
    person = site.enrol("Courier", site.see(1))
    twin = site.see(2, "b", clothes=1, ended=False)
    assert call(site, f"/v1/tracklets/{twin.id}/reject", person_id=person)["name"] is None
    assert site.events("person.matched")[0]["verdict"] == "rejected"
    onward = site.see(2, "b", 3.2, clothes=1, follows=twin.id)
    shake(site)
    assert person not in (site.person_of(twin), site.person_of(onward))
    assert site.post("/v1/query", tracklet_id=twin.id)["decision"] == "unknown"


def test_a_confirmation_names_a_sighting_and_teaches_its_look(site):
    person, suit = site.enrol("Courier", site.see(1)), site.see(1, clothes=7)
    assert call(site, f"/v1/tracklets/{suit.id}/confirm", person_id=person)["confirmed"]
    shake(site)
    assert site.person_of(suit) == site.person_of(site.see(1, "b", clothes=7)) == person


def test_a_site_may_require_two_confirmations(new_site):
    site = new_site(confirmations=2)
    person, suit = site.enrol("Courier", site.see(1)), site.see(1, clothes=7)
    path = f"/v1/tracklets/{suit.id}/confirm"
    assert [call(site, path, person_id=person)["confirmed"] for _ in range(2)] == [False, False]
    second = {"authorization": "Bearer " + call(site, "/v1/keys", name="Second desk", role="operator")["key"]}
    assert site.api.post(path, json={"person_id": person}, headers=second).json()["confirmed"]


def test_a_route_that_an_admin_sets_is_obeyed_after_a_restart(site):
    for camera in "ab":
        call(site, "/v1/cameras", id=camera, source="rtsp://127.0.0.1:1/x", paused=True)
    site.api.put("/v1/site/routes/b/a", json={"min_travel_s": 60}).raise_for_status()
    site.restart()
    assert site.get("/v1/site")["routes"][0]["source"] == "set"
    assert site.person_of(site.see(1, "a")) != site.person_of(site.see(1, "b", 20))
    assert site.api.delete("/v1/site/routes/a/b").status_code == 204
    assert [route["source"] for route in site.get("/v1/site")["routes"]] == ["learned"]
