"""The reports by command, against counts made by hand and against the exports."""

import pandas as pd
import pytest

from leakcore.campaign import PlanSettings
from leakcore.campaign.routing.budget import CrewBudget
from leakcore.campaign.sheet import about
from leakcore.store.inputs import Inputs
from leakcore.store.workspace import Workspace
from leakcore.tables.reading import ReadOptions, Upload
from leakcore.wells.runs import score_and_save
from leakcore.workflows.plans import keep_plan, propose
from leakcore.workflows.priority import remember_recipe
from leakcore.workflows.register import add_samples, add_wells, undo_import
from tests.workflows.programme import ODD, Printed, ago, programme, record, upload, wells_file

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    return programme(tmp_path_factory.mktemp("programme"))


@pytest.fixture
def empty(tmp_path):
    return Workspace(tmp_path / "workspace")


@pytest.fixture
def written(leakcore, tmp_path):
    """Run a command on a workspace, and read back its report or its table."""

    def run(workspace, *words):
        is_report = words[0] == "report" and words[-1] != ".csv"
        path = tmp_path / ("out.html" if is_report else "out.csv")
        ran = leakcore(*(word for word in words if word != ".csv"), "-o", path, "--workspace", workspace.root)
        assert ran.status == 0, ran.err
        return Printed(path.read_text(encoding="utf-8")) if is_report else pd.read_csv(path)

    return run


def changes(page):
    return {name: figures for name, *figures in page.table("Change").to_numpy().tolist()}


def test_a_briefing_has_the_figures_counted_by_hand(shared, written):
    page = written(shared, "report", "briefing", "--since", ago(30))
    assert page.facts["Measured flow stopped"] == ["120.5 m³/d", "Measured at 1 of 2 repaired wells"]
    assert "7 tested wells, 5 had a serious leak: 3 still open, 1 repaired, and 1 no longer" in page.text
    assert changes(page) == {
        "Wells, by when they were imported": ["0", "10", "+10"],
        "Tests": ["8", "12", "+4"],
        "Wells ever found serious": ["4", "5", "+1"],
        "Serious leaks open": ["2", "3", "+1"],
        "Repairs overdue": ["2", "1", "-1"],
        "Wells repaired": ["2", "2", "none"],
        "Measured flow stopped, m³/d": ["40", "120.5", "+80.5"],
        "Water samples": ["2", "3", "+1"],
        "Sites with likely new gas": ["0", "0", "none"],
        "Sites with possibly new gas": ["0", "1", "+1"],
    }


def test_a_briefing_and_the_licensees_equal_the_exports(shared, written):
    page, licensees = written(shared, "report", "briefing"), written(shared, "report", "licensees", ".csv")
    wells, tests, samples = (written(shared, "export", name) for name in ("wells", "tests", "samples"))
    leaks, sites = written(shared, "wells", "leaks"), written(shared, "water", "sites")
    tested = tests["result"].isin(["serious", "non serious", "no leak"]).sum()
    assert f"{len(wells)} wells, {tested} tests and {len(samples)} water samples" in page.text
    assert page.facts["Serious leaks open"] == [
        f"{len(leaks)}",
        f"{leaks['overdue'].sum()} overdue for repair",
    ]
    assert f"{leaks['flow_rate_m3_d'].sum()} m³/d in all" in page.text
    longest = page.table("Days open")
    assert longest[["Well", "Found"]].to_numpy().tolist() == leaks[["well_id", "found"]].to_numpy().tolist()
    assert all(
        f"{count} {finding}" in page.text for finding, count in sites["finding"].value_counts().items()
    )
    assert licensees.filter(regex="wells|tests|open_|overdue").sum().to_dict() == {
        "wells": len(wells),
        "tests": tested,
        "tested_wells": wells["label"].count(),
        "serious_wells": (wells["label"] == "serious").sum(),
        "open_leaks": len(leaks),
        "overdue_repairs": leaks["overdue"].sum(),
    }
    printed = written(shared, "report", "licensees").table("Licensee")
    assert printed["Serious"].astype(int).tolist() == licensees["serious_wells"].tolist() == [3, 1, 0, 1]
    assert printed["Serious rate"].tolist() == ["75% (30% to 95%)", "50% (9.5% to 91%)", "", ""]


def test_a_licensee_s_list_joins_its_spellings_and_names_no_other(shared, written):
    page = written(shared, "report", "licensee", "bow  ltd", "--since", ago(30))
    wells = written(shared, "report", "licensee", "bow ltd", ".csv")
    listed = [*page.table("Days open")["Well"], *page.table("Last result")["Well"]]
    assert listed == wells["well_id"].tolist() == ["W0", "W2", "W1", "W3"]
    assert page.facts["Serious rate"] == ["75%", "95% interval 30% to 95%"]
    assert changes(page)["Tests"] == ["5", "8", "+3"]
    assert "Also spelled: BOW LTD" in page.text and "Idle Oil" not in page.text


def test_a_dossier_has_the_run_s_score_and_what_lies_nearby(shared, written):
    [run], page = shared.runs(), written(shared, "report", "well", "w1", "--since", ago(30))
    scored = run.results().set_index("well_id").loc["W1"]
    assert page.facts["Score"][0] == f"{scored['balanced_probability']:.2f}"
    assert page.facts["Priority"][1] == "Rank 2 of 10"
    assert page.table("Standing")["Result"].tolist() == ["serious", "serious", "repaired", "no leak"]
    assert "or later: 2 events" in page.text and run.input_sha256 in page.text
    near = page.table("Worst result").set_index("Well")["Distance"]
    assert (len(near), near["W0"], near["W8"]) == (8, "222 m", "1.6 km")
    assert page.table("Site")["Finding"].tolist() == ["possibly new gas"]
    assert page.table("Layer").iloc[0].tolist()[:3] == ["<homes>", "719 m", "1"]
    assert len(page.page.select(".chart")) == 2

    remember_recipe(run, None)
    page = written(shared, "report", "well", "W9")
    assert "Tier" in page.facts and "has no location" in page.text and "No test, visit" in page.text


@pytest.mark.parametrize("words", [["briefing"], ["well", "W4"], ["licensee", ODD], ["licensees"]])
def test_users_text_stays_text_and_real_data_is_not_called_synthetic(shared, written, words):
    page = written(shared, "report", *words)
    assert ODD[:25] in page.text and not page.page.select("img, homes, [onerror]")
    assert "Synthetic data" not in page.text


@pytest.mark.parametrize("words", [["briefing"], ["well", "A"], ["licensee", "Bow"], ["licensees"]])
def test_synthetic_data_is_marked(empty, written, words):
    add_wells(empty, Upload("a.csv", b"well_id,licensee,Result,synthetic\nA,Bow,serious,true\n"))
    assert "Synthetic data." in written(empty, "report", *words).text
    assert written(empty, "report", "licensees", ".csv")["synthetic"].all()


def test_found_and_expected_are_the_plan_s_own(empty, written):
    add_wells(empty, wells_file())
    scores = pd.DataFrame({"rank": [1, 2, 3, 4], "well_id": ["W0", "W1", "W2", "W3"]}).assign(
        balanced_probability=0.9,
        calibrated_probability=[0.6, 0.5, 0.4, 0.1],
        probability_of="serious leak",
        latitude=[52.2, 52.3, 52.4, 52.5],
        longitude=-113.8,
    )
    saved = keep_plan(empty, propose(empty, scores, PlanSettings(3)), "Spring <b>", issue=True)
    record(empty, [("W0", 0, "serious", 5), ("W1", 0, "no leak", None), ("W2", 0, "no access", None)])
    keep_plan(empty, propose(empty, scores, PlanSettings(1)), "Autumn")
    page = written(empty, "report", "briefing")
    expected, interval = page.facts["Expected serious leaks"]
    assert expected == "1.5" and f"{expected} ({interval})" in about(saved.plan)["Expected"]
    assert page.table("Not reached").to_numpy().tolist() == [
        ["Spring <b>", "issued", "2 of 3", "1", "1", "1 of 2", "1.1 (90% interval 0 to 2)"]
    ]
    assert "Autumn (draft)" in written(empty, "report", "briefing", "--plan", "autumn").text


def test_a_plan_s_cost_is_that_of_its_export(empty, written):
    wells = add_wells(empty, wells_file()).reading.data[["well_id", "latitude", "longitude"]]
    scores = wells.assign(rank=range(1, 11), priority=range(100, 90, -1))
    budget = CrewBudget(((52.2, -113.8),), days=2, day_hours=4, day_cost=1_500, test_cost=100)
    saved = keep_plan(empty, propose(empty, scores, PlanSettings(budget=budget)))
    page, exported = written(empty, "report", "briefing"), about(saved.plan)["Plan"]
    assert [page.facts[name][0] for name in ("Visits", "Crew-days", "Cost")] == ["4", "2", "3,400"]
    assert exported.startswith("4 visits in 2 crew-days") and "cost 3,400" in exported
    assert page.facts["Crew-days"][1].lower() in exported
    assert page.facts["Expected serious leaks"][0] == "No forecast"
    assert len(page.page.select("polyline")) == 2


def test_reports_follow_retirement_unknown_wells_and_an_undone_file(empty, written):
    add_wells(empty, wells_file())
    results = record(empty, [("W0", 200, "serious", 5), ("W1", 3, "no leak", None), ("X", 3, "serious", 1)])
    add_wells(empty, wells_file(slice(1, None)), mode="replace")
    table = written(empty, "report", "licensees", ".csv")
    assert table[["wells", "open_leaks"]].iloc[[0, -1]].to_numpy().tolist() == [[3, 1], [1, 1]]
    assert "Retired from the register" in written(empty, "report", "well", "W0").text
    assert "No saved run holds this well" in written(empty, "report", "well", "X").text
    undo_import(empty, results.id)
    assert "No well has a test result yet" in written(empty, "report", "briefing").text
    assert written(empty, "report", "licensee", "Bow Ltd").facts["Serious leaks open"][0] == "0"


def test_a_register_of_water_alone_or_of_a_bare_well_has_its_reports(empty, written):
    add_samples(empty, upload("lab.csv", {"Site": ["A"], "Date": [ago(3)], "Methane (mg/L)": [40]}))
    assert "immediate action at 1 site" in written(empty, "report", "briefing").text
    score_and_save(empty, Inputs(Upload("a.csv", b"well_id,well_name\nA,First\n")))
    assert written(empty, "report", "well", "A").facts["Tier"][0] == "Not scored"


def test_colorado_s_operators_against_a_plain_count_of_the_file(reference, empty, written):
    path = reference / "wells" / "colorado_integrity_tests.csv"
    add_wells(
        empty,
        path,
        ReadOptions({"Form.Status": "label"}, values={"APPROVED": "no leak", "FAILED": "serious"}),
    )
    table = written(empty, "report", "licensees", ".csv").set_index("licensee")
    assert (table["wells"].sum(), table["serious_wells"].sum()) == (2_211, 87)
    raw = pd.read_csv(path)
    raw = raw.assign(failed=raw["Form.Status"].str.strip().str.upper() == "FAILED")
    sold = raw["Operator"][raw.groupby("API_Number")["Operator"].transform("nunique") > 1]
    wells = raw[~raw["Operator"].isin(sold)].groupby(["Operator", "API_Number"])["failed"].any()
    rates = wells.groupby("Operator").mean()
    assert len(rates) > 50
    assert table["serious_rate"][rates.index].tolist() == pytest.approx(rates.tolist(), abs=1e-4)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["briefing", "--since", ago(-1)], "has not"),
        (["briefing", "--plan", "Spring"], 'no plan "Spring"'),
        (["well", "W77"], "not the ID or licence"),
        (["licensee", "Bow"], 'Did you mean "Bow Ltd."'),
    ],
)
def test_refusals_name_their_cause_and_write_nothing(shared, leakcore, tmp_path, words, message):
    ran = leakcore("report", *words, "-o", tmp_path / "a.html", "--workspace", shared.root)
    assert (ran.status, message in ran.err, (tmp_path / "a.html").exists()) == (2, True, False)
