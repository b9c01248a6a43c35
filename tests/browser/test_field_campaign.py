"""Three rounds of planning, testing and retraining, as an analyst and the crews would go through them."""

from datetime import date, timedelta

import openpyxl
import pandas as pd
from playwright.sync_api import expect

from leakcore.campaign.records import training_origin
from leakcore.demo.wells import synthetic_wells
from leakcore.store.inputs import Inputs
from leakcore.tables.reading import Upload
from leakcore.tables.writing import table_bytes, write_table
from leakcore.wells.model import load_model
from leakcore.wells.runs import saved_reading, train_and_save
from leakcore.wells.training import TrainSettings
from leakcore.workflows.plans import overview
from tests.browser.driving import choose, download, enter, go, open_tab, press, upload, visit

SERIOUS, MINOR, DRY = "serious", "non serious", "no leak"


def carry_out(page, results, days_ago):
    """Issue the plan, fill in its workbook as a crew does, and record it. Returns the rows as sent."""
    press(page, "Issue")
    path = download(page, "Excel")
    sent, book = pd.read_excel(path, "Field plan", engine="openpyxl"), openpyxl.load_workbook(path)
    for row, result in zip(list(book["Field plan"].rows)[1:], results, strict=True):
        row[sent.columns.get_loc("result")].value = result
        row[sent.columns.get_loc("test_date")].value = date.today() - timedelta(days_ago)
    book.save(path)
    go(page, "Field results")
    upload(page, path)
    press(page, f"Record {len(results)} results")
    return sent


def retrain(page, workspace):
    """The labels that the new model learnt, by well."""
    runs = len(workspace.runs("wells"))
    open_tab(page, "Retrain")
    press(page, "Retrain and score again")
    assert len(workspace.runs("wells")) == runs + 1, page.get_by_test_id("stAlert").all_inner_texts()
    run = workspace.runs("wells")[0]
    wells = saved_reading(training_origin(workspace, run)).data
    assert load_model(run.model_path).card.wells == len(wells)
    return dict(wells[["well_id", "label"]].to_numpy())


def test_no_tested_well_returns_and_each_retraining_learns_the_corrections(page, dashboard, tmp_path):
    workspace, history = dashboard.workspace, synthetic_wells(300, tested=True)
    file = Upload("history.csv", table_bytes(history.table, "csv"))
    train_and_save(workspace, Inputs(file), TrainSettings(("logistic",), 1.27))
    known = dict(history.reading().data[["well_id", "label"]].to_numpy())
    province = synthetic_wells(150, 5, tested=False).table
    write_table(province[:100], tmp_path / "january.csv")
    # The refreshed inventory has new wells, and the history's wells without their results.
    write_table(pd.concat([province, history.table.filter(province.columns)]), tmp_path / "february.csv")

    visit(page, dashboard, "/upload")
    upload(page, tmp_path / "january.csv")
    press(page, "Rank wells")
    go(page, "Field plan")
    enter(page, "Visits", "5")
    first = carry_out(page, [SERIOUS, SERIOUS, MINOR, DRY, "no access"], 60)["well_id"].tolist()
    mistaken, leak = first[:2]
    known |= {mistaken: SERIOUS, leak: SERIOUS, first[2]: MINOR}
    assert retrain(page, workspace) == known

    open_tab(page, "One well")
    enter(page, "Well ID or licence", mistaken)
    press(page, "Correct or withdraw")
    choose(page, "Result", MINOR)
    press(page, "Save correction")
    go(page, "Upload")
    upload(page, tmp_path / "february.csv")
    press(page, "Rank wells")
    go(page, "Field plan")
    expect(page.locator(".st-key-plan_progress")).to_contain_text("4 of 5 wells tested, 1 not reached")
    choose(page, "Plan", "New plan")
    expect(page.get_by_text(f"from {len(province) - len(first)} wells")).to_be_visible()
    second = carry_out(page, [MINOR] * 5, 30)["well_id"].tolist()
    assert not set(second) & {*first, *known}
    known |= dict.fromkeys([mistaken, *second], MINOR)
    assert retrain(page, workspace) == known

    open_tab(page, "One well")
    enter(page, "Well ID or licence", leak)
    press(page, "Record an event")
    choose(page, "Result", "repaired")
    press(page, "Record")
    go(page, "Field plan")
    choose(page, "Plan", "New plan")
    press(page, "Add or exclude")
    page.get_by_label("Well ID or licence").fill(leak)
    page.get_by_label("Reason").fill("Check the repair")
    press(page, "Must visit")
    page.keyboard.press("Escape")
    sent = carry_out(page, [DRY, *[SERIOUS] * 4], 0)
    retest, *third = sent["well_id"]
    assert (retest, sent["earlier_result"][0]) == (leak, "repaired")
    assert not set(third) & {*first, *known}
    known |= dict.fromkeys(third, SERIOUS)
    assert retrain(page, workspace) == known

    go(page, "Field plan")
    choose(page, "Plan", "New plan")
    assert not set(pd.read_csv(download(page, "CSV"))["well_id"]) & {*first, *known}
    assert overview(workspace)[["tested", "serious"]].to_numpy().tolist() == [[5, 4], [5, 0], [4, 1]]
