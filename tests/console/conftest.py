"""A real Chromium, which fails any test in which the console errs or leaves its origin."""

import re
import socket
import threading
from itertools import takewhile

import pytest
import uvicorn
from playwright.sync_api import expect, sync_playwright

from passerby.video.photo import to_jpeg
from passerby.video.recording import Recording
from tests.rig.processes import KEY, eventually, program
from tests.rig.site import APP

PATIENCE_MS = 60_000  # it catches a hang, and times nothing
OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--no-first-run",
]
# Chromium logs every refusal, even one that the page expects and shows.
REFUSAL = re.compile(r"Failed to load resource: the server responded with a status of (401|404|409|422)")


class Console:
    """One tab, and what an operator does in it."""

    def __init__(self, page):
        self.page, self.url, self.faults, self.requested = page, None, [], []
        self.dialog = page.get_by_role("dialog").last
        page.on("pageerror", lambda error: self.faults.append(error.stack))
        page.on("console", self._heard)
        page.on("request", lambda request: self.requested.append(request.url))

    def _heard(self, message):
        expected = REFUSAL.match(message.text) and "/v1/" in message.location["url"]
        if message.type == "error" and not expected:
            self.faults.append(f"{message.text} at {message.location['url']}")

    def sign_in(self, key=KEY):
        self.page.goto(f"{self.url}/#key={key}")
        expect(self.page.get_by_role("heading", name="Live", exact=True)).to_be_visible()

    def visit(self, path):
        self.page.goto(f"{self.url}/#{path}")

    def button(self, name, within=None):
        return (within or self.page).get_by_role("button", name=name, exact=True)

    def press(self, name, within=None):
        self.button(name, within).click()

    def submit(self, verb, **fields):
        """Fill in the open dialog, each field by its label, and send it."""
        for label, value in fields.items():
            self.dialog.get_by_label(label.replace("_", " "), exact=True).fill(value)
        self.press(verb, self.dialog)

    def region(self, name):
        return self.page.get_by_role("region", name=name, exact=True)

    def items(self, name):
        return self.page.get_by_role("list", name=name, exact=True).get_by_role("listitem")


@pytest.fixture(scope="module")
def browser():
    """Not for the whole session: while Playwright runs, other tests cannot start an event loop."""
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program("chromium"), args=OFFLINE)


@pytest.fixture
def tab(browser):
    with browser.new_context(viewport={"width": 1280, "height": 800}, timezone_id="Asia/Kolkata") as context:
        context.set_default_timeout(PATIENCE_MS)
        yield (made := Console(context.new_page()))
    assert made.faults == []
    assert [url for url in made.requested if not url.removeprefix("blob:").startswith(f"{made.url}/")] == []


@pytest.fixture
def console(site, tab):
    """Of `site`, whose people are made up, so that a test says exactly who is seen."""
    server = uvicorn.Server(uvicorn.Config(APP, log_config=None, lifespan="off", timeout_graceful_shutdown=5))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        tab.url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        eventually(lambda: server.started)
        yield tab
        tab.page.close()
        server.should_exit = True
        thread.join()


@pytest.fixture(scope="session")
def east(clips):
    """Pictures of the sample clip by their time, from the moments that the tests use."""
    frames = takewhile(lambda frame: frame.time_s < 57.5, Recording(clips["east"]).frames())
    return {round(f.time_s, 1): f.pixels for f in frames if 46 <= f.time_s < 47.5 or f.time_s >= 54.5}


@pytest.fixture
def scene(east, tmp_path):
    """A photo of three people who stand apart."""
    (path := tmp_path / "scene.jpg").write_bytes(to_jpeg(east[47.0]))
    return path
