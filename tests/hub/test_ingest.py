import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace

from passerby.hub.curation import confirm
from passerby.hub.ingest import ingest
from passerby.hub.recalibration import ensure_index, recalibrate


def test_reports_that_come_twice_or_late_change_nothing(site):
    early = site.see(1, length_s=1, ended=False)
    ingest(site.hub, [whole := site.crowd.tracklet(1, "a", early.start_s, 4, id=early.id), early])
    before = site.get(f"/v1/tracklets/{whole.id}"), site.events()
    ingest(site.hub, [early, whole])
    assert (site.get(f"/v1/tracklets/{whole.id}"), site.events()) == before
    assert before[0]["ended"]


def test_identities_and_ids_carry_over_a_restart(site):
    person, highest = site.person_of(site.see(1)), site.get("/v1/people")["items"][0]["id"]
    site.restart()
    assert site.person_of(site.see(1, "b")) == person
    assert site.person_of(site.see(2, "b")) > highest


def test_one_alert_a_visit_however_many_cameras_and_restarts(site):
    person = site.enrol("Courier", site.see(1, "a"))
    site.see(1, "b", 200)
    site.restart()
    for camera in "abab":
        site.see(1, camera, 30)
    assert [(event["camera"], event["person_id"], event["name"]) for event in site.events("person.matched")] == [
        ("b", person, "Courier")
    ]
    site.see(1, "a", 200)
    assert len(site.events("person.matched")) == 2


def test_the_camera_on_which_someone_was_just_enrolled_raises_no_alert(site):
    site.now_s = site.hub.clock() - 20
    site.enrol("Courier", site.see(1, "a"))
    site.see(1, "a")
    site.see(1, "b")
    assert [event["camera"] for event in site.events("person.matched")] == ["b"]


def test_a_correction_is_published(site):
    person, mistaken = site.person_of(site.see(1)), site.see(9, "b", length_s=1, crops=3, ended=False)
    announced = site.person_of(mistaken)
    ingest(site.hub, [site.crowd.tracklet(1, "b", mistaken.start_s, id=mistaken.id)])
    revised = site.events("identity.revised")[-1]
    assert (revised["previous_person_id"], revised["person_id"]) == (announced, person)


def test_a_moved_or_infrared_camera_is_calibrated_apart(site):
    site.api.post("/v1/cameras", json={"id": "a", "source": "rtsp://127.0.0.1:1/x", "paused": True}).raise_for_status()
    site.api.post("/v1/cameras/a/recalibrate").raise_for_status()
    moved = site.crowd.passers(site.hub.clock() + 1, cameras="a")
    ingest(site.hub, [*moved, *(replace(t, changes=":infrared") for t in site.crowd.passers(site.now_s, cameras="b"))])
    assert site.hub.sample.due(site.hub.clock())
    recalibrate(site.hub)
    assert sorted(scene[:3] for scene in site.hub.calibrated.calibration.appearance.cameras) == ["a", "a@1", "b", "b:i"]


@contextmanager
def held_before_its_swap(job, hub):
    """Gives a pool for requests that must wait for it."""
    build, built, go_on = hub.new_index, threading.Event(), threading.Event()

    def slowly(calibration):
        index = build(calibration)
        built.set()
        go_on.wait(60)
        return index

    hub.new_index = slowly
    with ThreadPoolExecutor() as pool:
        aside = pool.submit(job, hub)
        assert built.wait(60)
        try:
            yield pool
        finally:
            go_on.set()
        aside.result()


def test_alerts_come_before_the_first_index_and_searches_wait_for_all_of_it(site):
    courier, earlier, doomed, visitor = site.enrol("Courier", site.see(1)), site.see(2), site.see(2), site.see(4)
    site.restart()
    with held_before_its_swap(ensure_index, site.hub) as pool:
        asked = site.see(2, "b")
        searched = pool.submit(site.post, "/v1/query", tracklet_id=asked.id, among="sightings")
        enrolled = pool.submit(site.enrol, "Visitor", site.see(4, "b"))
        meanwhile, back = site.see(2, "b"), site.see(1, "b", 200)
        site.api.delete(f"/v1/tracklets/{doomed.id}").raise_for_status()
        assert [event["person_id"] for event in site.events("person.matched")] == [courier]
        assert site.post("/v1/query", tracklet_id=back.id)["matches"][0]["person_id"] == courier
        assert not searched.done() and not enrolled.done()
    assert {match["tracklet_id"] for match in searched.result()["matches"]} == {earlier.id, meanwhile.id}
    assert site.person_of(visitor) == enrolled.result()


def test_a_match_can_become_an_example_straight_after_a_start(site):
    courier, again = site.enrol("Courier", site.see(1)), site.see(1, "b")
    site.restart()
    confirm(site.hub, again.id, courier, "key", as_example=True)
    assert len(site.get(f"/v1/people/{courier}/examples")["items"]) == 2


def test_ingest_enrolment_and_erasure_go_on_while_an_index_is_built(site):
    doomed = site.see(3)
    with held_before_its_swap(recalibrate, site.hub):
        meanwhile, number = site.see(1), site.get("/v1/site")["calibration"]
        person = site.enrol("Courier", meanwhile)
        site.api.delete(f"/v1/tracklets/{doomed.id}").raise_for_status()
    assert site.get("/v1/site")["calibration"] == number + 1
    later = site.see(1, "b")
    assert site.person_of(later) == person
    assert site.post("/v1/query", tracklet_id=later.id, among="sightings")["matches"][0]["tracklet_id"] == meanwhile.id
    assert site.post("/v1/query", tracklet_id=site.see(3).id, among="sightings")["matches"] == []
