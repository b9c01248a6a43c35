"""The reports on paper, and from the dashboard."""

import re

import pandas as pd
from playwright.sync_api import expect

from leakcore.campaign import PlanSettings
from leakcore.campaign.routing.budget import CrewBudget
from leakcore.store.workspace import Workspace
from leakcore.ui.reports.briefing import briefing_report
from leakcore.workflows.briefing import briefing
from leakcore.workflows.plans import keep_plan, propose
from leakcore.workflows.register import add_samples, add_wells
from tests.browser.driving import choose, download, enter, go, tab, visit
from tests.workflows.programme import ODD, Printed, ago, programme, record, upload

LONG = "WESTERN MOUNTAIN WILDCAT HOLDINGS AND WORKOVERS OF NORTHERN ALBERTA"


def fullest(folder):
    """Every list overflows, every name is long, and every caution applies."""
    workspace, ids = Workspace(folder), [f"{number}-{LONG.replace(' ', '-')}" for number in range(60)]
    wells = pd.DataFrame({"well_id": ids, "licensee": [f"{number % 7} {LONG}" for number in range(60)]})
    wells = wells.assign(latitude=[None, *range(59)], longitude=-113.8, synthetic=True)
    wells["latitude"] = 50 + wells["latitude"] / 10
    add_wells(workspace, upload("wells.csv", wells))
    scores = wells.assign(rank=range(1, 61), balanced_probability=0.9, probability_of="serious, if it leaks")
    scores["calibrated_probability"] = [0.5, None] * 30
    by_days = PlanSettings(budget=CrewBudget(((54.5, -113.8),), days=2, day_cost=1_500))
    for number, settings in enumerate([*[PlanSettings(8)] * 4, by_days]):
        keep_plan(workspace, propose(workspace, scores, settings), f"{number} {LONG}", issue=True)
    events = [(well, 0, "serious", 123_456.789) for well in ids[:45]]
    record(workspace, [*events, *((well, 400, "serious", 123_456.789) for well in ids[50:])])
    record(workspace, [(ids[58], 0, "repaired", None), (ids[59], 0, "non serious", None)])
    sites = pd.DataFrame({"Site": ids[:8], "latitude": 52.0, "longitude": -113.0, "synthetic": True})
    samples = [sites.assign(Date=ago(days), **{"CH4 (mg/L)": ch4}) for days, ch4 in ((900, 0.1), (9, 45))]
    add_samples(workspace, upload("lab.csv", pd.concat(samples)))
    return workspace


def test_the_fullest_briefing_prints_on_two_sheets(browser, tmp_path):
    html = briefing_report(briefing(fullest(tmp_path)))
    assert [len(table.tbody.find_all("tr")) for table in Printed(html).page("table")] == [4, 4, 4, 4, 10]
    with tab(browser) as page:
        page.set_content(html)
        for paper in ("Letter", "A4"):
            printed = page.pdf(format=paper, path=tmp_path / f"{paper}.pdf")
            assert len(re.findall(rb"/Type /Page\b", printed)) == 2


def downloaded(page, name):
    return Printed(download(page, name, menu=None).read_text(encoding="utf-8"))


def test_each_report_comes_from_the_dashboard(page, dashboard):
    visit(page, dashboard, "/reports")
    expect(page.get_by_text("nothing to report")).to_be_visible()
    workspace = programme(dashboard.workspace.root)
    visit(page, dashboard, "/reports")
    expect(page.frame_locator("iframe").first.get_by_text("120.5 m³/d")).to_be_visible()
    assert downloaded(page, "briefing").facts["Serious leaks open"][0] == "3"
    record(workspace, [("W0", 0, "repaired", None)])
    enter(page, "Well ID or licence", "w0")
    assert downloaded(page, "dossier").facts["State"][0] == "Repaired"
    assert downloaded(page, "briefing").facts["Measured flow stopped"][0] == "470.5 m³/d"

    go(page, "Licensees")
    choose(page, "Licensee", ODD)
    assert downloaded(page, "this licensee").facts["Wells"][0] == "3"
    assert pd.read_csv(download(page, "(.csv)", "its wells"))["licensee"].tolist() == [ODD] * 3
    grid, third_row = page.get_by_test_id("stDataFrame").first, {"x": 150, "y": 116}
    expect(page.get_by_test_id("stPopoverBody")).to_have_count(0)
    grid.hover(position=third_row)
    grid.click(position=third_row, delay=100)
    expect(page.get_by_role("combobox", name="Licensee")).to_have_value("Idle Oil")

    visit(page, dashboard, "/?well=W2")
    assert downloaded(page, "Dossier").facts["Priority"][1] == "Rank 3 of 10"
