import pytest
import streamlit as st
from streamlit.testing.v1 import AppTest

from leakcore import HOME
from leakcore.store.inputs import Inputs
from leakcore.store.workspace import FOLDER_VARIABLE, Workspace
from leakcore.tables.reading import Upload
from leakcore.water import history, read_samples
from leakcore.wells.runs import score_and_save
from leakcore.workflows.plans import all_plans

WELLS = b"well_id,latitude,longitude\nFar,55,-114\nNear,52.01,-114\n"
SAMPLES = b"""Site,Date,CH4 (mg/L),C2H6 (mg/L),d13C_CH4,latitude,longitude
Farm,2019-05-20,0.1,,,52,-114
Farm,2024-05-20,19,2,-40,52,-114
"""


@pytest.mark.slow
def test_a_plan_marks_wells_near_the_registers_sites_and_outlives_its_run(tmp_path, monkeypatch):
    monkeypatch.setenv(FOLDER_VARIABLE, str(tmp_path))
    monkeypatch.setattr(st, "page_link", lambda *_, **__: None)
    workspace = Workspace(tmp_path)
    run = score_and_save(workspace, Inputs(Upload("wells.csv", WELLS)))
    history.add_samples(workspace.register(), read_samples(Upload("samples.csv", SAMPLES)))
    page = AppTest.from_file(HOME / "pages" / "field_plan.py", default_timeout=120).run()
    next(button for button in page.button if button.label == "Save").click().run()
    [saved] = all_plans(workspace)
    assert saved.plan.wells.dropna(subset="near_water")["well_id"].tolist() == ["Near"]

    score_and_save(workspace, Inputs(Upload("other.csv", WELLS.replace(b"Near", b"Other"))))
    workspace.delete(run)
    reloaded = AppTest.from_file(HOME / "pages" / "field_plan.py", default_timeout=120)
    reloaded.query_params["plan"] = saved.id
    reloaded.run()
    assert not (reloaded.exception or reloaded.error)
    assert set(reloaded.dataframe[0].value["well_id"]) == {"Far", "Near"}


@pytest.mark.slow
def test_a_plan_by_crew_days_is_saved_and_its_budget_comes_back(tmp_path, monkeypatch):
    monkeypatch.setenv(FOLDER_VARIABLE, str(tmp_path))
    monkeypatch.setattr(st, "page_link", lambda *_, **__: None)
    workspace = Workspace(tmp_path)
    score_and_save(workspace, Inputs(Upload("wells.csv", WELLS)))
    history.add_samples(workspace.register(), read_samples(Upload("samples.csv", SAMPLES)))
    page = AppTest.from_file(HOME / "pages" / "field_plan.py", default_timeout=120).run()
    page.selectbox("plan.by").set_value("crew-days").run()
    assert "Under Bases" in page.info[0].value and not page.error
    page.number_input("plan.day_cost").set_value(800.0)
    page.text_input("plan.bases").set_value("52, -114").run()
    next(button for button in page.button if button.label == "Save").click().run()
    [saved] = all_plans(workspace)
    assert (saved.well_ids, saved.plan.sites["site_id"].tolist()) == (["Near"], ["Farm"])
    assert saved.plan.effort.cost == 800

    reloaded = AppTest.from_file(HOME / "pages" / "field_plan.py", default_timeout=120)
    reloaded.query_params["plan"] = saved.id
    next(button for button in reloaded.run().button if "choose again" in button.label).click().run()
    assert not (reloaded.exception or reloaded.error)
    next(button for button in reloaded.button if button.label == "Save changes").click().run()
    assert [(each.revision, each.settings) for each in all_plans(workspace)] == [(2, saved.settings)]
