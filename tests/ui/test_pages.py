"""The pages on runs that lack whatever a file may lack."""

import pytest
import streamlit as st
from streamlit.testing.v1 import AppTest

from leakcore import HOME
from leakcore.store.inputs import Inputs
from leakcore.store.workspace import FOLDER_VARIABLE, Workspace
from leakcore.tables.reading import Upload
from leakcore.ui.map.selection import Selection
from leakcore.wells import runs as wells
from leakcore.workflows import water

WELL = b"well_id,measured_depth_m,surface_casing_depth_m,production_casing_depth_m\nA,2000,300,1990\n"
SAMPLE = b"sample_id,CH4,Na,Ca,Mg,Cl,SO4,Fe\nA,15,10,70,12,8,35,0.1\n"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("runs", "file", "name"),
    [
        *((wells, WELL, name) for name in ("overview", "wells", "well_model", "field_plan", "field_results")),
        *((water, SAMPLE, name) for name in ("overview", "groundwater", "water_model")),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_one_row_with_no_place_date_or_owner_shows(runs, file, name, tmp_path, monkeypatch):
    monkeypatch.setenv(FOLDER_VARIABLE, str(tmp_path))
    # A page that runs alone has no others to link to.
    monkeypatch.setattr(st, "page_link", lambda *_, **__: None)
    run = runs.score_and_save(Workspace(tmp_path), Inputs(Upload("bare.csv", file)))
    page = AppTest.from_file(HOME / "pages" / f"{name}.py", default_timeout=120)
    page.session_state[f"selection.{run.kind}"] = Selection(run.id, row=0)
    page.session_state["water_model.tab"] = "Regions"
    page.run()
    assert page.title
    assert not page.exception
    assert not page.error


@pytest.mark.slow
def test_groundwater_opens_a_link_and_its_counts_and_panel_follow_the_filters(tmp_path, monkeypatch):
    monkeypatch.setenv(FOLDER_VARIABLE, str(tmp_path))
    monkeypatch.setattr(st, "page_link", lambda *_, **__: None)
    file = b"Site,Date,CH4 (mg/L)\nA,2020-05-20,0.1\nA,2022-05-20,30\nB,2020-05-20,40\nC,2020-05-20,<5\n"
    water.score_and_save(Workspace(tmp_path), Inputs(Upload("lab.csv", file)))
    page = AppTest.from_file(HOME / "pages" / "groundwater.py", default_timeout=120)
    page.query_params.update(run="sites", site="B", show="Dangerous")
    page.run()
    assert page.dataframe[0].value["name"].tolist() == ["A", "B"]
    assert any("40 mg" in each.value for each in page.error)

    next(each for each in page.checkbox if "rose" in each.label).check().run()
    assert any("Dangerous (1)" in each.options for each in page.segmented_control)
    next(each for each in page.text_input if each.label == "Search").input("no such site").run()
    assert not (page.exception or page.error)
    assert "site" not in page.query_params
