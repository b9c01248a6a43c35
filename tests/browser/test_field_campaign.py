import openpyxl
import pandas as pd
from playwright.sync_api import expect

from leakcore import campaign
from leakcore.demo.wells import synthetic_wells
from leakcore.tables.writing import write_table
from leakcore.ui.figures.style import CRIMSON
from leakcore.wells.model import load_model
from tests.browser.driving import (
    choose,
    click_point,
    download,
    enter,
    go,
    open_tab,
    press,
    search,
    upload,
    visit,
)


def fill_in(path, outcomes):
    """Do as a crew does: type a result beside each well, and save."""
    book = openpyxl.load_workbook(path)
    header, *rows = book["Field plan"].rows
    columns = [cell.value for cell in header]
    for row in rows:
        row[columns.index("result")].value = outcomes[row[columns.index("well_id")].value]
    book.save(path)
    return [row[columns.index("well_id")].value for row in rows]


def test_the_whole_loop(page, dashboard, demo_run, tmp_path):
    province = synthetic_wells(600, 5, tested=False, leak_rate=0.5)
    outcomes = dict(zip(province.table["well_id"], province.outcome, strict=True))
    write_table(province.table, tmp_path / "province.csv")

    visit(page, dashboard, "/upload")
    upload(page, tmp_path / "province.csv")
    press(page, "Rank wells")
    expect(page.get_by_test_id("stDeckGlJsonChart")).to_be_visible()
    run = dashboard.workspace.runs("wells")[0]
    assert run.input_name == "province.csv"

    go(page, "Field plan")
    expect(page.get_by_text("Serious per 100 leaking wells").first).to_be_visible()
    press(page, "Save")
    workbook = download(page, "Excel")
    assert dict(openpyxl.load_workbook(workbook)["About"].values)["Input SHA-256"] == run.input_sha256
    visited = fill_in(workbook, outcomes)
    assert visited == run.results()["well_id"][:40].tolist() == campaign.saved_plans(run)[0].well_ids

    go(page, "Field results")
    upload(page, workbook)
    press(page, "Record 40 results")
    expect(page.get_by_text("40 new results recorded")).to_be_visible()
    expect(page.get_by_text("Hit rate against prediction")).to_be_visible()
    press(page, "Record 40 results")
    expect(page.get_by_text("0 new results recorded, 40 already known")).to_be_visible()

    open_tab(page, "Retrain")
    press(page, "Retrain and score again")
    leaked = sum(outcomes[well] != "no leak" for well in visited)
    expect(page.get_by_text(f"{leaked} field results added")).to_be_visible()
    before, after = (load_model(each.model_path).card for each in (run, dashboard.workspace.runs("wells")[0]))
    assert (after.wells, after.meaning) == (before.wells + leaked, before.meaning)
    open_tab(page, "Compare runs")
    expect(page.get_by_text("stayed.")).to_be_visible()

    go(page, "Field plan")
    expect(page.get_by_text("Expected serious leaks").first).to_be_visible()
    next_visits = set(pd.read_csv(download(page, "CSV"))["well_id"])
    assert (len(next_visits), next_visits & set(visited)) == (40, set())

    go(page, "Wells")
    search(page, visited[0])
    expect(page.locator(".st-key-well")).to_contain_text(f"Field result: {outcomes[visited[0]]}")
    search(page, "")
    press(page, "Filters")
    page.get_by_text("Only wells with no test result").click()
    expect(page.get_by_text("560 of 600 wells")).to_be_visible()


def test_a_well_is_excluded_a_plan_reopened_and_a_conflict_is_settled(page, dashboard, demo_run, tmp_path):
    visit(page, dashboard, "/field_plan")
    enter(page, "Visits", "5")
    click_point(page, CRIMSON)
    enter(page, "Reason", "=SUM(1) *<b>&")
    press(page, "Exclude")
    book = openpyxl.load_workbook(download(page, "Excel"))
    [(topic, reason)] = [fact for fact in book["About"].values if fact[0].startswith("Excluded")]
    ids = [row[1] for row in book["Field plan"].values][1:]
    assert (reason, len(ids), topic.split()[-1] in ids) == ("=SUM(1) *<b>&", 5, False)

    press(page, "Save")
    enter(page, "Visits", "9")
    choose(page, "Plan", "Saved")
    expect(page.get_by_text("Made again from its record")).to_be_visible()
    assert pd.read_csv(download(page, "CSV"))["well_id"].tolist() == ids

    go(page, "Field results")
    (tmp_path / "results.csv").write_text(f"Well,Result\n{ids[0]},serious\n{ids[0]},no leak\n")
    upload(page, tmp_path / "results.csv")
    press(page, "Record 2 results")
    expect(page.get_by_text("Results disagree for 1 well")).to_be_visible()
    press(page, "no leak")
    expect(page.get_by_text("Results disagree")).to_have_count(0)
    assert campaign.open_ledger(dashboard.workspace, synthetic=True).results["result"].tolist() == ["no leak"]
