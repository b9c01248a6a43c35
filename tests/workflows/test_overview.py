from datetime import date

from leakcore.campaign.settings import PlanSettings
from leakcore.store.inputs import Inputs
from leakcore.store.workspace import Workspace
from leakcore.tables.reading import Upload
from leakcore.wells.runs import score_and_save
from leakcore.workflows.overview import overview
from leakcore.workflows.plans import close_plan, issue_plan, keep_plan, propose
from leakcore.workflows.register import add_samples, add_wells, undo_import
from leakcore.workflows.results import record_event

WELLS = Upload(
    "wells.csv", b"well_id,Result,Test date\nA,serious,2020-05-20\nB,serious,2019-05-20\nC,no leak,\n"
)
SAMPLES = Upload(
    "lab.csv",
    b"Site,Date,Methane (mg/L)\n"
    b"Risen,2020-05-20,0.1\nRisen,2022-05-20,9\n"
    b"Known,2020-05-20,0.1\nKnown,2021-05-20,30\nKnown,2023-05-20,31\n"
    b"Was high,2020-05-20,40\nWas high,2022-05-20,1\n",
)


def test_an_empty_register_asks_for_nothing(tmp_path):
    today = overview(Workspace(tmp_path))
    assert today.leaks.empty and not (today.issued or today.drafts or today.retests or today.conflicts)
    assert today.dangerous is today.new_gas is today.last_import is None


def test_a_repair_closes_a_leak(tmp_path):
    workspace = Workspace(tmp_path)
    add_wells(workspace, WELLS)
    assert overview(workspace).leaks["well_id"].tolist() == ["B", "A"]
    record_event(workspace, "B", "repaired", "2021-01-20")
    assert overview(workspace).leaks["well_id"].tolist() == ["A"]


def test_a_plan_is_followed_from_draft_to_closed(tmp_path):
    workspace = Workspace(tmp_path)
    file = Upload("w.csv", b"well_id,Latitude,Longitude,TD (m),Spud date\nA,55,-118,2000,1980-05-20\n")
    run = score_and_save(workspace, Inputs(file))
    draft = keep_plan(workspace, propose(workspace, run, PlanSettings(visits=1)))
    assert (overview(workspace).drafts, overview(workspace).issued) == ([draft], [])
    issued = issue_plan(workspace, draft)
    record_event(workspace, "A", "serious", date.today())
    [(plan, progress)] = overview(workspace).issued
    assert (plan.id, progress.tested, progress.serious) == (draft.id, 1, 1)
    close_plan(workspace, issued)
    assert not overview(workspace).issued


def test_water_is_judged_by_its_latest_sample_until_its_import_is_undone(tmp_path):
    workspace = Workspace(tmp_path)
    add_wells(workspace, WELLS)
    added = add_samples(workspace, SAMPLES)
    today = overview(workspace)
    assert today.dangerous["site"].tolist() == ["Known"]
    assert today.new_gas[["site", "new"]].to_numpy().tolist() == [["Risen", True], ["Known", False]]
    assert (today.last_import.name, today.last_import.outcome) == ("lab.csv", added.imported.summary[0])

    undo_import(workspace, added.imported.id)
    today = overview(workspace)
    assert (today.dangerous, today.last_import.name) == (None, "wells.csv")
