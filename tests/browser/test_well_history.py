from datetime import date, timedelta

from playwright.sync_api import expect

from leakcore.store.workspace import Workspace
from leakcore.wells import history
from leakcore.workflows import results
from tests.browser.driving import choose, enter, go, open_tab, press, search, upload, visit


def test_a_leak_is_recorded_corrected_and_repaired(page, dashboard, demo_run, tmp_path):
    register = dashboard.workspace.register(synthetic=True)
    leak, other, locked = demo_run.results()["well_id"][:3]
    overdue_before = history.open_leaks(register)["overdue"].sum()
    day = date.today() - timedelta(120)
    rows = [
        f"{leak},serious,{day},310,*Hissing*",
        f"{other},no leak,,,",
        f"{other},serious,,,",
        f"{locked},no access,{day},,",
    ]
    (tmp_path / "crew.csv").write_text("\n".join(["Well,Result,Test date,Flow rate (m3/d),Notes", *rows]))

    visit(page, dashboard, "/field_results")
    upload(page, tmp_path / "crew.csv")
    press(page, "Record 4 results")
    expect(page.get_by_text("2 new results recorded, 0 already known, 2 in conflict")).to_be_visible()
    press(page, "no leak")
    expect(page.get_by_text("Results disagree")).to_have_count(0)

    open_tab(page, "Open leaks")
    overdue = page.get_by_test_id("stMetric").filter(has_text="Overdue").get_by_test_id("stMetricValue")
    expect(overdue).to_have_text(str(overdue_before + 1))
    press(page, "Intervals")
    page.get_by_label("To repair a serious leak").fill("")
    press(page, "Save intervals")
    expect(overdue).to_have_text("0")

    open_tab(page, "One well")
    enter(page, "Well ID or licence", leak)
    expect(page.get_by_text("Open for 120 days")).to_be_visible()
    press(page, "Correct or withdraw")
    ben = Workspace(dashboard.workspace.root, "ben")
    results.correct_result(ben, *results.result_on(ben, leak, day, True), {"crew": "North"}, synthetic=True)
    press(page, "Withdraw")
    expect(page.get_by_text("changed by ben after you opened it")).to_be_visible()
    press(page, "Correct or withdraw")
    page.get_by_label("Flow rate, m³/d").filter(visible=True).fill("31")
    press(page, "Save correction")
    [found] = history.open_leaks(register).query("well_id == @leak").to_dict("records")
    assert (found["flow_rate_m3_d"], found["crew"], found["notes"]) == (31, "North", "*Hissing*")

    go(page, "Wells")
    search(page, leak)
    expect(page.locator(".st-key-well")).to_contain_text("Serious and open")
    press(page, "Record an event")
    choose(page, "Result", "repaired")
    press(page, "Record")
    expect(page.locator(".st-key-well")).to_contain_text(f"Field result: repaired, {date.today()}")
    assert history.labels(register)[found["well_key"]] == "serious"
