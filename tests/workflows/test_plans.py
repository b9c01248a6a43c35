from concurrent.futures import ThreadPoolExecutor
from datetime import date, timedelta

import numpy as np
import pandas as pd
import pytest

from leakcore import LeakcoreError, campaign
from leakcore.campaign import LeakRate, PlanSettings
from leakcore.campaign.orders import orders_in_force
from leakcore.campaign.plan_records import plans_of_well, reserved
from leakcore.store.inputs import Inputs
from leakcore.store.workspace import Workspace
from leakcore.tables.reading import Upload
from leakcore.tables.writing import table_bytes
from leakcore.wells.events import FROM_FIELD, WITH_WELLS
from leakcore.wells.history import add_tests
from leakcore.wells.importing import add_wells
from leakcore.wells.reading import read_tests, read_wells
from leakcore.workflows import plans
from leakcore.workflows.lists import Filter, OneOf, Threshold
from tests.campaign.conftest import scores  # noqa: F401

pytestmark = pytest.mark.slow


@pytest.fixture
def workspace(tmp_path):
    return Workspace(tmp_path / "workspace", "ana")


@pytest.fixture
def report(workspace):
    """Add (well, result, days ago) rows to the register, and give the import's ID."""

    def add(*rows, origin=FROM_FIELD):
        lines = [f"{well},{result},{date.today() - timedelta(days)}" for well, result, days in rows]
        reading = read_tests(Upload("tests.csv", "\n".join(["well_id,result,test_date", *lines]).encode()))
        number = workspace.register().add_import("tests", reading.name, reading.sha256, len(rows))
        add_tests(workspace.register(), reading.data, number, origin)
        return number

    return add


@pytest.fixture
def propose(workspace, scores):  # noqa: F811
    return lambda visits, **rules: plans.propose(workspace, scores, PlanSettings(visits, **rules))


@pytest.fixture
def wells(scores):  # noqa: F811
    return scores


def ids(proposal):
    return proposal.plan.wells["well_id"].tolist()


def test_tested_wells_are_left_out_whichever_file_said_so(propose, report):
    report(("W001", "serious", 9), origin=WITH_WELLS)
    report(
        ("W002", "no leak", 9), ("W003", "repaired", 9), ("W004", "no access", 9), ("W005", "not tested", 9)
    )
    plan = propose(2).plan
    assert plan.wells["well_id"].tolist() == ["W005", "W006"]
    assert plan.left_out == {"not reached at the last visit": 1, "already tested": 3}
    again = campaign.crew_table(propose(1, retry_unreached=True).plan)
    assert again[["well_id", "earlier_result"]].to_numpy().tolist() == [["W004", "no access"]]


def test_wells_due_for_retest_are_announced_and_planned_when_asked_for(propose, report):
    report(("W050", "non serious", 400), ("W051", "non serious", 20))
    assert "Due for a retest, and not in this plan: 1 well." in campaign.summary(propose(2).plan)
    first, second = campaign.crew_table(propose(2, due_retests=True).plan).to_dict("records")
    assert (first["well_id"], first["chosen_because"], second["well_id"]) == (
        "W050",
        "due for retest",
        "W001",
    )
    assert (first["earlier_result"], first["earlier_date"].date()) == (
        "non serious",
        date.today() - timedelta(400),
    )


def test_a_test_ends_a_must_visit_order_but_not_one_given_after_it(workspace, wells, propose, report):
    plans.order_well(workspace, wells, "W090", "must_visit", "complaint")
    report(("W090", "no access", 6))
    report(("W090", "no leak", 3000), origin=WITH_WELLS)
    assert ids(propose(1)) == ["W090"]
    number = report(("W090", "serious", 5))
    assert ids(propose(1)) == ["W001"]
    workspace.register().undo_import(number)
    assert ids(propose(1)) == ["W090"]

    report(("W090", "serious", 4))
    plans.order_well(workspace, wells, "W090", "must_visit", "check the repair")
    report(("W090", "non serious", 4))
    assert ids(propose(1)) == ["W090"], "A correction is no new test."
    report(("W090", "no leak", 0))
    assert ids(propose(1)) == ["W001"]


def test_a_well_has_one_order_which_needs_a_reason_and_gives_way_to_the_settings(workspace, wells, propose):
    plans.order_well(workspace, wells, "W001", "must_visit", "complaint")
    plans.order_well(workspace, wells, "W001", "excluded", "flooded")
    with pytest.raises(LeakcoreError, match="Give a reason"):
        plans.order_well(workspace, wells, "W001", "must_visit", " ")
    orders = orders_in_force(workspace.register())
    assert orders[["well_id", "kind", "reason", "user"]].to_numpy().tolist() == [
        ["W001", "excluded", "flooded", "ana"]
    ]
    assert (ids(propose(1)), ids(propose(1, must_visit={"W001": "dry now"}))) == (["W002"], ["W001"])
    assert orders_in_force(workspace.register(True)).empty


def test_a_sites_wells_reach_the_plan_from_the_inventory_and_retired_wells_do_not(workspace, wells, propose):
    def file(*names):
        rows = [f"{name},52.5,-114.{number}" for number, name in enumerate(names)]
        return read_wells(Upload("wells.csv", "\n".join(["well_id,latitude,longitude", *rows]).encode()))

    add_wells(workspace.register(), file("W001", "W002", "Far"))
    add_wells(workspace.register(), now := file("W002", "Far"), mode="replace")
    plans.order_well(workspace, wells, "W002", "excluded", "sold")
    assert [plans.send_to_plan(workspace, now.data, "near the farm") for _ in range(2)] == [1, 0]
    saved = plans.keep_plan(workspace, propose(2))
    assert saved.plan.wells[["well_id", "chosen_because", "latitude"]].to_numpy().tolist() == [
        ["Far", "must visit: near the farm", 52.5],
        ["W003", "rank", 52.02],
    ]
    assert saved.plan.left_out == {"retired": 1, "excluded": 1}


def test_only_an_issued_plan_reserves_and_only_until_its_wells_are_visited(workspace, wells, propose, report):
    plans.order_well(workspace, wells, "W090", "must_visit", "complaint")
    first, rival = (plans.keep_plan(workspace, propose(3)) for _ in range(2))
    first = plans.issue_plan(workspace, first)
    assert ids(propose(2)) == ["W003", "W004"]
    with pytest.raises(LeakcoreError, match='"Plan 1" already has 3 wells'):
        plans.issue_plan(workspace, rival)
    assert [each.status for each in plans_of_well(workspace.register(), wells["well_key"][0])] == [
        "draft",
        "issued",
    ]
    report(("W090", "no leak", 0))
    assert reserved(workspace.register()) == set(wells["well_key"][:2])
    plans.close_plan(workspace, first)
    assert ids(propose(2)) == ["W001", "W002"]


def test_a_draft_that_events_have_overtaken_is_not_issued(workspace, wells, propose, report):
    draft = plans.keep_plan(workspace, propose(4))
    report(("W001", "serious", 3000), origin=WITH_WELLS)
    plans.order_well(workspace, wells, "W002", "excluded", "sold")
    for visit, cause in ((1, '"W001": tested'), (2, '"W002": excluded')):
        with pytest.raises(LeakcoreError, match=cause):
            plans.issue_plan(workspace, draft)
        draft = plans.remove_visits(workspace, draft, [visit])
    assert plans.issue_plan(workspace, draft).status == "issued"


def test_of_two_tabs_that_issue_the_same_wells_one_is_refused(workspace, propose):
    proposal = propose(3)
    with ThreadPoolExecutor(2) as pool:
        tries = [
            pool.submit(plans.keep_plan, Workspace(workspace.root), proposal, issue=True) for _ in range(2)
        ]
    assert sorted(isinstance(each.exception(), LeakcoreError) for each in tries) == [False, True]
    assert len(plans.all_plans(workspace)) == 1


def test_progress_follows_corrections_but_not_later_retests(workspace, propose, report):
    saved = plans.keep_plan(workspace, propose(5), "Spring", issue=True)
    report(("W001", "serious", 3), ("W002", "serious", 3), ("W003", "no access", 3), ("W004", "no access", 3))
    report(
        ("W002", "no leak", 3), ("W001", "repaired", 2), ("W001", "no leak", 1), ("W004", "non serious", 1)
    )
    progress, export = saved.progress(), plans.PlanExport.of(saved)
    assert export.table["progress"].tolist() == ["serious", "no leak", "no access", "non serious", "to do"]
    assert (progress.found, progress.expected.expected) == (1, pytest.approx((0.995 + 0.985 + 0.965) / 2))
    assert export.about["Progress"].startswith("3 of 5 wells tested, 1 not reached, 1 to do.")
    assert export.table["result"].isna().all() and set(export.table["plan"]) == {saved.id}

    copy = plans.copy_plan(workspace, saved)
    assert (copy.label, copy.progress().to_do) == ("Spring, copy 1 · draft · 5 visits", 5)
    assert campaign.crew_table(copy.plan)["earlier_result"][0] == "no leak"
    assert plans.overview(workspace)["tested"].tolist() == [0, 3]
    with pytest.raises(LeakcoreError, match="has been visited"):
        plans.remove_visits(workspace, saved, [2])


def test_a_model_of_leaking_wells_is_judged_on_those_that_leaked(workspace, wells, report):
    proposal = plans.propose(workspace, wells.assign(probability_of=None), PlanSettings(2))
    saved = plans.keep_plan(workspace, proposal)
    report(("W001", "no leak", 0), ("W002", "serious", 0))
    assert saved.progress().expected.expected == pytest.approx(0.985 / 2)


def test_an_edit_keeps_the_other_visits_in_their_trips(workspace, wells, propose):
    saved = plans.keep_plan(workspace, propose(6, trip_size=3), issue=True)
    trips = saved.plan.wells.set_index("well_id")["trip"].to_dict()
    saved = plans.add_visit(
        workspace, plans.remove_visits(workspace, saved, [2]), wells, "W050", "on the way"
    )
    del trips["W002"]
    assert saved.plan.wells.set_index("well_id")["trip"].to_dict() == trips | {"W050": 3}
    assert saved.plan.wells["visit"].tolist() == [1, 3, 4, 5, 6, 7]
    assert saved.plan.outlook.finds["This plan"].expected == pytest.approx(
        wells["calibrated_probability"][[0, 2, 3, 4, 5, 49]].sum()
    )
    assert ids(propose(1)) == ["W002"]
    with pytest.raises(LeakcoreError, match="already in this plan"):
        plans.add_visit(workspace, saved, wells, "W050", "again")
    with pytest.raises(LeakcoreError, match="has been issued"):
        plans.replace_visits(workspace, saved, propose(2))


def test_a_stale_edit_is_refused_and_names_who_came_first(workspace, propose):
    seen = plans.keep_plan(workspace, propose(3))
    now = plans.rename_plan(Workspace(workspace.root, "ben"), seen, " North  side ")
    for edit in (plans.issue_plan, plans.delete_plan, lambda *both: plans.replace_visits(*both, propose(1))):
        with pytest.raises(LeakcoreError, match='ben changed the plan "North side"'):
            edit(workspace, seen)
    assert (plans.all_plans(workspace), now.owner) == ([now], "ana")
    with pytest.raises(LeakcoreError, match="Another plan is called"):
        plans.keep_plan(workspace, propose(1), "north side")
    plans.delete_plan(workspace, plans.replace_visits(workspace, now, propose(1)))
    with pytest.raises(LeakcoreError, match="has been deleted"):
        plans.issue_plan(workspace, now)


def test_conditions_on_the_score_hold_unless_there_is_an_audit(workspace, wells):
    among = Filter(Threshold(0.6), OneOf("licensee", ("Big Oil Ltd.", "Small 0")))
    plain, audited = (
        plans.propose(workspace, wells, PlanSettings(6, audit_share=share), among) for share in (0, 0.5)
    )
    assert (plain.plan.candidates, audited.plan.candidates) == (11, 13)


def test_a_saved_plan_is_the_same_after_new_results_and_without_its_run(workspace, wells, report):
    inputs = Inputs(Upload("wells.csv", b"well_id\n"))
    run = workspace.save_run("wells", "wells.csv", wells, inputs=inputs, model=b"", model_name="made up")
    keep, tested = np.arange(100) % 7 != 3, [wells["well_key"][0]]
    water = wells[["latitude", "longitude"]][70:80].assign(sample_id="s", status="likely anomalous")
    water["sample_date"] = pd.to_datetime(["2015-01-01", None] * 5)
    settings = PlanSettings(
        20, 5, 0.1, 4, {"W099": "order"}, {"W002": "sold"}, True, 2, 3, LeakRate(0.1, 30), 7
    )
    plan = campaign.make_plan(wells, settings, keep=keep, tested=tested, water=water)
    for _ in range(2):
        campaign.save_plan(workspace, run, plan, keep, tested, "north")
    report(("W003", "serious", 0))
    [saved] = campaign.saved_plans(run)
    workspace.delete(run)
    for again in (plans.all_plans(Workspace(workspace.root))[0].plan, saved.repeat(wells)):
        assert table_bytes(campaign.crew_table(again), "csv") == table_bytes(campaign.crew_table(plan), "csv")
        assert (again.settings, campaign.summary(again)) == (settings, campaign.summary(plan))
