"""One server and one browser for all tests. Each test gets an empty workspace and a new tab."""

import shutil
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

from leakcore.store.workspace import Workspace
from leakcore.ui.widgets.jobs import UNEXPECTED
from tests.browser.driving import CHROMIUM, PATIENCE_MS, serving


@pytest.fixture(scope="session")
def browser():
    if CHROMIUM is None:
        pytest.skip("Chromium is not installed")
    expect.set_options(timeout=PATIENCE_MS / 4)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture(scope="session")
def server(browser, tmp_path_factory):
    with serving(tmp_path_factory.mktemp("dashboard") / "workspace") as running:
        yield running


@pytest.fixture
def dashboard(server):
    shutil.rmtree(server.workspace.root)
    return server._replace(workspace=Workspace(server.workspace.root))


@pytest.fixture
def page(browser, dashboard):
    """A tab. The test fails if it asks anything of another server, or ends on a crash."""
    context = browser.new_context(viewport={"width": 1366, "height": 768})
    context.set_default_timeout(PATIENCE_MS / 3)
    tab, outside = context.new_page(), []

    def is_outside(url):
        return (
            not url.startswith(("data:", "blob:")) and urlsplit(url).netloc != urlsplit(dashboard.url).netloc
        )

    def stop(route):
        outside.append(route.request.url)
        route.abort()

    context.route(is_outside, stop)
    tab.on("websocket", lambda opened: is_outside(opened.url) and outside.append(opened.url))
    yield tab
    crashes = tab.get_by_text(UNEXPECTED).count() + tab.get_by_test_id("stException").count()
    context.close()
    assert not outside, "Requests were aimed away from this machine."
    assert not crashes, "The page crashed."
