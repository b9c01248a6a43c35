"""What any release stored must open whole, and give the results that it gave then."""

import shutil
from pathlib import Path

import pandas as pd
import pytest

from leakcore import campaign, water, wells
from leakcore.campaign.orders import orders_in_force
from leakcore.store.workspace import Workspace
from leakcore.ui.reports.wells import wells_report
from leakcore.wells import runs as well_runs
from leakcore.workflows import water as water_runs
from leakcore.workflows.intake import remembered
from leakcore.workflows.wells import saved_studies

pytestmark = pytest.mark.slow


RELEASES = sorted(Path(__file__).parent.glob("[0-9]*"))


@pytest.fixture(params=RELEASES, ids=lambda folder: folder.name)
def stored(request, tmp_path):
    return shutil.copytree(request.param, tmp_path / "stored")


@pytest.fixture
def workspace(stored):
    return Workspace(stored / "workspace")


def test_everything_is_listed(workspace):
    assert (len(workspace.models()), len(workspace.runs()), workspace.unreadable()) == (2, 2, [])
    assert all(saved.synthetic for saved in workspace.models() + workspace.runs())


@pytest.mark.parametrize(
    ("kind", "engine", "runs", "read", "columns"),
    [
        (
            "wells",
            wells,
            well_runs,
            wells.read_wells,
            ["well_id", "balanced_probability", "calibrated_probability", "Crew"],
        ),
        ("water", water, water_runs, water.read_samples, ["sample_id", "likelihood", "pairs_voting"]),
    ],
)
def test_a_run_and_its_model_give_the_stored_scores(stored, workspace, kind, engine, runs, read, columns):
    [run] = workspace.runs(kind)
    options = run.settings if kind == "wells" else {}
    by_file = engine.score(run.inputs().read(read), engine.load_model(stored / f"{kind}.model"), **options)
    for again in (runs.repeat_run(run), by_file):
        pd.testing.assert_frame_equal(
            again[columns].sort_index(), run.results()[columns].sort_index(), atol=1e-4
        )


def test_a_well_can_still_be_explained(workspace):
    [run] = workspace.runs("wells")
    first = run.results().iloc[0]
    found = well_runs.explain_saved(run, first.name, wells.load_model(run.model_path))
    assert found.probabilities.mean() == pytest.approx(first["balanced_probability"], abs=1e-4)


def test_studies_plans_results_orders_and_corrections_come_back(workspace):
    [model], [run] = workspace.models("wells"), workspace.runs("wells")
    assert "synthetic" in wells_report(saved_studies(model)).lower()
    [plan] = campaign.saved_plans(run)
    assert plan.gave(plan.repeat(run.results()))
    assert set(campaign.open_ledger(workspace, synthetic=True).results["well_id"]) == set(plan.well_ids)
    assert orders_in_force(workspace.register(True))["reason"].tolist() == ["No access"]
    assert remembered(workspace, run.inputs().read(wells.read_wells).layout) == {"Hole": "measured_depth_m:m"}
