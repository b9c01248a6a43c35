"""Use the dashboard as a person would, with a real server and a real browser.

Tests, benchmarks and screenshot scripts share these functions::

    with chromium() as browser, serving(folder) as dashboard, tab(browser, dashboard) as page:
        visit(page, dashboard, "/upload")
        upload(page, "wells.csv")
        press(page, "Rank wells")
        ranked = download(page, "CSV")
        screenshot(page, "wells.png")

`page` is Playwright's. Each action returns once the dashboard has answered it, however long that takes.
After an action of your own, call `settle`.
"""

import io
import os
import re
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

import numpy as np
import pandas as pd
from PIL import Image
from playwright.sync_api import expect, sync_playwright
from scipy import ndimage
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

from leakcore.geo.grid import mercator
from leakcore.store.workspace import Workspace
from leakcore.ui.figures.style import ORANGE, rgba
from leakcore.workflows.jobs import UNEXPECTED

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
PATIENCE_S = int(os.environ.get("LEAKCORE_TEST_PATIENCE_S", "600"))
"""Only ends a wait that has hung. A first job compiles its kernels, for minutes on a busy machine."""

_STANDARD_ERROR = 2
_THIS_MACHINE_ONLY = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1"
# The browser has painted, and has worked off its queue of events.
_CAUGHT_UP = "new Promise(done => requestAnimationFrame(() => requestIdleCallback(done, {timeout: 1000})))"
_COMPLETE = """() => document.querySelector("[data-testid=stApp][data-test-script-state=notRunning]")
    && document.querySelector("[data-testid=stMain] :is(h1, [data-testid=stAlert])")
    && !document.querySelector("[data-testid=stSkeleton], [data-testid=stProgress], [data-stale=true]")
    && [...document.querySelectorAll("[class*=st-key-map-frame-]")].every(frame => frame.querySelector(
        ".lc-map[aria-busy=false]:not([data-moving]), [data-testid=stDeckGlJsonChart]"))"""


class Dashboard(NamedTuple):
    url: str
    workspace: Workspace


class _Traffic:
    """What a tab has asked of the server, and whether any of it is unanswered."""

    def __init__(self, page):
        self.asked = 0
        self._forget()
        page.on("websocket", self._connect)
        page.on("request", self._request)
        page.on("requestfinished", self._response)
        page.on("requestfailed", self._response)

    @property
    def waiting(self):
        return self.queued or self.running or bool(self.loading)

    def _forget(self):
        self.queued, self.running, self.loading = False, False, set()

    def _connect(self, websocket):
        self._forget()
        websocket.on("framesent", self._sent)
        websocket.on("framereceived", self._received)

    def _request(self, request):
        if request.resource_type in ("script", "xhr", "fetch") and request.url.startswith("http"):
            self.loading.add(request)

    def _response(self, request):
        self.loading.discard(request)

    def _sent(self, frame):
        message = BackMsg.FromString(frame)
        if message.HasField("rerun_script") and not message.rerun_script.is_auto_rerun:
            self.asked += 1
            self.queued = True

    def _received(self, frame):
        message = ForwardMsg.FromString(frame)
        if message.HasField("new_session"):
            self.queued, self.running = False, True
        elif message.HasField("script_finished"):
            self.running = message.script_finished == ForwardMsg.FINISHED_EARLY_FOR_RERUN


@contextmanager
def chromium():
    """A laptop's browser that can reach only this machine. Its tabs share a cache of compiled scripts."""
    expect.set_options(timeout=1000 * PATIENCE_S)
    with (
        sync_playwright() as playwright,
        tempfile.TemporaryDirectory() as profile,
        playwright.chromium.launch_persistent_context(
            profile,
            executable_path=CHROMIUM,
            args=[_THIS_MACHINE_ONLY, "--disable-smooth-scrolling", "--webgl-antialiasing-mode=none"],
            viewport={"width": 1366, "height": 768},
            reduced_motion="reduce",
        ) as browser,
    ):
        browser.set_default_timeout(1000 * PATIENCE_S)
        yield browser


@contextmanager
def serving(folder, env=None):
    """Run `leakcore app` on a free port, with `folder` as its workspace."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    command = ["leakcore", "app", "--no-browser", f"--port={port}", f"--workspace={folder}"]
    server = subprocess.Popen(
        [sys.executable, "-m", *command], cwd=Path(folder).parent, stdout=_STANDARD_ERROR, env=env
    )
    try:
        for _ in _attempts("The dashboard did not start."):
            assert server.poll() is None, "The dashboard stopped."
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", port)) == 0:
                    break
        yield Dashboard(f"http://localhost:{port}", None if env else Workspace(folder))
    finally:
        server.kill()
        server.wait()


@contextmanager
def tab(browser, dashboard=None, also=""):
    """A new tab. It fails on a request to any server but `dashboard` and `also`, or on any error."""
    own, faults = urlsplit(dashboard.url).netloc if dashboard else "", []

    def check(request):
        if urlsplit(request.url).netloc not in ("", own, also):
            faults.append(f"Outside request: {request.url}")

    with browser.new_page() as page:
        page.traffic = _Traffic(page)
        page.on("request", check)
        page.on("websocket", check)
        page.on("pageerror", lambda error: faults.append(f"Page error: {error}"))
        yield page
        faults += page.get_by_text(UNEXPECTED).or_(page.get_by_test_id("stException")).all_inner_texts()
    assert not faults, faults


def settle(page):
    """Wait until the server has answered everything, any job has ended, and the page is drawn."""
    for _ in _attempts("The page never settled."):
        asked, waiting = page.traffic.asked, page.traffic.waiting
        page.wait_for_function(_COMPLETE, polling=100)
        page.evaluate(_CAUGHT_UP)
        if page.evaluate(_COMPLETE) and not (waiting or page.traffic.waiting or page.traffic.asked > asked):
            return


def _attempts(failure):
    """The turns of a loop that polls a condition."""
    deadline = time.monotonic() + PATIENCE_S
    while time.monotonic() < deadline:
        yield
        time.sleep(0.05)
    raise AssertionError(failure)


def visit(page, dashboard, path="/"):
    """Load a page afresh, which starts a new session."""
    page.goto(dashboard.url + path)
    settle(page)


def press(page, name):
    """Click the button with this name, whatever icon or count it has."""
    named = page.get_by_text(re.compile(rf"^\s*{re.escape(name)}( \([\d,]+\))?\s*$"))
    page.locator("button:visible").filter(has=named).first.click()
    settle(page)


def go(page, title):
    """Change page by the top bar or one of its menus, which keeps the session."""
    named = {"has": page.get_by_text(title, exact=True), "visible": True}
    link = (
        page.get_by_test_id("stTopNavLink").or_(page.get_by_test_id("stTopNavDropdownLink")).filter(**named)
    )
    for menu in page.get_by_test_id("stTopNavSection").filter(visible=True).all():
        if link.count():
            break
        page.keyboard.press("Escape")
        expect(page.get_by_test_id("stTopNavDropdownLink").filter(visible=True)).to_have_count(0)
        menu.click()
        expect(page.get_by_test_id("stTopNavDropdownLink").filter(visible=True).first).to_be_visible()
    link.first.click()
    settle(page)


def upload(page, path, nth=0):
    """Give a file to the page's `nth` uploader."""
    with page.expect_response(lambda response: response.request.method == "PUT"):
        page.locator('input[type="file"]').nth(nth).set_input_files(path)
    settle(page)


def choose(page, label, option):
    """Pick an option of a selectbox or a multiselect."""
    menus = page.get_by_test_id("stSelectbox").or_(page.get_by_test_id("stMultiSelect"))
    box = menus.get_by_label(label, exact=True)
    box.click()
    box.fill(option)
    page.get_by_role("option").filter(has_text=option).first.click()
    settle(page)


def search(page, words):
    """Type into the search box."""
    box = page.get_by_label("Search", exact=True).and_(page.locator("input"))
    box.fill(words)
    box.press("Enter")
    settle(page)


def enter(page, label, value):
    """Type into a text or number field."""
    field = page.get_by_label(label, exact=True).filter(visible=True).first
    field.fill(value)
    field.press("Enter")
    settle(page)


def open_tab(page, name):
    """Open one of the tabs within a page."""
    page.get_by_role("tab", name=name).click()
    settle(page)


def download(page, name, menu="Download"):
    """Click the download button whose name holds `name`, inside `menu` unless that is None."""
    if menu:
        page.get_by_test_id("stPopoverButton").filter(has_text=menu, visible=True).first.click()
    with page.expect_download() as arriving:
        page.get_by_test_id("stDownloadButton").locator("button:visible").filter(has_text=name).first.click()
    path = Path(tempfile.mkdtemp(dir=arriving.value.path().parent), arriving.value.suggested_filename)
    arriving.value.save_as(path)
    page.keyboard.press("Escape")
    return path


def screenshot(page, path):
    """Save a picture of the settled window."""
    settle(page)
    page.screenshot(path=path, animations="disabled")


def map_of(page):
    """The page's first map. The benchmark also drives 0.1.0, whose map is Streamlit's own."""
    return page.get_by_test_id("stMain").locator(".lc-map, [data-testid=stDeckGlJsonChart]").first


def map_tool(page, name):
    """Click one of the buttons on the map."""
    map_of(page).get_by_role("button", name=name).click()
    settle(page)


def map_bounds(page):
    """The west, south, east and north of what the map shows."""
    return [float(edge) for edge in map_of(page).get_attribute("data-bounds").split(",")]


def pixel_of(page, latitude, longitude):
    """Where on the screen the map shows a place."""
    (west, south, east, north), box = map_bounds(page), map_of(page).locator("canvas").bounding_box()
    down = (mercator(north) - mercator(latitude)) / (mercator(north) - mercator(south))
    return box["x"] + box["width"] * (longitude - west) / (east - west), box["y"] + box["height"] * float(
        down
    )


def find_point(page, colour=ORANGE, thickness=2):
    """Where on the screen the map shows the thickest patch of `colour`."""
    chart = map_of(page)
    chart.scroll_into_view_if_needed()
    for _ in _attempts(f"The map shows nothing in {colour}."):
        box = chart.bounding_box()
        pixels = np.asarray(Image.open(io.BytesIO(page.screenshot(clip=box))).convert("RGB"), int)
        depth = ndimage.distance_transform_edt(np.abs(pixels - rgba(colour)[:3]).max(axis=2) < 42)
        if depth.max() >= thickness:
            break
    y, x = np.unravel_index(depth.argmax(), depth.shape)
    return box["x"] + int(x), box["y"] + int(y)


def click_canvas(page, x, y):
    """Click a map or table, and wait until it has told the server."""
    page.mouse.move(x, y)
    page.evaluate(_CAUGHT_UP)
    asked = page.traffic.asked
    # The page's clock stands still meanwhile, or a busy machine would make a long press of the click.
    page.evaluate("() => { const now = Date.now(); window.clock = Date.now; Date.now = () => now; }")
    page.mouse.click(x, y)
    page.evaluate("() => { Date.now = window.clock; }")
    for _ in _attempts("Nothing answers a click."):
        page.evaluate(_CAUGHT_UP)
        if page.traffic.asked > asked:
            return


def click_point(page, colour=ORANGE, thickness=2):
    """Click a dot that is really drawn in `colour`."""
    click_canvas(page, *find_point(page, colour, thickness))
    settle(page)


def click_place(page, latitude, longitude):
    """Click the well or sample at a place on the map."""
    click_canvas(page, *pixel_of(page, latitude, longitude))
    settle(page)


def histogram(page):
    """The counts in the histogram's bars, and the thresholds marked on it."""
    plot = page.locator(".st-key-histogram .js-plotly-plot")
    expect(plot).to_be_visible()
    return plot.evaluate("plot => [Array.from(plot._fullData[0].y), plot.layout.shapes.map(line => line.x0)]")


def listed(page):
    """The list as it downloads."""
    return pd.read_csv(download(page, "CSV"), dtype={"well_id": str, "licence": str})
