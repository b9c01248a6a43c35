import shutil
from pathlib import Path

import pandas as pd
import pytest
from streamlit.testing.v1 import AppTest

from leakcore.store.inputs import Inputs
from leakcore.store.workspace import FOLDER_VARIABLE, Workspace
from leakcore.tables.reading import Upload
from leakcore.workflows.water import score_and_save
from tests.water.waters import BRINY, FRESH

pytestmark = pytest.mark.slow
VISITED = {"site_id": "a", "sample_date": "2020-01-20"}


def first_row():
    from unittest import mock

    from leakcore.ui.map.selection import selection
    from leakcore.ui.water.details import evidence, verdict
    from leakcore.ui.water.lists import pick_list

    listed = pick_list()
    with mock.patch("streamlit.page_link"):
        verdict(listed, listed.table.index[0], selection("water", listed.id))
    evidence(listed, listed.table.index[0])


def opened(folder, monkeypatch):
    """The first site, and then the first sample of the run."""
    monkeypatch.setenv(FOLDER_VARIABLE, str(folder))
    app = AppTest.from_function(first_row, default_timeout=120).run()
    yield app
    yield app.selectbox[0].set_value(Workspace(folder).runs("water")[0].id).run()


@pytest.mark.parametrize(
    ("rows", "charts", "said"),
    [
        ([FRESH], 4, "not a probability"),
        ([BRINY | VISITED, BRINY | VISITED | {"sample_date": "2011-01-20", "CH4": "<1"}], 5, "often missed"),
        ([FRESH | {"Alk": "", "Mg": ""}], 3, "A Piper diagram needs"),
        ([FRESH | {"CH4": "<20"}], 2, "Methane <20 mg/L (not detected). Hazard: unknown"),
        ([{"CH4": ">28"}], 0, "Methane >28 mg/L. Hazard: immediate action"),
        ([{"CH4": "ND"}], 0, "not detected"),
        ([{"CH4_gas": 85}], 0, "Methane is 85% of the gas"),
    ],
)
def test_any_kind_of_sample_can_be_opened(tmp_path, monkeypatch, rows, charts, said):
    table = pd.DataFrame(rows).rename_axis("sample_id").to_csv()
    score_and_save(Workspace(tmp_path), Inputs(Upload("s.csv", table.encode())))
    for app in opened(tmp_path, monkeypatch):
        assert not app.exception
        assert len(app.get("plotly_chart")) == charts
        words = " ".join(
            part.value for kind in (app.caption, app.info, app.error, app.markdown) for part in kind
        )
        assert said in words.replace("\\", "").replace("\u2060", "")


def test_a_run_stored_without_findings_is_shown_with_them(tmp_path, monkeypatch):
    stored = shutil.copytree(Path(__file__).parents[1] / "stored" / "0.1.0" / "workspace", tmp_path / "w")
    for app in opened(stored, monkeypatch):
        assert not app.exception
        assert any("**Change**" in part.value for part in app.markdown)
