"""One server and one browser for all tests. Each test gets an empty workspace and a new tab."""

import shutil
from pathlib import Path

import pytest

from leakcore.store.inputs import Inputs
from leakcore.store.workspace import Workspace
from leakcore.tables.reading import Upload
from leakcore.tables.writing import table_bytes
from leakcore.wells.model import load_model
from leakcore.wells.runs import score_and_save
from leakcore.workflows.wells import save_demo
from tests.browser.driving import CHROMIUM, chromium, serving, tab


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if item.path.is_relative_to(Path(__file__).parent):
            item.add_marker(pytest.mark.slow)


@pytest.fixture(scope="session")
def browser():
    if CHROMIUM is None:
        pytest.skip("Chromium is not installed")
    with chromium() as running:
        yield running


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
    with tab(browser, dashboard) as opened:
        yield opened


@pytest.fixture(scope="session")
def demo_workspace(tmp_path_factory):
    workspace = Workspace(tmp_path_factory.mktemp("demo"))
    save_demo(workspace)
    return workspace


@pytest.fixture
def demo_run(dashboard, demo_workspace):
    """The run that a first start makes, copied in with its model to save training it again."""
    shutil.copytree(demo_workspace.root, dashboard.workspace.root, dirs_exist_ok=True)
    return dashboard.workspace.runs()[0]


@pytest.fixture
def rank(dashboard, demo_run):
    """Save a run of a table, scored by the demo's model."""

    def save(table, name="wells.csv"):
        inputs = Inputs(Upload(name, table_bytes(table, ".csv")))
        return score_and_save(dashboard.workspace, inputs, load_model(demo_run.model_path))

    return save
