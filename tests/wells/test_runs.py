import numpy as np
import pytest

from leakcore.demo.wells import synthetic_wells
from leakcore.store.inputs import Inputs
from leakcore.store.workspace import Workspace
from leakcore.tables.reading import ReadOptions, Upload
from leakcore.wells.classifiers import TrainSettings
from leakcore.wells.model import load_model
from leakcore.wells.runs import explain_saved, repeat_run, score_and_save, train_and_save


def inputs(wells, tested):
    table = synthetic_wells(wells, tested=tested).table.rename(columns={"measured_depth_m": "Hole"})
    table["Elevation"] = np.arange(wells) % 7 * 100.5
    table["Crew"] = np.resize(["north", "South", None], wells)
    options = ReadOptions({"Hole": "measured_depth_m:m"})
    return Inputs(Upload("wells.csv", table.to_csv(index=False).encode()), options)


@pytest.fixture(scope="module", params=[(), ("Elevation", "Crew")], ids=["properties", "own columns too"])
def run(request, tmp_path_factory):
    """A run whose model has since been deleted, after a restart."""
    workspace = Workspace(tmp_path_factory.mktemp("workspace"))
    model = train_and_save(workspace, inputs(400, True), TrainSettings(ratio=1.2, features=request.param))
    score_and_save(workspace, inputs(60, False), load_model(model.model_path), realizations=40, seed=5)
    workspace.delete(model)
    return Workspace(workspace.root).runs("wells")[0]


def test_a_run_made_again_from_its_record_gives_the_same_list(run):
    assert repeat_run(run).to_csv() == run.results().to_csv()
    assert run.synthetic


def test_a_wells_histogram_is_the_one_behind_its_row(run):
    model = load_model(run.model_path)
    for well in run.results().iloc[::6].itertuples():
        probabilities = explain_saved(run, well.Index, model).probabilities
        assert len(probabilities) == 40
        assert probabilities.mean() == pytest.approx(well.balanced_probability, abs=2e-6)
        assert (probabilities > 0.6).mean() == pytest.approx(well.share_above_0_6)
