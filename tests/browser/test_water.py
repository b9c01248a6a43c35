import pandas as pd
import pytest
from playwright.sync_api import expect

from leakcore.campaign.orders import orders_in_force
from leakcore.ui.figures.style import ORANGE, VERMILION
from tests.browser.driving import (
    choose,
    click_point,
    download,
    enter,
    find_point,
    go,
    open_tab,
    press,
    search,
    settle,
    upload,
    visit,
)
from tests.water.waters import COMPLAINT, COMPLAINT_FINDINGS, FRESH, complaint_one_at_a_time, demo


def test_washington_county_unedited_trains_scores_maps_and_exports(page, dashboard, reference):
    visit(page, dashboard, "/groundwater")
    upload(page, reference / "water" / "washington_county_pa.csv")
    press(page, "Settings")
    expect(page.get_by_text("AUC alone ranks the pairs")).to_be_visible()
    expect(page.get_by_text("Weight of F1")).to_have_count(0)
    page.keyboard.press("Escape")
    press(page, "Train and screen")
    expect(page.get_by_text("of 5,485 sites")).to_be_visible()

    click_point(page, ORANGE)
    expect(page.get_by_text("pairs expect less than 10 mg/L of methane")).to_be_visible()
    for chart in ("vote", "chemistry-0", "chemistry-1", "pairs"):
        expect(page.locator(f".st-key-{chart} .main-svg").first).to_be_visible()

    scored = pd.read_csv(download(page, "CSV"))
    assert (len(scored), scored["likelihood"].count()) == (5485, 120)
    assert set(scored["model"]) == {"washington_county_pa"}
    assert (scored["likelihood"] >= 0.8).sum() <= 0.05 * 121

    visit(page, dashboard, "/water_model")
    auc = page.get_by_test_id("stMetric").filter(has_text="AUC").get_by_test_id("stMetricValue")
    assert float(auc.inner_text()) >= 0.98
    assert [len(kept("water")) for kept in (dashboard.workspace.models, dashboard.workspace.runs)] == [1, 1]


def test_the_demo_through_threshold_history_ensemble_and_regions(page, dashboard):
    visit(page, dashboard, "/groundwater")
    press(page, "Try a synthetic demo")
    expect(page.get_by_text("Synthetic data")).to_be_visible()
    press(page, "Likely")
    listed = pd.read_csv(download(page, "CSV"))
    assert set(listed["finding"]) == {"likely new gas"}
    assert listed["synthetic"].all()

    page.get_by_placeholder("Sample or site").fill(listed["site"][listed["samples"].idxmax()])
    page.keyboard.press("Enter")
    settle(page)
    expect(page.get_by_text("Methane at this site")).to_be_visible()

    search(page, "no such site")
    press(page, "Show all sites")
    expect(page.get_by_text("1,000 of 1,000 sites")).to_be_visible()
    choose(page, "List", "As screened")
    expect(page.get_by_text("3,000 of 3,000 samples")).to_be_visible()

    go(page, "Water model")
    expect(page.get_by_text("Washington County").first).to_be_visible()
    for tab, shown in [
        ("Features", "Features of the best"),
        ("Correlations", "Spearman"),
        ("Regions", "Fisher"),
    ]:
        open_tab(page, tab)
        expect(page.get_by_text(shown).first).to_be_visible()
    expect(page.get_by_text("Synthetic data")).to_be_visible()
    choose(page, "Compare by", "sampling year")
    rates = pd.read_csv(download(page, "CSV", menu="Download rates"))
    assert set(rates["group"]) == set(range(2012, 2022))
    enter(page, "Flagged from", "0.8")
    open_tab(page, "Pairs")
    report = download(page, "Download report", menu=None).read_text(encoding="utf-8")
    assert "Flagged rate by sampling year" in report and "a likelihood of 0.8 or more" in report


def test_a_second_file_of_wells_gives_distances_and_a_filter(page, dashboard, tmp_path):
    name = "![](x.png) *a* <b>"
    places = [{"sample_id": name, "latitude": 54.0}, {"sample_id": "lost", "CH4": 45, "longitude": None}]
    pd.DataFrame([FRESH | {"longitude": -115.0} | place for place in places]).to_csv(
        tmp_path / "s.csv", index=False
    )
    (tmp_path / "wells.csv").write_text("well_id,latitude,longitude\nW1,54.0003,-115\n")
    visit(page, dashboard, "/groundwater")
    upload(page, tmp_path / "s.csv")
    expect(page.get_by_text("Too few samples to train on")).to_be_visible()
    page.get_by_text("Add oil and gas wells").click()
    settle(page)
    upload(page, tmp_path / "wells.csv", nth=2)
    press(page, "Screen samples")

    press(page, "Filters")
    page.get_by_text("Only those with a well within 5 km").click()
    page.keyboard.press("Escape")
    settle(page)
    expect(page.get_by_text('("lost"), 1 for lack of a location')).to_be_visible()
    assert pd.read_csv(download(page, "CSV"))[["sample_id", "nearest_well"]].to_numpy().tolist() == [
        [name, "W1"]
    ]
    click_point(page, ORANGE)
    expect(page.get_by_text("The nearest is W1, 33 m away")).to_be_visible()
    assert name in page.locator(".st-key-sample").inner_text().replace("\u2060", "")


def test_a_file_in_wrong_units_is_stopped_with_the_cause(page, dashboard, tmp_path):
    table = demo().table.head(50).rename(columns={"Cl (mg/L)": "Cl (meq/L)"})
    table.to_csv(tmp_path / "s.csv", index=False)
    visit(page, dashboard, "/groundwater")
    upload(page, tmp_path / "s.csv")
    expect(page.get_by_text("The ions do not balance")).to_be_visible()
    expect(page.get_by_text("Screen samples", exact=True)).to_have_count(0)


@pytest.mark.parametrize("one_at_a_time", [False, True])
def test_the_complaint_from_its_files_to_a_plan(page, dashboard, tmp_path, one_at_a_time):
    files = (
        complaint_one_at_a_time() if one_at_a_time else [(COMPLAINT / "complaint_samples.csv").read_bytes()]
    )
    visit(page, dashboard, "/groundwater")
    for number, data in enumerate(files):
        (path := tmp_path / f"lab {number}.csv").write_bytes(data)
        if number:
            press(page, "Upload samples")
        upload(page, path)
        press(page, "Screen samples")
    sites = pd.read_csv(download(page, "CSV"))
    assert dict(sites[["site", "finding"]].to_numpy()) == COMPLAINT_FINDINGS
    assert (sites.at[0, "site"], sites.at[0, "samples"]) == ("Site A", 3)
    find_point(page, VERMILION, thickness=1)

    press(page, "Add wells")
    upload(page, COMPLAINT / "complaint_wells.csv")
    press(page, "Add to the register")
    press(page, "Dangerous")
    expect(page.get_by_text("1 of 5 sites")).to_be_visible()
    search(page, "Site A")
    expect(page.get_by_text("Methane rose from 0.02 to 34 mg/L")).to_be_visible()
    page.get_by_text("Open the site's case").click()
    settle(page)
    expect(page.get_by_role("heading", name="Site A")).to_be_visible()
    for chart in ("history", "gas-0", "gas-1", "vote", "pairs"):
        expect(page.locator(f".st-key-{chart} .main-svg").first).to_be_attached()
    find_point(page, ORANGE)
    press(page, "Send to the next plan")
    ordered = orders_in_force(dashboard.workspace.register())
    assert ordered["well_id"][:2].tolist() == ["37-115-90000", "37-115-90001"]
    assert set(ordered["reason"]) == {"Near water site Site A: likely new gas"}
    report = download(page, "Download report", menu=None).read_text(encoding="utf-8")
    assert report.index("<td>NEW PAD 1H") < report.index("<td>NEW PAD 2H") < report.index("<td>UNIT")

    page.reload()
    settle(page)
    choose(page, "Site", "Site D")
    expect(page.get_by_text("A Bernard plot needs")).to_be_visible()
    go(page, "Groundwater")
    press(page, "Thresholds")
    page.get_by_label("Change: rise in methane (mg/L)").fill("10")
    press(page, "Save thresholds")
    expect(page.get_by_text("Likely (2)")).to_be_visible()
