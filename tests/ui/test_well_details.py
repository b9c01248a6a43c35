import pytest
from streamlit.testing.v1 import AppTest

from leakcore.store.inputs import Inputs
from leakcore.store.workspace import FOLDER_VARIABLE, Workspace
from leakcore.tables.reading import Upload
from leakcore.wells import history
from leakcore.wells.runs import score_and_save


def panel():
    from leakcore.ui.campaign.results import show_open_leaks, show_records
    from leakcore.ui.map.selection import selection
    from leakcore.ui.wells.details import evidence, verdict
    from leakcore.ui.widgets.session import current_run

    run = current_run("wells")
    ranked = run.results().assign(rank=1, priority=87.0, reasons="near a town", stays_in_top=0.9)
    well = ranked[ranked["well_id"] == "B"].iloc[0]
    verdict(run, well, selection("wells", run.id), None)
    evidence(run, well)
    show_open_leaks(False)
    show_records(False)


@pytest.mark.slow
def test_an_unscored_well_ranked_by_priority_has_a_panel_and_its_flow_can_be_cleared(tmp_path, monkeypatch):
    monkeypatch.setenv(FOLDER_VARIABLE, str(tmp_path))
    rows = b"well_id,licensee,measured_depth_m,spud_date,result,flow_rate_m3_d\n"
    rows += b"A,X,2000,1980-05-20,,\nB,Acme,,,serious,3\n"
    workspace = Workspace(tmp_path)
    score_and_save(workspace, Inputs(Upload("wells.csv", rows)), realizations=4)
    app = AppTest.from_function(panel, default_timeout=300).run()
    assert not app.exception
    shown = " ".join(each.value for each in app.markdown)
    for words in ("Acme", "Age unknown", "Serious and open", "Priority 87", "Near a town"):
        assert words in shown
    next(box for box in app.number_input if box.value == 3).set_value(None)
    next(button for button in app.button if button.label == "Save correction").click().run()
    assert history.tests(workspace.register())["flow_rate_m3_d"].isna().all()
