import pandas as pd
from playwright.sync_api import expect

from leakcore.ui.figures.style import CRIMSON, ORANGE
from tests.browser.driving import (
    choose,
    click_point,
    download,
    go,
    open_tab,
    press,
    search,
    settle,
    upload,
    visit,
)
from tests.water.waters import FRESH, demo


def test_washington_county_unedited_trains_scores_maps_and_exports(page, dashboard, reference):
    visit(page, dashboard, "/groundwater")
    upload(page, reference / "water" / "washington_county_pa.csv")
    press(page, "Train and screen")
    expect(page.get_by_text("of 5,485 samples")).to_be_visible()

    click_point(page, ORANGE)
    expect(page.get_by_text("pairs expect less than 10 mg/L of methane")).to_be_visible()
    for chart in ("vote", "chemistry", "piper", "pairs"):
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
    page.get_by_text("≥ 0.8").click()
    settle(page)
    listed = pd.read_csv(download(page, "CSV"))
    assert set(listed["status"]) == {"likely anomalous"}
    assert listed["synthetic"].all()

    page.get_by_placeholder("Sample or site").fill(listed["site_id"].mode()[0])
    page.keyboard.press("Enter")
    settle(page)
    click_point(page, CRIMSON)
    expect(page.locator(".st-key-history .main-svg").first).to_be_visible()

    search(page, "no such site")
    press(page, "Show all samples")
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


def test_a_second_file_of_wells_gives_distances_and_a_filter(page, dashboard, tmp_path):
    name = "![](x.png) *a* <b>"
    places = [{"sample_id": name, "latitude": 54.0}, {"sample_id": "far", "latitude": 54.5}]
    pd.DataFrame([FRESH | {"longitude": -115.0} | place for place in places]).to_csv(
        tmp_path / "s.csv", index=False
    )
    (tmp_path / "wells.csv").write_text("well_id,latitude,longitude\nW1,54.01,-115\n")
    visit(page, dashboard, "/groundwater")
    upload(page, tmp_path / "s.csv")
    expect(page.get_by_text("Too few samples to train on")).to_be_visible()
    page.get_by_text("Distances to oil and gas wells").click()
    settle(page)
    choose(page, "Wells", "Another file")
    upload(page, tmp_path / "wells.csv", nth=2)
    press(page, "Screen samples")

    press(page, "Filters")
    page.get_by_text("Only those with a well within 5 km").click()
    page.keyboard.press("Escape")
    settle(page)
    assert pd.read_csv(download(page, "CSV"))[["sample_id", "nearest_well"]].to_numpy().tolist() == [
        [name, "W1"]
    ]
    click_point(page, CRIMSON)
    expect(page.get_by_text("The nearest is W1, 1.1 km away")).to_be_visible()
    assert name in page.locator(".st-key-sample").inner_text().replace("\u2060", "")


def test_a_file_in_wrong_units_is_stopped_with_the_cause(page, dashboard, tmp_path):
    table = demo().table.head(50).rename(columns={"Cl (mg/L)": "Cl (meq/L)"})
    table.to_csv(tmp_path / "s.csv", index=False)
    visit(page, dashboard, "/groundwater")
    upload(page, tmp_path / "s.csv")
    expect(page.get_by_text("The ions do not balance")).to_be_visible()
    expect(page.get_by_text("Screen samples", exact=True)).to_have_count(0)
