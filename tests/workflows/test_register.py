from concurrent.futures import CancelledError

import pytest

from leakcore import LeakcoreError
from leakcore.demo.wells import synthetic_wells
from leakcore.store.inputs import Inputs
from leakcore.store.workspace import Workspace
from leakcore.tables.reading import Upload
from leakcore.wells import TrainSettings, builtin_model, load_model
from leakcore.wells.inventory import inventory
from leakcore.wells.runs import explain_saved, repeat_run, saved_reading, score_and_save, train_and_save
from leakcore.workflows.register import add_wells, holdings, rank_register, top_moves, undo_import
from leakcore.workflows.wells import rank_again, train_and_score

pytestmark = pytest.mark.slow
QUICK = TrainSettings(("logistic",), 1.0)


@pytest.fixture
def workspace(tmp_path):
    return Workspace(tmp_path)


@pytest.fixture(scope="module")
def tested():
    return synthetic_wells(200, tested=True).table


def file(table):
    return Upload("wells.csv", table.to_csv(index=False).encode())


def test_training_learns_the_labels_that_another_file_brought(workspace, tested):
    add_wells(workspace, file(tested[["well_id", "label", "synthetic"]]))
    model = train_and_save(workspace, Inputs(file(tested.drop(columns=["label", "test_date"]))), QUICK)
    assert load_model(model.model_path).card.wells == 200
    assert saved_reading(model).data["label"].tolist() == tested["label"].tolist()


def test_a_repeated_job_adds_neither_an_import_nor_a_model(workspace, tested):
    for _ in range(2):
        train_and_score(workspace, Inputs(file(tested)), QUICK)
    workspace.save_model("wells", load_model(workspace.models()[0].model_path))
    register = workspace.register(synthetic=True)
    assert (len(workspace.models()), len(register.imports()), holdings(register).tests) == (1, 1, 200)
    assert workspace.register().imports().empty


@pytest.mark.parametrize("at", [0.1, 0.8, 0.95])
def test_a_cancelled_job_leaves_nothing(workspace, tested, at):
    def progress(share, step):
        if share >= at:
            raise CancelledError

    with pytest.raises(CancelledError):
        train_and_score(workspace, Inputs(file(tested)), QUICK, progress=progress)
    assert (workspace.models(), workspace.runs(), len(workspace.register(True).imports())) == ([], [], 0)


def test_ranking_a_run_again_does_not_bring_back_an_undone_import(workspace, tested):
    run = score_and_save(workspace, Inputs(file(tested)))
    undo_import(workspace, 1, synthetic=True)
    rank_again(workspace, run, builtin_model())
    assert inventory(workspace.register(synthetic=True)).empty


def test_a_run_of_the_whole_register_stands_alone(workspace, tested):
    for part in (tested[:120], tested[120:].assign(Crew="north")):
        add_wells(workspace, file(part))
    run = rank_register(workspace, synthetic=True)
    undo_import(workspace, 1, synthetic=True)
    scored = run.results()
    assert (run.rows, run.synthetic, scored["Crew"].count(), scored["label"].count()) == (200, True, 80, 200)
    assert repeat_run(run).to_csv() == scored.to_csv()
    found = explain_saved(run, scored.index[0], builtin_model()).probabilities.mean()
    assert found == pytest.approx(scored["balanced_probability"].iloc[0], abs=2e-6)


def test_retiring_the_first_well_lets_the_next_into_the_top(workspace):
    wells = synthetic_wells(60, tested=False).table
    order = score_and_save(workspace, Inputs(file(wells))).results()["well_id"].tolist()
    refresh = add_wells(workspace, file(wells[wells["well_id"] != order[0]]), mode="replace").imported.id
    moves = top_moves(workspace.register(synthetic=True), refresh, top=5).set_index("well_id")["change"]
    assert moves[moves != "stayed"].to_dict() == {order[5]: "entered", order[0]: "left"}


def test_a_file_that_the_model_cannot_score_is_still_kept_and_remembered(workspace):
    run = score_and_save(workspace, Inputs(Upload("bare.csv", b"well_id,Licensee\nA1,Acme\n")))
    assert run.results()["tier"].tolist() == repeat_run(run)["tier"].tolist() == ["not scored"]
    assert holdings(workspace.register()).wells == 1


def test_an_empty_register_cannot_be_ranked(workspace):
    with pytest.raises(LeakcoreError, match="no wells yet"):
        rank_register(workspace)
