"""Store a model of each kind and a workspace, from synthetic data, for every later version to open.

Run `python -m tests.stored.make` for each release that changes a stored format, and never edit its files.
"""

import shutil
from pathlib import Path

import numpy as np

from leakcore import __version__, campaign
from leakcore.demo import synthetic_samples, synthetic_wells
from leakcore.store.inputs import Inputs
from leakcore.store.workspace import Workspace
from leakcore.tables.reading import ReadOptions, Upload
from leakcore.tables.writing import table_bytes
from leakcore.water.model import load_model as load_water_model
from leakcore.wells import TrainSettings, load_model, read_wells
from leakcore.wells import runs as well_runs
from leakcore.workflows import water as water_runs
from leakcore.workflows.intake import read_corrected
from leakcore.workflows.plans import order_well
from leakcore.workflows.wells import study_and_save


def inputs(name, table, **mapping):
    return Inputs(Upload(f"synthetic_{name}.csv", table_bytes(table, ".csv")), ReadOptions(mapping))


def make(folder):
    folder.mkdir()
    workspace = Workspace(folder / "workspace")
    history = synthetic_wells(250, 1, tested=True).table.drop(columns="well_density")
    trained = well_runs.train_and_save(
        workspace, inputs("history", history), TrainSettings(features=("licensee",))
    )
    study_and_save(trained)
    fresh = synthetic_wells(60, 2, tested=False).table.rename(columns={"measured_depth_m": "Hole"})
    wells = inputs("wells", fresh.assign(Crew="=A"), Hole="measured_depth_m:m")
    run = well_runs.score_and_save(workspace, wells, load_model(trained.model_path), seed=3)
    read_corrected(workspace, wells, read_wells)
    plan = campaign.make_plan(run.results(), campaign.PlanSettings(visits=8, audit_share=0.25))
    campaign.save_plan(workspace, run, plan, np.ones(60, bool), [], "all wells")
    filled = campaign.crew_table(plan).assign(result=["serious", "no leak", "non serious", "no leak"] * 2)
    campaign.record_results(workspace, campaign.read_results(filled), run)
    order_well(workspace, run.results(), fresh["well_id"][0], "excluded", "No access")

    samples = synthetic_samples(700, 1).table.filter(regex=r"^(?!Mn|Ba|TDS|Temp|Turbidity|pH|SC|Mg)")
    baseline = water_runs.train_and_save(workspace, inputs("baseline", samples))
    model = load_water_model(baseline.model_path)
    water_runs.score_and_save(
        workspace, inputs("samples", samples.head(200)), model, wells=wells.read(read_wells)
    )
    for saved in (trained, baseline):
        shutil.copy(saved.model_path, folder / f"{saved.kind}.model")
    (workspace.root / ".lock").unlink(missing_ok=True)


if __name__ == "__main__":
    make(Path(__file__).with_name(__version__))
