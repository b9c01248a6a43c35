import gpxpy
import openpyxl
import pandas as pd
import pytest

from leakcore.campaign import read_results
from leakcore.store.workspace import Workspace
from leakcore.tables.reading import Upload
from leakcore.tables.writing import FORMATS, write_table
from leakcore.water import history, read_samples
from leakcore.workflows import plans
from tests.campaign.conftest import scores  # noqa: F401
from tests.campaign.routing.test_selection import check_limits, short_search  # noqa: F401

pytestmark = pytest.mark.slow
WATER = """sample_id,site_id,sample_date,finding,measure_next,latitude,longitude
S1,<Farm>,2024-05-20,likely new gas,Measure d13C.,52.3,-114.2
"""
DAYS = ("--crew-days", 4, "--base", "52,-114")


@pytest.fixture
def plan(leakcore, scores, tmp_path):  # noqa: F811
    scores.loc[1, "latitude"] = None
    write_table(scores, tmp_path / "scores.csv")
    (tmp_path / "water.csv").write_text(WATER)

    def run(*options, out="plan.csv", status=0):
        water = ("--water", tmp_path / "water.csv")
        outcome = leakcore("plan", tmp_path / "scores.csv", "-o", tmp_path / out, *water, *options)
        assert outcome.status == status, outcome.err
        return outcome.out + outcome.err

    return run


def test_each_crew_gets_its_days_and_hands_back_its_workbook(plan, tmp_path):
    said = plan(*DAYS, "--crews", 2, "--day-cost", 1000, "--each-crew", tmp_path / "crews")
    assert (
        "1 water stop in 4 crew-days" in said and "cost 4,000" in said and "W002: rank 2; no location" in said
    )
    table = pd.read_csv(tmp_path / "plan.csv")
    assert table.groupby("crew")["day"].nunique().to_dict() == {"Crew 1": 2, "Crew 2": 2}
    own = table[table["crew"] == "Crew 1"]
    names = own["well_id"].fillna(own["site_id"]).tolist()
    routes = gpxpy.parse((tmp_path / "crews/crew_1.gpx").read_text()).routes
    assert [route.name for route in routes] == ["Day 1", "Day 3"]
    assert [point.name for route in routes for point in route.points] == names
    page = (tmp_path / "crews/crew_1.html").read_text()
    assert page.count('<svg class="map"') == 2 and "&lt;Farm&gt;" in page and "Measure d13C." in page
    assert [well for well in table["well_id"].dropna() if well in page] == own["well_id"].dropna().tolist()

    book = openpyxl.load_workbook(tmp_path / "crews/crew_1.xlsx")
    column = [cell.value for cell in book["Field plan"][1]].index("result") + 1
    for row in range(len(own)):
        book["Field plan"].cell(row + 2, column, "no leak")
    book.save(tmp_path / "crews/crew_1.xlsx")
    found = read_results(tmp_path / "crews/crew_1.xlsx").data
    assert (len(found), set(found["crew"])) == (len(own) - 1, {"Crew 1"})
    assert "has been filled in" in plan(*DAYS, "--each-crew", tmp_path / "crews", status=2)


@pytest.mark.parametrize("extension", FORMATS)
def test_days_are_written_in_any_format_and_again(plan, tmp_path, extension):
    for _ in range(2):
        plan(*DAYS, out=f"plan{extension}")
    assert (tmp_path / f"plan{extension}").stat().st_size


def test_a_well_without_a_location_is_named_and_does_not_block_gpx(plan, tmp_path):
    assert 'no point for "W002"' in plan("--visits", 3, out="plan.gpx")
    gpx = gpxpy.parse((tmp_path / "plan.gpx").read_text())
    assert [point.name for point in gpx.waypoints] == ["W001", "W003"]
    assert "Without a location: W002" in gpx.description


def test_the_register_keeps_the_days_and_reserves_wells_and_sites(plan, scores, tmp_path):  # noqa: F811
    kept = (
        "--money",
        5000,
        "--day-cost",
        900,
        "--km-cost",
        1,
        "--base",
        "Red Deer",
        "--workspace",
        tmp_path / "w",
    )
    plan(*kept, "--issue")
    plan(*kept, out="second.csv")
    workspace = Workspace(tmp_path / "w")
    second, first = plans.all_plans(workspace)
    assert not set(first.well_ids) & set(second.well_ids)
    assert (len(first.plan.sites), len(second.plan.sites)) == (1, 0)
    assert (
        plans.PlanExport.of(first).table["day"].tolist() == pd.read_csv(tmp_path / "plan.csv")["day"].tolist()
    )
    assert first.gave(again := first.repeat(scores)) and again.effort == first.plan.effort
    assert "0 of 1 water site sampled." in first.progress().summary()
    lab = f"Site,Date,CH4 (mg/L)\n<farm>,{pd.Timestamp.today():%Y-%m-%d},3\n"
    history.add_samples(workspace.register(), read_samples(Upload("lab.csv", lab.encode())))
    assert "1 of 1 water site sampled." in first.progress().summary()

    shorter = plans.remove_visits(workspace, plans.copy_plan(workspace, second), [1, 2])
    added = plans.add_visit(workspace, shorter, scores, second.well_ids[0], "complaint")
    for saved in (first, second, shorter, added):
        check_limits(saved.plan)
        assert saved.plan.outlook.measure == "money"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ((), "Give a budget"),
        (("--crew-days", 3), "needs a base"),
        (("--visits", 3, *DAYS), "does not go with"),
        ((*DAYS, "--trip-size", 3), "needs --visits"),
        (("--crew-days", 3, "--base", "52,114"), "minus sign"),
    ],
)
def test_a_budget_that_cannot_be_used_is_one_message(plan, options, message):
    assert message in plan(*options, status=2)
