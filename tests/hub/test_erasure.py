"""Erasure and expiry, down to the bytes on disk."""

from dataclasses import replace

from passerby import codec
from passerby.hub.erasure import expire
from passerby.hub.ingest import ingest

NAME = "Erasable courier"


def traces(tracklet):
    signature = tracklet.signature
    arrays = [signature.appearance, signature.views[0], signature.gait.vector]
    return [
        *(codec.to_bytes(array)[:32] for array in arrays),
        tracklet.crops[0][-60:],
        tracklet.walk.joints.tobytes()[:48],
    ]


def on_disk(site, pieces):
    files = b"".join(path.read_bytes() for path in site.settings.data.rglob("*") if path.is_file())
    return [piece in files for piece in pieces]


def test_nothing_of_an_erased_person_is_left_in_the_data_folder(site):
    growing = site.see(1, gait=True, ended=False)
    ingest(site.hub, [grown := site.crowd.tracklet(1, "a", growing.start_s, 5, gait=True, id=growing.id)])
    person = site.enrol(NAME, grown)
    matched = site.see(1, "b", gait=True)
    only_linked = site.see(1, "b", 3.2, gait=True, clothes=9, follows=matched.id)
    bystander = site.see(2, gait=True)
    theirs = [NAME.encode(), *traces(grown), *traces(matched), *traces(only_linked)]
    assert all(on_disk(site, theirs))

    assert site.api.delete(f"/v1/people/{person}").status_code == 204
    assert not any(on_disk(site, theirs + traces(growing)))
    assert all(on_disk(site, traces(bystander)))
    assert [event["type"] for event in site.events() if event["person_id"] == person] == ["person.erased"]
    assert site.api.get(f"/v1/people/{person}").status_code == 404
    returned = site.see(1, "b")
    assert site.post("/v1/query", tracklet_id=returned.id, among="sightings")["decision"] == "unknown"


def test_a_replayed_report_brings_nobody_back(site):
    seen = site.see(1, gait=True, ended=False)
    site.api.delete(f"/v1/people/{site.person_of(seen)}").raise_for_status()
    site.restart()
    onward = site.crowd.tracklet(1, "a", seen.end_s + 0.2, gait=True, follows=seen.id)
    ingest(site.hub, [replace(seen, ended=True), onward])
    assert not any(on_disk(site, traces(seen) + traces(onward)))


def test_a_report_that_was_still_on_the_bus_is_erased_too(site):
    person = site.enrol(NAME, site.see(1))
    site.service.bus.publish([waiting := site.crowd.tracklet(1, "b", site.now_s + 9, gait=True)])
    site.api.delete(f"/v1/people/{person}").raise_for_status()
    site.service.intake.take(0)
    assert not any(on_disk(site, traces(waiting)))


def test_someone_else_who_was_linked_by_mistake_keeps_their_enrolment(site):
    first, twin = site.see(1), site.see(2, "b", clothes=1)
    erased, kept = site.enrol(NAME, first), site.enrol("Twin", twin)
    site.api.delete(f"/v1/people/{erased}").raise_for_status()
    later = site.see(2, "b", 3.2, clothes=9, follows=twin.id)
    site.restart()
    assert site.person_of(twin) == kept
    assert site.person_of(later)


def test_sightings_expire_after_three_days_and_examples_stay(site):
    example, sighting = site.see(1, gait=True), site.see(2, gait=True)
    person, started_s = site.enrol(NAME, example), site.hub.clock()
    for hours, left in ((71, 50), (73, 0)):
        site.hub.clock = lambda: started_s + 3600 * hours  # noqa: B023
        while expire(site.hub):
            pass
        assert len(site.get("/v1/tracklets")["items"]) == left
    assert not site.events()
    assert not any(on_disk(site, traces(sighting)))
    assert [found["id"] for found in site.get("/v1/people")["items"]] == [person]
    assert site.api.get(site.get(f"/v1/people/{person}")["thumbnail"]).content == example.crops[0]


def test_the_disk_budget_takes_anonymous_sightings_first_and_examples_never(site):
    person, named = site.enrol(NAME, site.see(1)), site.see(1, "b")
    ingest(site.hub, site.crowd.passers(site.now_s, range(200, 260)))

    def shrink_to(size_bytes):
        site.hub.settings = site.settings.model_copy(update={"disk_budget_gb": size_bytes / 1e9})
        while expire(site.hub):
            pass
        return len(site.get("/v1/tracklets", limit=500)["items"])

    assert 2 < shrink_to(0.6 * site.hub.database.used_bytes()) < 120
    assert site.person_of(named) == person
    assert shrink_to(1) == 0
    assert site.get(f"/v1/people/{person}")["examples"] == 1
