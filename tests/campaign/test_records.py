from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from leakcore import LeakcoreError, campaign
from leakcore.campaign import PlanSettings, records
from leakcore.campaign.selection import find_well
from leakcore.demo.wells import synthetic_wells
from leakcore.store.inputs import Inputs
from leakcore.store.workspace import Workspace
from leakcore.tables.reading import ReadOptions, Upload
from leakcore.tables.writing import table_bytes
from leakcore.wells.model import load_model
from leakcore.wells.runs import saved_reading, score_and_save, train_and_save
from leakcore.wells.training import TrainSettings
from leakcore.workflows import results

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
    found = campaign.open_ledger(workspace, synthetic=True).results.set_index("well_id").loc[best["well_id"]]
    np.testing.assert_array_equal(found["calibrated_probability"], best["calibrated_probability"])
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
    campaign.record_results(workspace, typed("SYN-U1-000003,non serious"), second)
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
    assert (tested.count(scores["well_key"].iloc[0]), plan.wells["well_id"].tolist()) == (1, [third])
    again, _ = campaign.retrain_and_score(workspace, run)
    with pytest.raises(LeakcoreError, match="1 left out: already in the training file"):
        campaign.retrain_and_score(workspace, again)


def labels_learnt(workspace, run):
    wells = saved_reading(records.training_origin(workspace, run)).data
    assert load_model(run.model_path).card.serious == (wells["label"] == "serious").sum()
    return dict(zip(wells["well_id"], wells["label"], strict=True))


def test_each_retraining_learns_the_corrected_labels_without_reading_a_file_again(
    workspace, run, monkeypatch
):
    a, b, c, d = run.results()["well_id"][:4]
    first = labels_learnt(workspace, run)
    old = next(well for well, label in first.items() if label == "serious")
    campaign.record_results(workspace, typed(*(f"{well},serious" for well in (a, b, c))), run)
    campaign.record_results(workspace, typed(f"{d},serious"), run)
    monkeypatch.delattr("leakcore.wells.reading.match_headers")
    run, _ = campaign.retrain_and_score(workspace, run)
    assert labels_learnt(workspace, run) == first | dict.fromkeys((a, b, c, d), "serious")

    def named(well):
        return workspace, *results.result_on(workspace, well, None, synthetic=True)

    for well, result in {a: "non serious", b: "no leak", old: "non serious"}.items():
        results.correct_result(*named(well), {"result": result}, synthetic=True)
    results.withdraw_result(*named(c), synthetic=True)
    results.take_back_file(
        workspace, int(workspace.register(True).imports("tests")["id"].max()), synthetic=True
    )
    run, enlarged = campaign.retrain_and_score(workspace, run)
    assert labels_learnt(workspace, run) == first | dict.fromkeys((a, old), "non serious")
    assert (enlarged.added, enlarged.relabelled) == (0, 5)

    results.withdraw_result(*named(a), synthetic=True)
    results.record_event(workspace, a, "repaired", "2024-05-01", synthetic=True)
    results.record_event(workspace, a, "no leak", "2024-06-01", synthetic=True)
    run, _ = campaign.retrain_and_score(workspace, run)
    assert labels_learnt(workspace, run) == first | {a: "serious", old: "non serious"}


def test_a_column_set_to_ignore_stays_out_of_a_retrained_model(workspace):
    history = replace(inputs(400, 0, True), options=ReadOptions({"surface_casing_depth_m": "ignore"}))
    model = load_model(train_and_save(workspace, history, TrainSettings(("logistic",), 1.27)).model_path)
    run = score_and_save(workspace, inputs(50, 1, False), model, realizations=4)
    assert "surface_casing_depth_m" in saved_reading(run).data
    for well in run.results()["well_id"][:2]:
        campaign.record_results(workspace, typed(f"{well},serious"), run)
        run, _ = campaign.retrain_and_score(workspace, run)
        names = [feature.name for feature in load_model(run.model_path).features]
        assert names == [feature.name for feature in model.features]
        assert "surface_casing_depth_m" not in names


def test_results_of_0_1_0_keep_their_standing(workspace):
    rows = [
        ("open", "serious", "2024-05-01", "one", "recorded"),
        ("settled", "serious", None, "one", "set aside"),
        ("neither", "serious", None, "one", "in conflict"),
        ("neither", "no leak", None, "one", "in conflict"),
        ("copied", "no leak", None, "one", "recorded"),
        ("open", "no leak", "2024-06-01", "two", "in conflict"),
        ("settled", "non serious", "2024-06-01", "two", "recorded"),
        ("copied", "no leak", "2024-06-01", "two", "recorded"),
    ]
    old = pd.DataFrame(rows, columns=["well_key", "result", "test_date", "file", "standing"])
    old = old.assign(well_id=old["well_key"], sha256=old["file"], field_notes="Noted", tier="low")
    old.astype({"test_date": "datetime64[s]"}).to_parquet(workspace.root / "documents/field-results.parquet")
    for _ in range(2):
        records.migrate_results(workspace)
    ledger = campaign.open_ledger(workspace)
    found = ledger.results.set_index("well_id")
    assert found["result"].to_dict() == {"open": "serious", "settled": "non serious", "copied": "no leak"}
    assert set(zip(found["field_notes"], found["tier"], strict=True)) == {("Noted", "low")}
    assert ledger.conflicts["well_id"].tolist() == ["neither", "neither", "open", "open"]
    assert workspace.register().imports()["name"].tolist() == ["one", "two"]

    retest = ledger.conflicts["id"].iloc[-1]
    assert standing_of(ledger.settle("open", "no leak").history, "open") == ["no leak"]
    results.settle_question(workspace, "open", retest, both=True)
    assert standing_of(campaign.open_ledger(workspace).history, "open") == ["serious", "no leak"]


def standing_of(history, well_key):
    assert history.of(well_key).questions.empty
    return history.of(well_key).events["result"].tolist()
