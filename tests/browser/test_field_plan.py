import openpyxl
import pandas as pd
from playwright.sync_api import expect

from leakcore.ui.figures.style import CRIMSON
from leakcore.workflows.plans import all_plans
from tests.browser.driving import (
    choose,
    click_point,
    download,
    enter,
    go,
    press,
    settle,
    tab,
    upload,
    visit,
)


def listed(page):
    return pd.read_csv(download(page, "CSV"))["well_id"].tolist()


def test_a_plan_is_saved_edited_issued_and_still_open_after_a_reload(page, browser, dashboard, demo_run):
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
    page.reload()
    settle(page)
    assert listed(page) == ids
    press(page, "Edit")
    press(page, "Change the rules and choose again")
    expect(page.get_by_label("Visits", exact=True)).to_have_value("5")
    enter(page, "Visits", "6")
    press(page, "Save changes")

    with tab(browser, dashboard) as other:
        other.goto(page.url)
        settle(other)
        press(other, "Edit")
        enter(other, "Name", "*North*")
    press(page, "Issue")
    expect(page.get_by_text("after you opened it, so nothing was saved")).to_be_visible()
    press(page, "Issue")
    click_point(page, CRIMSON)
    press(page, "Take off this plan")
    issued = listed(page)
    press(page, "Copy")
    press(page, "Delete")
    press(page, "Delete for good")
    assert [each.label for each in all_plans(dashboard.workspace)] == ["*North* · issued · 5 visits"]
    assert not set(listed(page)) & set(issued)
    choose(page, "Plan", "North")
    assert listed(page) == issued


def test_orphan_wells_that_no_model_can_score_give_a_plan(page, dashboard, reference):
    visit(page, dashboard, "/upload")
    upload(page, reference / "wells/new_york_orphans.csv")
    press(page, "Rank wells")
    go(page, "Field plan")
    expect(page.get_by_text("40 by priority")).to_be_visible()
    assert "probabilit" not in page.get_by_test_id("stMain").inner_text()
    press(page, "Issue")
    assert pd.read_csv(download(page, "CSV"))["priority"].is_monotonic_decreasing


def test_a_plan_by_crew_days_gives_each_crew_its_files(page, dashboard, demo_run):
    visit(page, dashboard, "/field_plan")
    choose(page, "Plan by", "Crew-days")
    enter(page, "Crew-days", "6")
    enter(page, "Bases", "Red Deer; 55.17, -118.8")
    expect(page.get_by_text("in 6 crew-days")).to_be_visible()
    press(page, "Issue")
    page.reload()
    settle(page)
    everyone = pd.read_csv(download(page, "CSV"))
    own = pd.read_excel(download(page, "Workbook", menu="For crews"), engine="openpyxl")
    assert everyone["day"].nunique() == 6
    assert own["well_id"].tolist() == everyone["well_id"][everyone["crew"] == own["crew"][0]].tolist()
    sheet = download(page, "Printable sheet", menu="For crews").read_text()
    assert sheet.count('<svg class="map"') == own["day"].nunique() and "synthetic" in sheet
