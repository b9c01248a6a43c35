import pandas as pd
import pytest

from leakcore import LeakcoreError
from leakcore.demo.wells import synthetic_wells
from leakcore.store.inputs import Inputs
from leakcore.store.workspace import Workspace
from leakcore.tables.reading import Upload
from leakcore.wells import TrainSettings, builtin_model, load_model
from leakcore.wells.runs import score_and_save
from leakcore.workflows.lists import Filter, Threshold, about
from leakcore.workflows.wells import rank_again, run_warnings, train_and_score

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    return Workspace(tmp_path_factory.mktemp("workspace"))


@pytest.fixture(scope="module")
def run(workspace):
    file = Upload("wells.csv", synthetic_wells(400, tested=True).table.to_csv(index=False).encode())
    return train_and_score(workspace, Inputs(file), TrainSettings(("logistic",), 1.2, seed=3), name="own")


def flattered(run):
    return any(
        "flatter" in each for each in run_warnings(run, run.results(), load_model(run.model_path).card)
    )


def test_only_the_model_trained_on_a_file_is_said_to_flatter_it(workspace, run):
    again = rank_again(workspace, run, builtin_model())
    assert (again.settings, again.input_sha256) == ({"realizations": 100, "seed": 3}, run.input_sha256)
    assert flattered(run) and not flattered(again)


def test_a_synthetic_model_does_not_rank_a_real_run_again(workspace, run):
    real = score_and_save(
        workspace, Inputs(Upload("real.csv", b"well_id,measured_depth_m,spud_date\nA,2000,1980-05-20\n"))
    )
    with pytest.raises(LeakcoreError, match="synthetic"):
        rank_again(workspace, real, load_model(run.model_path))


def test_a_command_and_a_page_say_the_same_of_an_export(run, leakcore, tmp_path):
    (tmp_path / "wells.csv").write_bytes(run.inputs().file.data)
    options = ("--model", run.model_path, "--seed", 3, "--above", 0.6, "-o", tmp_path / "out.xlsx")
    assert "flatter" in leakcore("wells", "score", tmp_path / "wells.csv", *options).out
    written = dict(pd.read_excel(tmp_path / "out.xlsx", "About", header=None, engine="calamine").to_numpy())
    page = about(run, run.summary, Filter(Threshold(0.6)))
    assert page.pop("Run") and {topic: written[topic] for topic in page} == page
