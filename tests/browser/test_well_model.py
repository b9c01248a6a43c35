"""The Model page, and the report that it hands out."""

import numpy as np
from playwright.sync_api import expect

from leakcore.demo.wells import synthetic_wells
from leakcore.store.inputs import Inputs
from leakcore.tables.reading import Upload
from leakcore.tables.writing import table_bytes
from leakcore.ui.reports.wells import SECTIONS
from leakcore.wells.classifiers import TrainSettings
from leakcore.wells.runs import score_and_save, train_and_save
from leakcore.workflows.wells import saved_studies
from tests.browser.driving import choose, download, open_tab, press, tab, upload, visit


def saved_model(dashboard, ratio=1.0):
    history = Upload("history.csv", table_bytes(synthetic_wells(400, tested=True).table, ".csv"))
    return train_and_save(dashboard.workspace, Inputs(history), TrainSettings("logistic", ratio))


def test_the_built_in_model_shows_its_card_and_the_way_to_studies(page, dashboard):
    visit(page, dashboard, "/well_model")
    expect(page.get_by_text("AUC of age alone")).to_be_visible()
    expect(page.get_by_text("How often each tier was right")).to_be_visible()
    expect(page.get_by_role("link", name="Train a model on your own")).to_be_visible()


def test_the_page_starts_on_the_runs_model_and_another_can_rank_its_file(page, dashboard):
    run = score_and_save(dashboard.workspace, saved_model(dashboard).inputs())
    visit(page, dashboard)
    expect(page.get_by_text("So the list goes by a priority")).to_be_visible()
    press(page, "Model")
    page.get_by_role("link", name="Challenge the model").click()
    expect(page.get_by_role("link", name="Train a model on your own")).to_be_visible()
    choose(page, "Model", "history")
    press(page, "Rank it with this model")
    expect(page.locator(".st-key-overview")).to_contain_text("Model: history")
    again, kept = dashboard.workspace.runs()
    assert (again.input_sha256, kept.id) == (run.input_sha256, run.id)


def test_cancelled_studies_leave_nothing_behind(page, dashboard):
    model = saved_model(dashboard)
    visit(page, dashboard, "/well_model")
    page.get_by_role("button", name="Run the studies").click()
    press(page, "Cancel")
    expect(page.get_by_text("Cancelled.")).to_be_visible()
    expect(page.get_by_role("button", name="Run the studies")).to_be_enabled()
    assert saved_studies(model) is None


def test_studies_outlive_a_refresh_download_and_lead_to_a_better_ratio(page, dashboard, browser):
    model = saved_model(dashboard, ratio=0.4)
    visit(page, dashboard, "/well_model")
    page.get_by_role("button", name="Run the studies").click()
    expect(page.get_by_role("progressbar")).to_be_visible()
    page.reload()
    expect(page.get_by_text("below specificity")).to_be_visible()
    for title in SECTIONS:
        open_tab(page, title)
        expect(page.get_by_role("tabpanel", name=title).locator(".js-plotly-plot").first).to_be_visible()

    with tab(browser) as report:
        report.goto(download(page, "Download report", menu=None).as_uri())
        report.wait_for_selector("body[data-drawn]")
        assert report.locator(".js-plotly-plot").count() == report.locator(".chart").count() > 0

    press(page, "Retrain with it")
    expect(page.get_by_text("The new model is saved")).to_be_visible()
    newest, older = dashboard.workspace.models("wells")
    assert (older.id, newest.settings["ratio"]) == (model.id, saved_studies(model).sweep.crossing)


def test_retraining_with_other_members_and_ratio_makes_a_second_model(page, dashboard):
    saved_model(dashboard)
    visit(page, dashboard, "/well_model")
    press(page, "Retrain")
    page.get_by_role("spinbutton", name="Resampling ratio").fill("1.27")
    press(page, "Decision tree")
    press(page, "Train")
    expect(page.get_by_test_id("stMetricValue").filter(has_text="1.27")).to_be_visible()
    newest, _ = dashboard.workspace.models("wells")
    assert newest.name == "history: Logistic regression + Decision tree, ratio 1.27"


def test_a_column_is_offered_with_its_gain_and_used_once_confirmed(page, dashboard, tmp_path):
    wells = synthetic_wells(500, tested=True)
    repairs = (wells.outcome == "serious") + np.random.default_rng(0).poisson(1, 500)
    wells.table.assign(**{"Repairs before 2010": repairs, "Region": "West"}).to_csv(
        tmp_path / "a.csv", index=False
    )
    visit(page, dashboard, "/upload")
    upload(page, tmp_path / "a.csv")
    page.get_by_text("Could your 2 other columns help?").click()
    expect(page.get_by_text("what the column adds on held-out wells")).to_be_visible()
    choose(page, "Use these columns, which were known before the test", "Repairs before 2010")
    page.keyboard.press("Escape")
    expect(page.get_by_text("Was it known before the test?")).to_be_visible()
    press(page, "Train and rank")
    visit(page, dashboard, "/well_model")
    expect(page.get_by_text("longitude; Repairs before 2010")).to_be_visible()
    expect(page.get_by_text("AUC on later tests")).to_be_visible()
