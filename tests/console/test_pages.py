"""Each page, against a service whose people are made up."""

import re
from dataclasses import replace
from datetime import datetime
from zoneinfo import ZoneInfo

import numpy as np
from playwright.sync_api import expect

from passerby.records import CameraState, CameraStatus, View
from passerby.video.photo import to_jpeg
from passerby.video.writer import VideoWriter
from tests.rig.processes import KEY, eventually

MARKUP = '<img src=x onerror=alert(1)><b>Zoë\'s "porter"</b>'


def add_camera(site, id, name=None):
    """It is live, though no worker runs."""
    site.api.post("/v1/cameras", json={"id": id, "name": name, "source": "unread.mp4"}).raise_for_status()
    site.service.bus.heartbeat({id: CameraStatus(CameraState.LIVE)})


def show(site, tracklet, left=100.0):
    jpeg, boxes = to_jpeg(np.zeros((360, 640, 3), np.uint8)), {tracklet.id: [left, 100.0, left + 40, 220.0]}
    site.service.bus.show(tracklet.camera, View(site.now_s + left, 640, 360, jpeg, boxes))


def new_key(site, role):
    return site.api.post("/v1/keys", json={"name": role, "role": role}).raise_for_status().json()


def tab_to(page, target):
    expect(target).to_be_visible()
    for _ in range(40):
        page.keyboard.press("Tab")
        if target.evaluate("element => element.matches(':focus-visible')"):
            return
    raise AssertionError(f"Tab never reaches {target}")


def test_a_key_signs_in_and_is_not_kept(console):
    page = console.page
    page.goto(f"{console.url}/#key=wrong")
    expect(page.get_by_role("alert")).to_contain_text("That key is wrong")
    console.sign_in()
    kept = page.evaluate(
        "[navigation.entries().map(entry => entry.url), document.cookie, {...localStorage}, {...sessionStorage}]"
    )
    assert KEY not in repr([kept, page.url, page.content(), page.context.cookies()])
    page.reload()
    console.press("Sign out")
    expect(page.get_by_label("API key")).to_be_focused()
    assert page.context.cookies() == []


def test_a_viewer_is_offered_nothing_to_change_and_is_out_once_revoked(site, console):
    person, key, page = site.enrol("Night porter", site.see(1, gait=True)), new_key(site, "viewer"), console.page
    site.see(1, "b", after_s=200, gait=True)
    add_camera(site, "a")
    console.sign_in(key["key"])
    expect(page.get_by_role("navigation").get_by_role("link")).to_have_text(
        ["Live", "People", "Alerts1", "Cameras", "API"]
    )
    for path, sign in (("/people", "Anonymous"), (f"/people/{person}", "Examples"), ("/alerts", "Similarity")):
        console.visit(path)
        expect(page.get_by_role("main")).to_contain_text(sign)
        assert page.locator("main .actions > :is(button, a)").count() == 0
    console.visit("/settings")
    expect(page.get_by_role("main")).to_contain_text("needs the admin role")
    site.api.delete(f"/v1/keys/{key['id']}").raise_for_status()
    console.visit("/cameras")
    expect(page.get_by_label("API key")).to_be_visible()


def test_the_wall_shows_one_id_across_cameras_and_enrols_by_keyboard(site, console):
    page, seen = console.page, [site.see(1, camera, gait=True) for camera in "ab"]
    for tracklet in seen:
        add_camera(site, tracklet.camera)
        show(site, tracklet)
    console.sign_in()
    label = f"Person {site.person_of(seen[0])}"
    here, there = (console.button(label, console.region(camera)) for camera in "ab")
    expect(there).to_have_css("border-color", here.evaluate("box => getComputedStyle(box).borderColor"))
    expect(page.get_by_label("Seen lately").get_by_role("button").first).to_contain_text("Same id on 2 cameras")

    tab_to(page, here)
    expect(there).to_have_class(re.compile(r"\blit\b"))
    page.keyboard.press("Enter")
    expect(console.dialog).to_be_visible()
    page.keyboard.press("Escape")
    expect(here).to_be_focused()
    page.keyboard.press("Enter")
    expect(console.dialog.get_by_label("Name", exact=True)).to_be_focused()
    page.keyboard.type("Night porter\n")
    expect(console.button("Night porter", console.region("b"))).to_be_visible()


def test_a_box_that_moves_during_a_click_takes_it_and_a_poor_example_is_refused(site, console):
    page, glimpsed = console.page, site.see(1, crops=1)
    add_camera(site, "a")
    show(site, glimpsed)
    console.sign_in()
    box = console.region("a").get_by_role("button")
    box.hover()
    page.mouse.down()
    show(site, glimpsed, left=320.0)
    expect(box).to_have_attribute("style", re.compile("left: 50%"))
    page.mouse.up()
    console.submit("Enrol", Name="Night porter")
    expect(console.dialog.get_by_role("alert")).to_contain_text("poor example")


def test_the_wall_asks_only_for_what_is_new_and_on_the_screen(site, console):
    for camera in "abcdef":
        add_camera(site, camera)
        show(site, replace(site.see(1), camera=camera))
    page = console.page
    page.set_viewport_size({"width": 390, "height": 600})
    console.sign_in()

    def asked(part):
        page.evaluate("0")  # lets Playwright deliver its events
        return [url for url in console.requested if part in url]

    eventually(lambda: len(asked("/cameras/a/view")) > 3)
    assert asked("/cameras/f/view") == []
    page.get_by_role("heading", name="Seen lately").scroll_into_view_if_needed()
    eventually(lambda: asked("/cameras/f/view") and asked("/crops/") and len(asked("/v1/tracklets?")) > 1)
    assert len(asked("/crops/")) == len(set(asked("/crops/")))


def test_markup_stays_text_and_every_page_fits_a_phone(site, console):
    page, first = console.page, site.see(1, gait=True)
    person = site.post("/v1/enroll", name=MARKUP, external_id=MARKUP, tracklet_id=first.id)["person_id"]
    site.see(1, "b", after_s=200, gait=True)
    add_camera(site, "a", MARKUP)
    show(site, first)
    site.api.post("/v1/keys", json={"name": MARKUP, "role": "viewer"}).raise_for_status()
    page.set_viewport_size({"width": 360, "height": 700})
    console.sign_in()
    expect(console.button(MARKUP, console.region(MARKUP))).to_be_visible()
    for path, title in {
        "/people": "People",
        f"/people/{person}": MARKUP,
        f"/search?tracklet_id={first.id}": "Search",
        "/alerts": "Alerts",
        "/cameras": "Cameras",
        "/settings": "Settings",
        "/": "Live",
    }.items():
        console.visit(path)
        expect(page.get_by_role("heading", level=1)).to_have_text(title)
        expect(page.get_by_role("main")).to_contain_text(MARKUP)
        assert page.locator("b, img[src=x]").count() == 0, path
        assert page.evaluate("document.documentElement.scrollWidth") == 360, path


def test_alerts_arrive_live_and_a_verdict_outlasts_a_reload(site, console):
    page, person = console.page, site.enrol("Night porter", site.see(1, gait=True))
    console.sign_in()
    console.visit("/alerts")
    expect(page.get_by_text("Nothing to review")).to_be_visible()
    tracklet = site.see(1, "b", after_s=200, gait=True)
    expect(page).to_have_title("(1) Alerts · Passerby")
    console.press("Reject")
    expect(page).to_have_title("Alerts · Passerby")
    assert site.person_of(tracklet) != person
    page.reload()
    page.get_by_label("Show reviewed alerts too").check()
    expect(console.items("Alerts")).to_contain_text(["Rejected"])


def test_a_person_is_renamed_merged_and_split(site, console):
    page, person, other = console.page, site.enrol("Night porter", site.see(1, gait=True)), site.see(2, "b")
    console.sign_in()
    console.visit(f"/people/{person}")
    limbs = page.get_by_role("img", name="Their walk").locator("path").first
    expect(limbs).not_to_have_attribute("d", limbs.get_attribute("d"))

    console.press("Rename")
    console.submit("Save", Name="Day porter")
    expect(page.get_by_role("heading", level=1)).to_have_text("Day porter")
    console.press("Merge")
    console.dialog.get_by_role("radio", name=f"Person {site.person_of(other)}", exact=True).check()
    console.submit("Merge")
    expect(console.region("Timeline").get_by_role("button")).to_have_count(2)
    assert site.person_of(other) == person
    page.locator(f"input[value='{other.id}']").check()
    console.press("Split off")
    console.submit("Split off")
    expect(console.region("Timeline").get_by_role("button")).to_have_count(1)
    assert site.person_of(other) != person
    page.get_by_role("button", name="Remove example").click()
    console.submit("Remove")
    expect(console.region("Examples")).to_contain_text("cannot be recognised")


def test_people_are_paged_filtered_and_exported(site, console):
    for number in range(37):  # one more than a page
        site.enrol(f"Porter {number}", site.see(number))
    page, everyone = console.page, site.get("/v1/people")["items"]
    console.sign_in()
    console.visit("/people")
    console.press("Show more")
    expect(console.items("People")).to_have_count(len(everyone))
    page.get_by_label("Name contains").fill("porter 13")
    expect(console.items("People")).to_have_text([re.compile("Porter 13")])
    with page.expect_download() as download:
        page.get_by_role("link", name="Export CSV").click()
    assert "Porter 13" in download.value.path().read_text("utf-8")


def test_a_crowded_photo_asks_whom_to_enrol_and_whom_to_find(site, console, scene, tmp_path):
    page = console.page
    (broken := tmp_path / "broken.jpg").write_text("not a picture")
    console.sign_in()
    for name, files, told in (
        ("Night porter", [broken, scene], "1 file refused"),
        ("Day porter", [scene], "Night porter similarity"),
    ):
        console.visit("/people")
        console.press("Enrol from files")
        page.get_by_label("Photos or clips").set_input_files(files)
        console.submit("Enrol", Name=name)
        console.press("Choice 2")
        expect(console.dialog).to_contain_text(told)
        console.press("Done")
        expect(page.get_by_role("heading", level=1)).to_have_text(name)

    console.visit("/search")
    page.get_by_label("Also list the nearest").check()
    page.evaluate(
        """bytes => {
            const clipboardData = new DataTransfer();
            clipboardData.items.add(new File([new Uint8Array(bytes)], "pasted.jpg", {type: "image/jpeg"}));
            dispatchEvent(new ClipboardEvent("paste", {clipboardData}));
        }""",
        list(scene.read_bytes()),
    )
    console.press("Choice 2")
    expect(console.items("Results")).to_have_count(2)
    page.get_by_label("Search among").select_option("sightings")
    expect(console.items("Not matches").first).to_contain_text("Not a match")
    assert console.items("Results").count() == 0
    assert "%" not in page.get_by_role("main").inner_text()


def test_a_clip_is_searched_by_a_choice_and_imported_as_a_recording(site, console, east, tmp_path):
    page, clip = console.page, tmp_path / "clip.mp4"
    with VideoWriter(clip, 10) as writer:
        for time_s in (time_s for time_s in east if 46 <= time_s < 47.5):
            writer.write(east[time_s], time_s - 46)
    console.sign_in()
    console.visit("/search")
    page.get_by_label("Photo or clip").set_input_files(clip)
    expect(console.dialog.locator("canvas").first).to_be_visible()
    console.press("Choice 1")
    expect(page.get_by_role("heading", name="No match")).to_be_visible()

    start = datetime.fromtimestamp(site.now_s // 60 * 60, ZoneInfo("Asia/Kolkata"))
    console.visit("/cameras")
    console.press("Import a recording")
    page.get_by_label("Video file").set_input_files(clip)
    console.submit("Import", Camera="gate", Start=f"{start:%Y-%m-%dT%H:%M}")
    expect(console.region("Recordings")).to_contain_text("Waiting")
    site.service.imports.work(site.service.stopped)
    expect(console.region("Recordings")).to_contain_text("Done")
    assert datetime.fromisoformat(site.get("/v1/recordings")["items"][0]["start"]) == start


def test_an_admin_sets_cameras_keys_webhooks_and_routes(site, console):
    page = console.page
    for camera in "ab":
        add_camera(site, camera)
    console.sign_in()
    console.visit("/settings")
    console.press("Make a key")
    console.submit("Make", Name="Front desk")
    secret = page.get_by_label("New key").input_value()
    assert site.api.get("/v1/session", headers={"authorization": f"Bearer {secret}"}).json()["name"] == "Front desk"
    console.press("Done")
    expect(console.region("Audit log")).to_contain_text("Add key")
    console.press("Set a route")
    console.dialog.get_by_label("Least travel time").fill("20")
    console.submit("Set")
    expect(console.region("Routes")).to_contain_text("At least 20 s apart")
    console.press("Add a webhook")
    console.dialog.get_by_label("camera.down").check()
    console.submit("Add", Address=f"{console.url}/hook")
    console.press("Done")
    expect(console.region("Webhooks")).to_contain_text("camera.down")

    console.visit("/cameras")
    console.press("Change", console.items("Cameras").first)
    console.submit("Save", Name="Lobby", Region="0,0 1,0 1, 0.5")
    expect(page.get_by_role("heading", name="Lobby")).to_be_visible()
    changed = site.get("/v1/cameras/a")
    assert (changed["source"], changed["region"]) == ("unread.mp4", [[0, 0], [1, 0], [1, 0.5]])
    console.press("Remove", console.items("Cameras").last)
    console.submit("Remove")
    expect(console.items("Cameras")).to_have_count(1)


def test_the_reference_has_every_route(site, console):
    page, paths = console.page, site.get("/openapi.json")["paths"]
    console.sign_in()
    page.goto(f"{console.url}/docs")
    routes = page.locator("details")
    expect(routes).to_have_count(sum(map(len, paths.values())))
    routes.evaluate_all("routes => routes.forEach(route => route.open = true)")
    page.get_by_label("Find a route").fill("/v1/query")
    expect(routes.filter(visible=True)).to_contain_text(["matches[].gait_unused"])
