import openpyxl
import pytest

from leakcore.campaign import LeakRate, PlanSettings, crew_table, make_plan, summary, write_plan
from leakcore.campaign.sheet import about
from leakcore.tables.writing import FORMATS
from leakcore.wells.reading.fields import FROM_UWI
from tests.tables.formats.readers import READERS


@pytest.fixture
def plan(scores):
    scores.loc[0, ["well_id", "licensee", "location_source"]] = ["00420", "=SUM(1)", FROM_UWI]
    scores.loc[1, "licensee"] = "<b>&"
    return make_plan(scores, PlanSettings(6, trip_size=3, excluded={"W003": "<i>flooded"}))


@pytest.mark.parametrize("extension", FORMATS)
def test_every_format_gives_crews_the_same_list(plan, tmp_path, extension):
    write_plan(plan, path := tmp_path / f"plan{extension}")
    rows = READERS[extension](path)
    if extension == ".html":  # On paper, wells follow their trips.
        rows = sorted(rows, key=lambda row: int(row["visit"]))
    assert [row["well_id"] for row in rows] == ["00420", "W002", "W004", "W005", "W006", "W007"]
    assert [float(row["latitude"]) for row in rows] == pytest.approx(
        plan.wells["latitude"].tolist(), abs=1e-9
    )
    first, guard = rows[0], "'" if extension in (".csv", ".tsv") else ""
    assert (first["licensee"], rows[1]["licensee"]) == (f"{guard}=SUM(1)", "<b>&")
    carried = [first[name] for name in ("licence", "tier", "reasons", "location_source", "chosen_because")]
    assert carried == ["0000000", "test first", "old", FROM_UWI, "rank"]
    assert not any(row[name] for row in rows for name in ("result", "test_date", "field_notes"))


def test_the_workbook_says_where_it_came_from_and_what_it_means(plan, tmp_path):
    write_plan(plan, tmp_path / "plan.xlsx", {"Input SHA-256": "abc123"})
    book = openpyxl.load_workbook(tmp_path / "plan.xlsx")
    about = dict(book["About"].values)
    assert (about["Model"], about["Input SHA-256"], about["Visits asked for"]) == ("made up", "abc123", "6")
    assert about["Excluded: W003"] == "<i>flooded"
    assert "has a serious leak" in about["calibrated_probability"]
    assert "Located approximately or by the bottom hole: 1 well" in about["Take note"]
    assert (
        book["Field plan"].data_validations.dataValidation[0].formula1
        == '"serious,non serious,no leak,no access,could not locate,repaired,not tested"'
    )


def test_a_synthetic_plan_says_so_at_the_top_of_the_printed_page(scores, tmp_path):
    write_plan(make_plan(scores.assign(synthetic=True), PlanSettings(3)), tmp_path / "plan.html")
    assert "<h1>Field plan (synthetic data)</h1>" in (tmp_path / "plan.html").read_text()


def test_a_priority_is_never_called_a_probability(scores):
    wells = scores[["rank", "well_id", "latitude", "longitude"]].assign(
        priority=101.0 - scores["rank"], Crew="A"
    )
    plan = make_plan(wells, PlanSettings(5, audit_share=0.2))
    table, words = crew_table(plan), f"{about(plan)} {summary(plan)}"
    assert (table["priority"][:4].tolist(), set(table["Crew"])) == ([100, 99, 98, 97], {"A"})
    assert "4 by priority" in words and "xpected" not in words
    assert "probabilit" not in f"{words} {list(table)}"


def test_a_users_own_column_called_priority_is_only_carried(scores):
    plan = make_plan(scores.assign(priority="High"), PlanSettings(2))
    assert (plan.by_priority, set(crew_table(plan)["priority"])) == (False, {"High"})


def test_a_plan_that_falls_short_says_why(scores):
    scores.loc[0, "latitude"] = None
    said = "\n".join(summary(make_plan(scores, PlanSettings(50, licensee_cap=1, leak_rate=LeakRate(0.1)))))
    assert "Only 31 of the 50 visits could be filled within the cap" in said
    assert "in no trip: 1 well" in said
    assert "The leak rate was not used" in said
