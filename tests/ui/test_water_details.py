import pandas as pd
import pytest
from streamlit.testing.v1 import AppTest

from leakcore.store.inputs import Inputs
from leakcore.store.workspace import FOLDER_VARIABLE, Workspace
from leakcore.tables.reading import Upload
from leakcore.workflows.water import score_and_save
from tests.water.waters import BRINY, FRESH

VISITED = {"site_id": "a", "sample_date": "2020-01-20"}


def first_sample():
    from leakcore.ui.map.selection import selection
    from leakcore.ui.water.details import evidence, verdict
    from leakcore.ui.widgets.session import current_run, results_of

    run = current_run("water")
    verdict(results_of(run).loc[0], selection("water", run.id))
    evidence(run, 0)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("rows", "charts", "said"),
    [
        ([FRESH], 4, "not a probability"),
        ([BRINY | VISITED, FRESH | VISITED | {"sample_date": "2021-01-20", "CH4": "<1"}], 5, "often missed"),
        ([FRESH | {"Alk": "", "Mg": ""}], 3, "The diagram needs"),
        ([FRESH | {"CH4": 0.5}], 2, "does not show that the water is clean"),
        ([FRESH | {"CH4": "<20"}], 2, "Methane below 20 mg/L. Hazard: unknown"),
        ([{"CH4": 40}], 1, "Hazard: immediate action"),
        ([{"Na": 5}, FRESH], 1, "Methane not measured"),
    ],
)
def test_any_kind_of_sample_can_be_opened(tmp_path, monkeypatch, rows, charts, said):
    monkeypatch.setenv(FOLDER_VARIABLE, str(tmp_path))
    table = pd.DataFrame(rows).rename_axis("sample_id").to_csv()
    score_and_save(Workspace(tmp_path), Inputs(Upload("s.csv", table.encode())))
    app = AppTest.from_function(first_sample, default_timeout=120).run()
    assert not app.exception
    assert len(app.get("plotly_chart")) == charts
    words = " ".join(part.value for kind in (app.caption, app.info, app.error) for part in kind)
    assert said in words.replace("\\", "")
