"""Using the dashboard as a person would: a real server, and a real browser."""

import io
import re
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image
from playwright.sync_api import TimeoutError as PlaywrightTimeout
from scipy import ndimage

from leakcore.store.workspace import Workspace
from leakcore.ui.figures.style import ORANGE, SHADES, rgba

PATIENCE_MS = 180_000
_STANDARD_ERROR = 2
CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")

# True once no script has run, and nothing has been loading, for `quiet` milliseconds.
_SETTLED = """quiet => {
    const app = document.querySelector('[data-testid="stApp"]');
    const busy = !app || app.dataset.testScriptState !== "notRunning"
        || !document.querySelector('[data-testid="stMain"] :is(h1, [data-testid="stAlert"])')
        || document.querySelector('[data-testid=stSkeleton], [data-testid=stProgress], [data-stale=true]');
    if (busy || !window.calmSince) window.calmSince = performance.now();
    return !busy && performance.now() - window.calmSince >= quiet;
}"""
_NOTE_ANSWERS = """() => {
    window.answered = false;
    const app = document.querySelector("[data-testid=stApp]");
    const runs = new MutationObserver(() => window.answered = true);
    runs.observe(app, {attributeFilter: ["data-test-script-state"]});
}"""


class Dashboard(NamedTuple):
    url: str
    workspace: Workspace


@contextmanager
def serving(folder):
    """Run `leakcore app` on a free port."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    command = [
        sys.executable,
        "-m",
        "leakcore",
        "app",
        "--no-browser",
        f"--port={port}",
        f"--workspace={folder}",
    ]
    server = subprocess.Popen(command, cwd=Path(folder).parent, stdout=_STANDARD_ERROR)
    try:
        while not _listening(port):
            assert server.poll() is None, "The dashboard did not start."
            time.sleep(0.1)
        yield Dashboard(f"http://localhost:{port}", Workspace(folder))
    finally:
        server.kill()
        server.wait()


def _listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def visit(page, dashboard, path="/"):
    page.goto(dashboard.url + path)
    settle(page)


def settle(page, quiet_ms=500):
    """Wait until the page, and any job on it, has finished."""
    page.evaluate("window.calmSince = 0")
    page.wait_for_function(_SETTLED, arg=quiet_ms, polling=50, timeout=PATIENCE_MS)


def press(page, name):
    """Click the button with this name, whatever icon or count it has."""
    named = page.get_by_text(re.compile(rf"^\s*{re.escape(name)}( \([\d,]+\))?\s*$"))
    page.locator("button:visible").filter(has=named).first.click()
    settle(page)


def go(page, title):
    """Change page by the top bar, which keeps the session."""
    page.get_by_test_id("stTopNavLink").filter(
        has=page.get_by_text(title, exact=True), visible=True
    ).first.click()
    settle(page)


def upload(page, path, nth=0):
    with page.expect_response(lambda response: response.request.method == "PUT"):
        page.locator('input[type="file"]').nth(nth).set_input_files(path)
    settle(page)


def choose(page, label, option):
    """Pick an option of a selectbox."""
    box = page.get_by_test_id("stSelectbox").get_by_label(label, exact=True)
    box.click()
    box.fill(option)
    page.get_by_role("option").filter(has_text=option).first.click()
    settle(page)


def search(page, words):
    box = page.get_by_label("Search", exact=True).and_(page.locator("input"))
    box.fill(words)
    box.press("Enter")
    settle(page)


def enter(page, label, value):
    field = page.get_by_label(label, exact=True).filter(visible=True).first
    field.fill(value)
    field.press("Enter")
    settle(page)


def open_tab(page, name):
    page.get_by_role("tab", name=name).click()
    settle(page)


def download(page, name, menu="Download"):
    """Click the download button whose name holds `name`, inside `menu` unless that is None."""
    if menu:
        page.get_by_test_id("stPopoverButton").filter(has_text=menu, visible=True).first.click()
    with page.expect_download(timeout=PATIENCE_MS) as arriving:
        page.get_by_test_id("stDownloadButton").locator("button:visible").filter(has_text=name).first.click()
    path = Path(tempfile.mkdtemp(dir=arriving.value.path().parent), arriving.value.suggested_filename)
    arriving.value.save_as(path)
    page.keyboard.press("Escape")
    return path


def find_point(page, colour=ORANGE, thickness=2):
    """Where on the screen the map shows the thickest patch of `colour`."""
    chart = page.get_by_test_id("stDeckGlJsonChart").first
    chart.scroll_into_view_if_needed()
    for _ in range(40):
        box = chart.bounding_box()
        pixels = np.asarray(Image.open(io.BytesIO(page.screenshot(clip=box))).convert("RGB"), int)
        depth = ndimage.distance_transform_edt(np.abs(pixels - rgba(colour)[:3]).max(axis=2) < 42)
        if depth.max() >= thickness:
            y, x = np.unravel_index(depth.argmax(), depth.shape)
            return box["x"] + int(x), box["y"] + int(y)
        page.wait_for_timeout(250)
    raise AssertionError(f"The map shows nothing in {colour}.")


def click_canvas(page, x, y):
    """Click until a map or table hears it: on a busy machine it takes a slow click for a long press."""
    page.evaluate(_NOTE_ANSWERS)
    for _ in range(10):
        page.mouse.click(x, y)
        with suppress(PlaywrightTimeout):
            page.wait_for_function("window.answered", polling=20, timeout=8_000)
            return
    raise AssertionError("Nothing answers a click.")


def click_point(page, colour=ORANGE, thickness=2):
    """Click a dot that is really drawn in `colour`."""
    click_canvas(page, *find_point(page, colour, thickness))
    settle(page, 1000)


def click_cell(page):
    """Click the grid where it is darkest."""
    click_point(page, SHADES[-1])
