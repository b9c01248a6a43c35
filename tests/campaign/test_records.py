from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest

from leakcore import LeakcoreError, campaign
from leakcore.campaign import PlanSettings
from leakcore.campaign.selection import find_well
from leakcore.demo.wells import synthetic_wells
from leakcore.store.inputs import Inputs
from leakcore.store.workspace import Workspace
from leakcore.tables.reading import Upload
from leakcore.tables.writing import table_bytes
from leakcore.wells.model import load_model
from leakcore.wells.runs import score_and_save, train_and_save
from leakcore.wells.training import TrainSettings

pytestmark = pytest.mark.slow


def inputs(wells, seed, tested):
    return Inputs(
        Upload(f"{seed}.csv", table_bytes(synthetic_wells(wells, seed, tested=tested).table, "csv"))
    )


def typed(*rows):
    return campaign.read_results(Upload("typed.csv", "\n".join(["well id,result", *rows]).encode()))


@pytest.fixture
def workspace(tmp_path):
    return Workspace(tmp_path / "workspace")


@pytest.fixture
def run(workspace):
    saved = train_and_save(workspace, inputs(400, 0, True), TrainSettings(("logistic",), 1.27))
    return score_and_save(
        workspace, inputs(300, 1, False), load_model(saved.model_path), realizations=16, seed=3
    )


def test_typed_results_take_the_runs_predictions_and_two_tabs_lose_nothing(workspace, run):
    best = run.results()[:4]
    files = [typed(f"{well},no leak") for well in best["well_id"]]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda file: campaign.record_results(Workspace(workspace.root), file, run), files))
    results = (
        campaign.open_ledger(workspace, synthetic=True).results.set_index("well_id").loc[best["well_id"]]
    )
    np.testing.assert_array_equal(results["calibrated_probability"], best["calibrated_probability"])
    assert campaign.open_ledger(workspace).results.empty


def test_real_and_synthetic_results_are_never_filed_together(workspace, run):
    with pytest.raises(LeakcoreError, match="not from a synthetic plan, and the open run is synthetic"):
        campaign.record_results(workspace, typed("37-125-00001,serious"), run)
    with pytest.raises(LeakcoreError, match="is from a synthetic plan, and the open run is real"):
        campaign.record_results(
            workspace, replace(typed("A,serious"), synthetic=True), replace(run, synthetic=False)
        )


def test_retraining_finds_wells_in_any_run_and_can_be_done_again(workspace, run):
    other = score_and_save(workspace, inputs(50, 2, False), load_model(run.model_path), realizations=4)
    campaign.record_results(workspace, typed("SYN-U2-000001,serious", "SYN-U2-000002,no leak"), other)
    second, _ = campaign.retrain_and_score(workspace, run)
    campaign.record_results(workspace, typed("SYN-U1-000001,non serious"), second)
    third, wells = campaign.retrain_and_score(workspace, second)
    assert [load_model(each.model_path).card.wells for each in (run, second, third)] == [400, 401, 402]
    assert (wells.added, third.settings, third.input_sha256) == (1, run.settings, run.input_sha256)


def test_a_well_is_found_by_id_or_by_a_licence_that_is_its_alone(scores):
    assert (find_well(scores, " W007 "), find_well(scores, "12")) == ("W007", "W013")
    with pytest.raises(LeakcoreError, match="covers several wells"):
        find_well(scores.assign(licence="12"), "12")
    with pytest.raises(LeakcoreError, match="No scored well"):
        find_well(scores, "")


def test_wells_with_an_own_id_beside_their_uwi_go_round_the_whole_loop(workspace, run):
    table = synthetic_wells(50, 2, tested=False).table.assign(
        UWI=[f"100/01-02-{n + 1:03}-04W5/00" for n in range(50)]
    )
    file = Inputs(Upload("two ids.csv", table_bytes(table, "csv")))
    run = score_and_save(workspace, file, load_model(run.model_path), realizations=4)
    scores = run.results()
    best, second, third = scores["well_id"][:3]
    campaign.record_results(workspace, typed(f"{best},serious"), run)
    tested = campaign.open_ledger(workspace, synthetic=True).tested
    plan = campaign.make_plan(scores, PlanSettings(1, excluded={second: "sold"}), tested=tested)
    assert (tested[0][-2:], plan.wells["well_id"].tolist()) == ("W5", [third])
    again, _ = campaign.retrain_and_score(workspace, run)
    with pytest.raises(LeakcoreError, match="1 left out: already in the training file"):
        campaign.retrain_and_score(workspace, again)
