"""An analyst's way from a file to a list."""

import re

import pandas as pd
from playwright.sync_api import expect
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

from leakcore.demo.wells import synthetic_wells
from leakcore.tables.writing import table_bytes
from leakcore.wells.ages import age_years
from leakcore.wells.model import builtin_model, load_model
from tests.browser.driving import (
    choose,
    click_canvas,
    click_place,
    click_point,
    download,
    enter,
    find_point,
    go,
    histogram,
    listed,
    press,
    search,
    settle,
    tab,
    upload,
    visit,
)


def test_the_real_wells_train_map_and_download_within_five_clicks(page, dashboard, reference):
    visit(page, dashboard, "/upload")
    upload(page, reference / "wells/alberta_tested_wells.csv")
    expect(page.get_by_text("499 of 499 wells have a test result, and 86 were serious")).to_be_visible()
    page.evaluate("window.clicks = 0; addEventListener('pointerdown', () => window.clicks++, true)")
    press(page, "Train and rank")
    wells = listed(page)
    assert 1 <= page.evaluate("window.clicks") <= 5
    assert wells["rank"].tolist() == list(range(1, 500))
    assert wells["latitude"].between(54, 57.3).all()
    expect(page.get_by_text("their own scores flatter it")).to_be_visible()
    expect(page.get_by_text("Synthetic data")).to_have_count(0)

    click_point(page)
    counts, marks = histogram(page)
    assert (sum(counts), marks) == (100, [0.6, 0.8])
    card = page.locator(".st-key-well").inner_text()
    (well,) = wells[wells["rank"] == int(re.search(r"Rank (\d+) of 499", card)[1])].itertuples()
    assert well.well_id in card and well.tier == "test next"
    assert f"{well.balanced_probability:.2f}" in card

    press(page, "Above 0.6")
    above = pd.read_excel(download(page, "Excel"), engine="openpyxl")
    assert above["well_id"].tolist() == wells.query("balanced_probability > 0.6")["well_id"].tolist()

    visit(page, dashboard)
    assert listed(page).equals(wells), "A refresh loses nothing."


def test_a_first_start_shows_a_marked_demo_whose_filters_reach_the_download(page, dashboard):
    visit(page, dashboard)
    expect(page.get_by_text("Synthetic data")).to_be_visible()
    find_point(page)
    assert "Spud date" in download(page, "Template", menu=None).read_text()
    wells = dashboard.workspace.runs()[0].results()

    table = page.locator(".st-key-list canvas").first.bounding_box()
    click_canvas(page, table["x"] + 150, table["y"] + 85)
    expect(page.locator(".st-key-well")).to_contain_text(wells["well_id"].iloc[1])

    press(page, "Above 0.6")
    press(page, "Filters")
    page.get_by_text("lower quartile", exact=True).click()
    enter(page, "Least age, years", "30")
    page.keyboard.press("Escape")
    settle(page)
    go(page, "Upload")
    go(page, "Wells")
    old = wells[(wells["p25"] > 0.6) & (age_years(wells) >= 30)]
    assert listed(page)["well_id"].tolist() == old["well_id"].tolist()

    search(page, "no such well")
    press(page, "Show all wells")
    expect(page.get_by_text("1,500 of 1,500 wells")).to_be_visible()


def test_a_well_outside_the_model_is_a_ring_with_its_reason(page, dashboard, rank):
    table = synthetic_wells(30, tested=False).table
    table.loc[0, ["latitude", "longitude"]] = 45.0, -100.0
    table = pd.concat([table, pd.DataFrame({"well_id": ["bare"], "synthetic": True})], ignore_index=True)
    rank(table)
    visit(page, dashboard)
    expect(page.locator(".legend").first).to_contain_text("outside model")
    click_place(page, 45, -100)
    card = page.locator(".st-key-well")
    expect(card).to_contain_text("Outside the model's area")
    expect(card).to_contain_text("Not given")
    press(page, "Nearby")
    expect(page.get_by_text("1 of 31 wells in this area")).to_be_visible()
    press(page, "Clear area")
    search(page, "bare")
    expect(card).to_contain_text("Not scored: fewer than")
    expect(page.get_by_text("Listed, but not on this map: 1")).to_be_visible()


def test_rare_hit_rates_and_rows_set_aside_show_after_training(page, dashboard, tmp_path):
    table = synthetic_wells(4_000, tested=True, leak_rate=0.05).table
    pd.concat([table, table[:1]]).to_csv(tmp_path / "history.csv", index=False)
    visit(page, dashboard, "/upload")
    upload(page, tmp_path / "history.csv")
    press(page, "Train and rank")
    card = load_model(dashboard.workspace.runs()[0].model_path).card
    overview, low = page.locator(".st-key-overview"), card.tiers[-1].rate.value
    assert 0 < low < 0.01
    expect(overview).to_contain_text(f"{100 * low:.2g}%")
    expect(overview).to_contain_text("Not used: 1 row")


def test_corrections_are_remembered_and_problems_reported(page, dashboard, tmp_path):
    table = synthetic_wells(40, tested=False).table.rename(columns={"measured_depth_m": "Hole"})
    table["Hole"] = [*(f"{feet}" for feet in range(3000, 3039)), "deep"]
    table.to_csv(tmp_path / "march.csv", index=False)
    visit(page, dashboard, "/upload")
    upload(page, tmp_path / "march.csv")
    expect(page.get_by_text("Synthetic data")).to_be_visible()
    for label, option in {"Column": "Hole", "Read as": "Measured depth", "Unit": "ft"}.items():
        choose(page, label, option)
    press(page, "Correct")
    problems = pd.read_csv(download(page, "CSV", menu="Problem report"))
    assert [41, "Hole", "deep"] in problems[["row", "column", "value"]].to_numpy().tolist()

    table[:10].to_csv(tmp_path / "april.csv", index=False)
    visit(page, dashboard, "/upload")
    upload(page, tmp_path / "april.csv")
    expect(page.get_by_text("Your corrections for an earlier file")).to_be_visible()
    press(page, "Rank wells")
    assert dashboard.workspace.runs()[0].inputs().options.mapping == {"Hole": "measured_depth_m:ft"}


def test_test_results_come_from_a_second_file_and_training_survives_a_refresh(page, dashboard, tmp_path):
    table = synthetic_wells(3_000, tested=True).table
    table.drop(columns=["label", "test_date"]).to_csv(tmp_path / "wells.csv", index=False)
    reports = table[["licence", "label"]][:2_500].set_axis(["02.Licence Number", "Classification"], axis=1)
    reports.to_csv(tmp_path / "reports.csv", index=False)
    visit(page, dashboard, "/upload")
    upload(page, tmp_path / "wells.csv")
    upload(page, tmp_path / "reports.csv", nth=1)
    expect(page.get_by_text("2,500 of 3,000 wells have a test result")).to_be_visible()
    page.get_by_role("button", name="Train and rank").click()
    expect(page.get_by_test_id("stProgress")).to_be_visible()
    page.reload()
    settle(page)
    go(page, "Wells")
    press(page, "Filters")
    page.get_by_text("Only wells with no test result").click()
    expect(page.get_by_text("500 of 3,000 wells")).to_be_visible()


def test_a_late_progress_poll_does_not_blank_the_ranking(page, dashboard, tmp_path):
    """A busy browser still polls the upload page's job when the server has moved on to Wells."""
    polls, late = [], []

    def relay(browser_side):
        server_side = browser_side.connect_to_server()

        def from_browser(frame):
            if BackMsg.FromString(frame).rerun_script.is_auto_rerun:
                polls.append(frame)
            server_side.send(frame)

        def from_server(frame):
            shown = ForwardMsg.FromString(frame).new_session.page_script_hash
            if shown and polls and shown != BackMsg.FromString(polls[0]).rerun_script.page_script_hash:
                late.append(polls.pop())
                polls.clear()
                server_side.send(late[-1])
            browser_side.send(frame)

        browser_side.on_message(from_browser)
        server_side.on_message(from_server)

    page.route_web_socket("**/stream", relay)
    synthetic_wells(1_500, tested=True).table.to_csv(tmp_path / "history.csv", index=False)
    visit(page, dashboard, "/upload")
    upload(page, tmp_path / "history.csv")
    press(page, "Train and rank")
    expect(page.get_by_text("1,500 of 1,500 wells")).to_be_visible()
    assert late


def test_a_bad_file_gets_a_message_that_names_the_cause(page, dashboard, tmp_path):
    tested = synthetic_wells(300, tested=True).table
    files = {
        "is empty": (b"", None),
        "PDF": (b"%PDF-1.7\n\x00\x01\x02", None),
        "0 serious": (tested.assign(label="non serious"), "Train and rank"),
        "at least 20": (tested[:30], "Train and rank"),
    }
    visit(page, dashboard, "/upload")
    for number, (cause, (content, button)) in enumerate(files.items()):
        path = tmp_path / f"{number}.csv"
        path.write_bytes(content if isinstance(content, bytes) else table_bytes(content, ".csv"))
        upload(page, path)
        if button:
            press(page, button)
        expect(page.get_by_test_id("stAlertContentError")).to_contain_text(cause)
    assert dashboard.workspace.runs() == dashboard.workspace.models() == []


def test_a_users_text_stays_text(page, dashboard, rank, tmp_path):
    words, fetched = "@@=( ![](/fetched) **b** <img src=/fetched> :smile: $x$ www.a.test", []
    page.on("request", lambda request: "fetched" in request.url and fetched.append(request.url))
    table = synthetic_wells(30, tested=False).table.astype({"formation": str})
    table["well_id"] = [f"{words} {number}" for number in range(30)]
    table["licensee"] = table["formation"] = table[words] = words
    rank(table, f"{words}.csv")
    table.to_csv(tmp_path / "*a* ![](fetched).csv", index=False)

    def shown(selector):
        assert page.locator('[data-testid="stMain"] :is(img, .katex, a[href*="a.test"])').count() == 0
        return page.locator(selector).inner_text().replace("\u2060", "")

    visit(page, dashboard)
    click_place(page, *table[["latitude", "longitude"]].dropna().iloc[0])
    assert words in shown(".st-key-well")
    go(page, "Workspace")
    assert f"{words}.csv" in shown(".st-key-runs")
    go(page, "Upload")
    upload(page, tmp_path / "*a* ![](fetched).csv")
    assert "30 wells read from 30 rows" in shown('[data-testid="stMain"]')
    assert not fetched


def test_no_page_asks_anything_of_another_machine(page, dashboard, demo_run):
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    visit(page, dashboard)
    click_point(page)
    for title in ("Upload", "Well model", "Groundwater", "Water model", "Field plan", "Field results"):
        go(page, title)
        expect(page.get_by_test_id("stAlertContentError")).to_have_count(0)
    assert any(url.endswith("outlines/borders.json") for url in asked)
    assert [url for url in asked if not url.removeprefix("blob:").startswith((dashboard.url, "data:"))] == []


def test_runs_are_reopened_and_deleted_even_under_another_tab(page, dashboard, rank, browser):
    rank(synthetic_wells(30, tested=False).table)
    visit(page, dashboard)
    expect(page.get_by_text("30 of 30 wells")).to_be_visible()
    with tab(browser, dashboard) as other:
        visit(other, dashboard, "/workspace")
        press(other, "Delete")
        press(other, "Delete for good")
        assert [run.rows for run in dashboard.workspace.runs()] == [1_500]
        press(other, "Open")
        expect(other.get_by_text("1,500 of 1,500 wells")).to_be_visible()
    press(page, "Set a cut-off")
    expect(page.get_by_text("1,500 of 1,500 wells")).to_be_visible()


def test_a_model_file_goes_out_and_in_and_a_damaged_one_is_refused(page, dashboard, tmp_path):
    (tmp_path / "cut.model").write_bytes(builtin_model().to_bytes()[:-100])
    builtin_model().save(tmp_path / "whole.model")
    visit(page, dashboard, "/upload")
    upload(page, tmp_path / "cut.model")
    press(page, "Add the model")
    expect(page.get_by_test_id("stAlertContentError")).to_contain_text("damaged")
    upload(page, tmp_path / "whole.model")
    press(page, "Add the model")
    go(page, "Workspace")
    assert download(page, "Model file", menu="Details").read_bytes() == builtin_model().to_bytes()


def test_nothing_is_compressed_for_a_trip_within_one_machine(page, dashboard):
    response = page.goto(f"{dashboard.url}/outlines/land.json")
    assert response.ok and "content-encoding" not in response.all_headers()
