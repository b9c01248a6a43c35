import base64
import zlib
from dataclasses import asdict

import numpy as np
import pytest

from leakcore import campaign
from leakcore.campaign import PlanSettings
from leakcore.campaign.orders import orders_in_force
from leakcore.campaign.plan_migration import migrate_plans
from leakcore.store.inputs import Inputs
from leakcore.store.serialization import to_json
from leakcore.store.workspace import Workspace
from leakcore.tables.reading import Upload
from leakcore.workflows.plans import all_plans, delete_plan

pytestmark = pytest.mark.slow

VISITS = {
    "W090": "must visit: complaint",
    "W050": "near anomalous water",
    "W003": "rank",
    "W077": "random audit",
}


@pytest.fixture
def run(scores, tmp_path):
    """A run with a plan that uses every rule, and orders, in the files that 0.1.0 kept them in."""
    workspace, inputs = Workspace(tmp_path), Inputs(Upload("wells.csv", b"well_id\n"))
    run = workspace.save_run("wells", "wells.csv", scores, inputs=inputs, model=b"", model_name="made up")
    orders = {"must_visit": {"W090": "complaint"}, "excluded": {"W002": "sold"}}
    settings = asdict(PlanSettings(4, audit_share=0.25, water_km=2, water_visits=1, **orders))
    del settings["due_retests"], settings["retry_unreached"]
    sample = {
        "sample_id": "A",
        "status": "likely anomalous",
        "latitude": 52.5,
        "longitude": -114,
        "sample_date": None,
    }
    plan = {
        "created": "2026-03-01T10:00:00+00:00",
        "headline": "4 visits",
        "scope": "south",
        "settings": settings,
        "keep": base64.b64encode(zlib.compress(np.packbits(np.arange(100) < 80).tobytes())).decode(),
        "tested": [scores["well_key"][0]],
        "water": {name: [value] for name, value in sample.items()},
        "well_ids": list(VISITS),
    }
    run.attach("plans.json", to_json({"plans": [plan]}))
    workspace.write_document("plan-orders", orders)
    return run


def test_a_plan_keeps_its_wells_reasons_and_time_and_is_carried_over_once(run, tmp_path):
    migrate_plans(workspace := Workspace(tmp_path))
    [saved] = campaign.saved_plans(run)
    assert list(saved.plan.wells[["well_id", "chosen_because"]].itertuples(False)) == list(VISITS.items())
    assert (saved.created.isoformat(), saved.status, saved.scope) == (
        "2026-03-01T10:00:00+00:00",
        "draft",
        "south",
    )
    assert saved.plan.left_out == {"outside the filters or area": 19, "excluded": 1, "already tested": 1}
    assert saved.plan.candidates == 79
    assert orders_in_force(workspace.register())["reason"].tolist() == ["complaint", "sold"]
    delete_plan(workspace, saved)
    migrate_plans(workspace)
    assert all_plans(workspace) == []


def test_a_damaged_file_of_plans_is_named_and_holds_nothing_else_up(run, tmp_path):
    run.attach("plans.json", b"{")
    migrate_plans(workspace := Workspace(tmp_path))
    assert workspace.register().activity()["detail"].str.contains("plans.json is damaged").any()
    assert len(orders_in_force(workspace.register())) == 2
