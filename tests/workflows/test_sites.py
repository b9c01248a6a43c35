import pandas as pd
import pytest

from leakcore.campaign.orders import EXCLUDE, orders_in_force, set_order
from leakcore.demo.wells import synthetic_wells
from leakcore.errors import LeakcoreError
from leakcore.store.inputs import Inputs
from leakcore.store.workspace import Workspace
from leakcore.tables.reading import Upload
from leakcore.ui.figures.site import bernard_figure, history_figure
from leakcore.ui.reports.site import site_report, wells_block
from leakcore.water import Thresholds, read_samples
from leakcore.wells import read_wells
from leakcore.workflows import sites
from leakcore.workflows.results import add_tests
from leakcore.workflows.water import repeat_run, score_and_save
from tests.water.waters import COMPLAINT, COMPLAINT_FINDINGS, complaint_one_at_a_time

pytestmark = pytest.mark.slow


def screen(workspace, data):
    return score_and_save(workspace, Inputs(Upload("lab.csv", data)))


def findings(workspace):
    return dict(sites.current_sites(workspace)[["site", "finding"]].to_numpy())


@pytest.fixture
def workspace(tmp_path):
    return Workspace(tmp_path / "workspace")


@pytest.fixture
def complaint(workspace):
    screen(workspace, (COMPLAINT / "complaint_samples.csv").read_bytes())
    sites.add_nearby_wells(workspace, read_wells(COMPLAINT / "complaint_wells.csv"))
    return workspace


@pytest.mark.parametrize("step", [1, -1])
def test_samples_that_come_one_at_a_time_in_any_order_give_the_same_findings(workspace, step):
    runs = [screen(workspace, data) for data in complaint_one_at_a_time()[::step]]
    assert findings(workspace) == COMPLAINT_FINDINGS
    if step == 1:
        assert runs[2].results()[["finding", "baseline_CH4"]].values.tolist() == [["likely new gas", 0.02]]


def test_a_correction_an_undo_and_a_repeat_change_the_sites_and_no_saved_run(workspace):
    header = b"Sample,Site,Date,Methane (mg/L)\n"
    screen(workspace, header + b"1,Mw-3,2019-05-20,0.1\n")
    run = screen(workspace, later := header + b"2,MW-3,2024-05-20,9\n")
    screen(workspace, later)
    assert sites.current_sites(workspace)[["finding", "samples"]].values.tolist() == [["possibly new gas", 2]]
    screen(workspace, header + b"1,Mw-3,2019-05-20,10\n")
    assert findings(workspace) == {"MW-3": "no sign of new gas"}
    pd.testing.assert_frame_equal(repeat_run(run), run.results(), check_dtype=False)
    workspace.register().undo_import(3)
    assert findings(workspace) == {"MW-3": "possibly new gas"}


def test_visits_that_share_only_a_sample_id_and_place_share_a_history(workspace):
    header = b"Sample ID,Latitude,Longitude,Date,Methane (mg/L)\n"
    screen(workspace, header + b"Mw-3,41.73,-75.88,2019-05-20,0.1\nMW-4,41.73,-75.88,2019-05-20,0.1\n")
    run = screen(workspace, header + b"MW-3,41.73,-75.88,2024-05-20,9\nMW-5,41.73,-75.88,2024-05-20,9\n")
    assert run.results()["finding"].tolist() == ["possibly new gas", "no sign of new gas"]
    assert sites.open_sites(workspace).name_of(run.results().iloc[0]) == "MW-3"


def test_the_pad_leads_site_as_wells_and_a_leak_moves_a_well_up(complaint):
    case = sites.open_sites(complaint).case("site a")
    assert case.wells["well_name"][:2].tolist() == ["NEW PAD 1H", "NEW PAD 2H"]
    assert case.neighbours["site"].tolist() == ["Site E", "Site B", "Site D", "Site C"]
    figure = history_figure(case)
    assert {trace.mode for trace in figure.data} == {"markers"}
    assert pd.to_datetime(figure.data[-1].x).strftime("%Y-%m-%d").tolist() == ["2026-06-01", "2026-06-20"]

    sixth = case.wells["well_id"][5]
    add_tests(complaint, Upload("t.csv", f"API,Test date,Result\n{sixth},2025-03-20,serious\n".encode()))
    third = wells_block(sites.open_sites(complaint).case("Site A")).frame.iloc[2]
    assert (third["ID"], third["Leak history"]) == (sixth, "serious and open, 2025-03-20")


def test_wells_go_to_the_plan_once_and_an_excluded_one_is_named(complaint):
    case = sites.open_sites(complaint).case("Site A")
    keys = case.wells["well_key"][:3].tolist()
    set_order(complaint.register(), keys[2], "third", EXCLUDE, "No access")
    for _ in range(2):
        said = sites.send_wells_to_plan(complaint, case, keys)
    assert said == [
        "The next plan must visit 2 wells for Site A.",
        'Excluded from plans, and so not sent: "third".',
    ]
    assert len(orders_in_force(complaint.register())) == 3


def test_thresholds_hold_for_the_sites_and_later_screenings(complaint):
    sites.set_thresholds(complaint, Thresholds(rise_mg_l=10), radius_km=0.3)
    assert findings(complaint)["Site B"] == "possibly new gas"
    assert len(sites.open_sites(complaint).case("Site A").wells) == 2
    run = screen(complaint, complaint_one_at_a_time()[4])
    sites.set_thresholds(complaint, Thresholds())
    assert repeat_run(run)[["finding", "nearby_radius_km"]].values.tolist() == [["possibly new gas", 0.3]]
    assert findings(complaint) == COMPLAINT_FINDINGS


def test_a_wells_gas_is_plotted_and_is_no_water_site(complaint):
    gas = Upload(
        "g.csv", b"API,C1 (mol %),C2 (mol %),d13C CH4\n37-115-90000,96,2,-30\n37-115-90003,96,2,-31\n"
    )
    assert [sites.add_well_gas(complaint, read_samples(gas)).new for _ in range(2)] == [True, False]
    [trace] = bernard_figure(sites.open_sites(complaint).case("Site A")).select_traces(
        {"name": "nearby wells' gas"}
    )
    assert (list(trace.text), list(trace.x), list(trace.y)) == (["37-115-90000"], [-30], [48])
    assert findings(complaint) == COMPLAINT_FINDINGS


def test_synthetic_wells_are_refused_beside_real_sites(complaint):
    with pytest.raises(LeakcoreError, match="synthetic, and cannot stand beside real"):
        sites.add_nearby_wells(complaint, synthetic_wells(20, tested=False).reading())


def test_one_id_at_two_places_is_doubted(workspace):
    screen(
        workspace,
        b"Site,Latitude,Longitude,Date,CH4\nW,41.5,-75.5,2019-05-20,0.1\nW,42.5,-75.5,2024-05-20,9\n",
    )
    assert "111.2 km apart" in sites.open_sites(workspace).case("W").cautions()[0]


@pytest.mark.parametrize(
    ("file", "said"),
    [
        (b"Site,CH4\n<b>W,40\n", "no dated result"),
        (b"Site,Date,CH4\n<b>W,2020-05-20,ND\n", "no location"),
        (
            b"Site,Latitude,Longitude,C1 (mol %),C2 (mol %),d13C CH4\n<b>W,41.5,-75.5,90,3,-40\n",
            "no oil or gas well",
        ),
    ],
)
def test_a_report_says_what_a_sparse_site_lacks_and_its_name_stays_text(workspace, file, said):
    screen(workspace, file)
    page = site_report(sites.open_sites(workspace).case("<b>W"))
    assert said in page
    assert "<b>W" not in page and "\\u003cb\\u003eW" not in page
