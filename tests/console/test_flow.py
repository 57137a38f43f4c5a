"""An operator's whole job, against `passerby serve` and real footage."""

import re

import numpy as np
from playwright.sync_api import expect

from passerby.video.photo import to_jpeg
from passerby.video.writer import VideoWriter
from tests.rig.processes import KEY, Server, eventually

ALONE = np.s_[260:484, 96:352]  # from 54.5 s to 57.5 s, one man has this part of the picture to himself
RATE_HZ = 10


def camera_file(path, pictures, times):
    """Played there and back, so that he never jumps."""
    with VideoWriter(path, RATE_HZ) as writer:
        for number, pixels in enumerate(times * (pictures + pictures[::-1])):
            writer.write(np.ascontiguousarray(pixels), number / RATE_HZ)
    return str(path)


def test_enrol_from_the_wall_get_the_alert_search_and_erase(networks, east, tmp_path, tab):
    pictures = [pixels[ALONE] for time_s, pixels in east.items() if time_s >= 54.5]
    lobby = camera_file(tmp_path / "lobby.mp4", pictures[:15], 15)  # long enough to enrol him before it loops
    yard = camera_file(tmp_path / "yard.mp4", [pixels[:, ::-1] for pixels in pictures[15:]], 2)
    (photo := tmp_path / "photo.jpg").write_bytes(to_jpeg(pictures[15]))
    page, menu = tab.page, tab.page.get_by_role("navigation")

    with Server(tmp_path) as server:
        tab.url = server.url
        page.goto(server.url)
        page.get_by_label("API key").fill(KEY)
        tab.press("Sign in")
        tab.press("Add camera")
        tab.submit("Add", Id="lobby", Name="Lobby", Source=lobby)

        eventually(lambda: server.items("/v1/tracklets", min_clean_crops=3))
        # Playwright would wait for the box to stand still, which an operator does not.
        tab.region("Lobby").get_by_role("button", name=re.compile(r"Person \d+")).first.click(force=True)
        tab.submit("Enrol", Name="Night porter", Legal_basis="consent", External_id="staff-7")
        expect(tab.button("Night porter", tab.region("Lobby"))).to_be_visible()
        (person,) = server.items("/v1/people", enrolled=True)
        assert (person["legal_basis"], person["external_id"]) == ("consent", "staff-7")

        menu.get_by_role("link", name="Cameras").click()
        tab.press("Pause")
        expect(tab.button("Resume")).to_be_visible()
        tab.press("Add camera")
        tab.submit("Add", Id="yard", Name="Yard", Source=yard)
        menu.get_by_role("link", name=re.compile(r"Alerts\s*\d")).click()
        alert = tab.items("Alerts").filter(has_text="Yard").first
        expect(alert).to_contain_text("Night porter")
        for name in ("The sighting", "The enrolled example"):
            expect(alert.get_by_alt_text(name)).not_to_have_js_property("naturalWidth", 0)
        tab.press("Confirm", alert)
        expect(page.get_by_text("Confirmed as Night porter")).to_be_visible()
        server.api.patch("/v1/cameras/yard", json={"paused": True}).raise_for_status()

        menu.get_by_role("link", name="Search").click()
        page.get_by_label("Photo or clip").set_input_files(photo)
        result = tab.items("Results").first
        expect(result.get_by_text("Match", exact=True)).to_be_visible()
        expect(result).to_contain_text("it is a still picture")

        result.get_by_role("link", name="Night porter").click()
        expect(tab.region("Timeline").get_by_role("button", name="Yard").first).to_be_visible()
        tab.press("Erase")
        tab.submit("Erase for good")
        expect(page.get_by_role("heading", name="People")).to_be_visible()
        assert server.api.get(f"/v1/people/{person['id']}").status_code == 404
        page.close()
