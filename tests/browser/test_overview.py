"""Files of each kind go in at one place, and the overview leads to what they call for."""

from playwright.sync_api import expect

from leakcore.workflows.priority import layers
from tests.browser.driving import go, press, settle, upload, visit
from tests.water.waters import COMPLAINT


def follow(page, words):
    page.get_by_test_id("stPageLink").filter(has_text=words).first.click()
    settle(page)


def test_any_file_goes_in_and_the_overview_leads_to_what_it_calls_for(page, dashboard, tmp_path):
    (tmp_path / "tests.csv").write_text("API,Result,Test date\n37-115-90000,serious,2021-05-20\n")
    (tmp_path / "homes.csv").write_text("Name,Latitude,Longitude\nSchool,41.7,-75.9\n")
    visit(page, dashboard, "/upload")
    upload(page, tmp_path / "homes.csv")
    expect(page.get_by_text("Does this file hold wells or map layer?")).to_be_visible()
    press(page, "Map layer")
    press(page, "Add layer")
    assert list(layers(dashboard.workspace)) == ["homes"]

    upload(page, tmp_path / "tests.csv")
    press(page, "Record 1 result")
    upload(page, COMPLAINT / "complaint_samples.csv")
    press(page, "Screen samples")
    expect(page.get_by_text("5 of 5 sites")).to_be_visible()

    go(page, "Overview")
    expect(page.locator(".st-key-last_import")).to_contain_text("complaint_samples")
    follow(page, "List the sites")
    expect(page.get_by_text("1 of 5 sites")).to_be_visible()
    go(page, "Register")
    go(page, "Overview")
    follow(page, "37-115-90000")
    expect(page.get_by_text("serious and open", exact=False).first).to_be_visible()
