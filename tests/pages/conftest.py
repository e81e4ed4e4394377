"""A real server and a real Chromium, on loopback."""

import os
import shutil
from contextlib import ExitStack

import pytest

from react_core.store.database import configured_url
from tests.pages.forking import serving_forked
from tests.ready_made import copy_if_new
from tests.support import ROOT, free_port, listening, need, serving, wait_for

PATIENCE_MS = 60_000
# The first draws no window around the page, and so takes less time.
_PROGRAMS = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")
_FLAGS = [
    "--no-sandbox",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
    # Without a graphics card, Chromium would emulate one.
    "--disable-gpu",
    "--disable-gpu-rasterization",
    "--disable-software-rasterizer",
    "--disable-smooth-scrolling",
    "--force-prefers-reduced-motion",
    # A page lives for seconds, too short for optimising its scripts or collecting its garbage to pay.
    "--js-flags=--no-turbofan --no-maglev --min-semi-space-size=64 --initial-old-space-size=256",
    # Each new window would draw its own address bar in further processes. This replaces Playwright's list.
    "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup,InitialWebUI,WebUIReloadButton,"
    "PreloadTopChromeWebUI,SpareRendererForSitePerProcess,AimEnabled,AvoidUnnecessaryBeforeUnloadCheckSync,"
    "DestroyProfileOnBrowserClose,HttpsUpgrades,LensOverlay,MediaRouter,NetworkTimeServiceQuerying,"
    "OptimizationHints,PaintHolding,PreconnectToSearch,Translate",
]


@pytest.fixture(scope="session")
def chromium():
    from playwright.sync_api import expect, sync_playwright

    program = next(filter(None, map(shutil.which, _PROGRAMS)), None)
    need(program, "Chromium is not installed")
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=_FLAGS)


class App:
    """The app on this test's home folder. It starts on the first `open`, with the environment as it is then."""

    def __init__(self, chromium, log):
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.log = log
        self.process = None
        self.faults = []
        self._chromium = chromium
        self._stack = ExitStack()

    def start(self, command=None):
        copy_if_new(configured_url())
        environment = os.environ | {"STREAMLIT_SERVER_HEADLESS": "true"}
        if command:
            server = serving(command, self.port, self.log, env=environment)
        else:
            arguments = ["run", str(ROOT / "app.py"), "--server.port", str(self.port)]
            server = serving_forked("streamlit", arguments, self.port, self.log, environment)
        self.process = self._stack.enter_context(server)

    def kill(self):
        self.process.kill()
        wait_for(lambda: not listening(self.port))

    def open(self, path="/", width=1440, height=900, **options):
        """A new browser of its own. A script error, or a request to any other address, fails the test."""
        if self.process is None:
            self.start()
        context = self._chromium.new_context(viewport={"width": width, "height": height}, **options)
        self._stack.callback(context.close)
        context.set_default_timeout(PATIENCE_MS)
        # Watched rather than routed, since a route switches the browser's cache off.
        context.on("request", self._note_stranger)
        context.on("weberror", lambda error: self.faults.append(str(error.error)))
        page = context.new_page()
        page.goto(self.url + path)
        return page

    def _note_stranger(self, request):
        if not request.url.removeprefix("blob:").startswith((f"{self.url}/", "data:")):
            self.faults.append(f"a request to {request.url}")

    def close(self):
        self._stack.close()


@pytest.fixture
def app(chromium, tmp_path):
    app = App(chromium, tmp_path / "server.log")
    yield app
    app.close()
    assert not app.faults
    assert "Traceback" not in app.log.read_text()
