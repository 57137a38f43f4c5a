"""OptiGait as an operator uses it, on simulated walkers."""

from collections import defaultdict
from dataclasses import replace

from passerby.hub.ingest import ingest
from passerby_models.gait.simulator.walks import simulated_walks


def test_it_is_trained_on_request_asked_in_a_query_and_discarded_at_an_erasure(site):
    seen = defaultdict(list)
    for labelled in simulated_walks(range(3), 0):
        site.now_s += 5
        seen[labelled.person].append(
            replace(site.crowd.tracklet(len(seen), "a", site.now_s, gait=True), walk=labelled.walk)
        )
    ingest(site.hub, [tracklet for own in seen.values() for tracklet in own])
    asked = {"tracklet_id": next(iter(seen.values()))[0].id, "optigait": True}
    assert site.api.post("/v1/query", data=asked).status_code == 409
    assert "at least 2 enrolled people" in site.api.post("/v1/optigait").json()["detail"]

    people = [site.enrol(f"Walker {name}", *own) for name, own in seen.items()]
    assert site.post("/v1/optigait")["people"] == 3
    site.restart()
    assert site.post("/v1/query", **asked)["optigait"]["votes"][0]["person_id"] == people[0]
    assert "needs a walk" in site.api.post("/v1/query", data={**asked, "tracklet_id": site.see(1).id}).json()["detail"]

    site.api.delete(f"/v1/people/{people[2]}").raise_for_status()
    assert site.api.post("/v1/query", data=asked).status_code == 409
