import pandas as pd

from leakcore.demo.wells import synthetic_wells
from leakcore.store.inputs import Inputs
from leakcore.store.workspace import Workspace
from leakcore.tables.reading import Upload
from leakcore.water import load_model
from leakcore.workflows.water import repeat_run, score_and_save, train_and_save
from tests.water.waters import demo


def test_a_saved_run_gives_the_same_list_again_from_its_record(tmp_path):
    inputs = Inputs(Upload("samples.csv", demo().table.to_csv(index=False).encode()))
    model = load_model(train_and_save(Workspace(tmp_path), inputs).model_path)
    wells = synthetic_wells(2000, tested=False).reading()
    score_and_save(Workspace(tmp_path), inputs, model, wells=wells, radius_km=8)

    (run,) = Workspace(tmp_path).runs("water")
    assert run.synthetic
    assert run.results()["wells_nearby"].sum() > 0
    pd.testing.assert_frame_equal(repeat_run(run), run.results(), check_dtype=False)
