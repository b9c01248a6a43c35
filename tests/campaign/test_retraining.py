from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from leakcore import LeakcoreError
from leakcore.campaign import compare_runs, retrain, training_set
from leakcore.campaign.retraining import DISAGREES, DRY, KNOWN, NO_RECORD
from leakcore.demo.wells import synthetic_wells
from leakcore.wells.reading import read_wells
from leakcore.wells.scoring import score
from leakcore.wells.splits import IF_IT_LEAKS, SERIOUS_LEAK
from leakcore.wells.training import TrainSettings, train

QUICK = TrainSettings(members=("logistic",), ratio=1.27)


def results_of(reading, rows, outcomes):
    keys = reading.data["well_key"].iloc[rows].to_numpy()
    return pd.DataFrame({"well_key": keys, "result": outcomes, "test_date": pd.Timestamp("2024-06-01")})


@pytest.fixture(scope="module")
def history():
    return synthetic_wells(1000, tested=True).reading()


@pytest.fixture(scope="module")
def model(history):
    return train(history, QUICK)


@pytest.fixture(scope="module")
def province():
    return synthetic_wells(2000, tested=False, leak_rate=0.2)


@pytest.fixture(scope="module")
def visited(model, province):
    """The 400 best-ranked wells, most of which are dry."""
    rows = score(province.reading(), model, realizations=8).index[:400]
    return results_of(province.reading(), rows, province.outcome[rows])


@pytest.mark.slow
def test_dry_wells_never_teach_an_if_it_leaks_model(history, model, province, visited):
    wells, dry = (
        training_set(model, history, visited, [province.reading()]),
        (visited["result"] == "no leak").sum(),
    )
    assert (wells.added, wells.left_out) == (400 - dry, {DRY: dry})
    retrained = retrain(model, wells)
    card = retrained.card
    assert (card.meaning, card.wells, card.settings, card.synthetic) == (IF_IT_LEAKS, 1400 - dry, QUICK, True)
    before, after = (
        score(province.reading(), each, realizations=8)["calibrated_probability"][:400].mean()
        for each in (model, retrained)
    )
    assert after == pytest.approx(before, abs=0.04)


def test_the_history_reaches_the_new_model_unchanged(history, model, province, visited):
    enlarged = training_set(model, history, visited, [province.reading()]).reading
    pd.testing.assert_frame_equal(
        enlarged.data[:1000][history.data.columns], history.data, check_dtype=False, check_categorical=False
    )


@pytest.mark.slow
def test_a_model_that_knows_dry_wells_learns_from_all(province, visited):
    history = synthetic_wells(1500, tested=True, leak_rate=0.3).reading()
    model = train(history, QUICK)
    card = retrain(model, training_set(model, history, visited, [province.reading()])).card
    assert (card.meaning, card.wells) == (SERIOUS_LEAK, 1900)


def test_every_result_is_added_or_accounted_for(history, model, province):
    labels = history.data["label"]
    results = pd.concat(
        [
            results_of(history, np.flatnonzero(labels == "serious")[:2], ["serious", "non serious"]),
            results_of(province.reading(), [0, 1], "serious").assign(
                well_key=lambda r: [r.well_key[0], "nowhere"]
            ),
        ]
    )
    wells = training_set(model, history, results, [history, province.reading()])
    assert (wells.added, wells.left_out) == (1, {KNOWN: 1, DISAGREES: 1, NO_RECORD: 1})


def test_retraining_twice_adds_nothing_and_says_so(history, model, province, visited):
    enlarged = training_set(model, history, visited, [province.reading()]).reading
    with pytest.raises(LeakcoreError, match=r"no new field result.*already in the training file"):
        training_set(model, enlarged, visited, [province.reading()])


def test_without_a_history_the_model_is_recalibrated(model, province, visited):
    card = retrain(model, training_set(model, None, visited, [province.reading()])).card
    assert (card.meaning, card.wells, card.update.method) == (IF_IT_LEAKS, model.card.wells, "recalibrated")
    assert card.update.wells + card.update.outside == (visited["result"] != "no leak").sum()


def test_real_and_synthetic_wells_are_never_mixed(history, model, province, visited):
    with pytest.raises(LeakcoreError, match="never trained together"):
        training_set(model, history, visited, [replace(province.reading(), synthetic=False)])


@pytest.mark.slow
def test_real_wells_given_back_as_results_make_the_training_table_of_the_whole_file(reference):
    table = pd.read_csv(reference / "wells/alberta_tested_wells.csv", dtype=str)
    whole = read_wells(table)
    later = ~whole.data["well_key"].duplicated(keep=False) & (whole.data.index % 4 == 0)
    history, untested = read_wells(table[~later]), read_wells(table[later].drop(columns="Class"))
    results = results_of(whole, np.flatnonzero(later), whole.data["label"][later].astype("str").array)
    enlarged = training_set(train(history, QUICK), history, results, [untested]).reading
    ours, theirs = (each.data.set_index("well_id").sort_index() for each in (enlarged, whole))
    pd.testing.assert_frame_equal(ours[theirs.columns], theirs, check_categorical=False)


def test_a_later_result_relabels_a_training_well_only_if_it_is_worse_or_the_label_was_overruled(
    history, model
):
    rows = [(history.data["label"] == label).idxmax() for label in ("serious", "non serious")]
    results = results_of(history, rows, ["non serious", "serious"])
    for overruled, expected in (
        ((), ["serious", "serious"]),
        (results["well_key"], ["non serious", "serious"]),
    ):
        wells = training_set(model, history, results, [], overruled=overruled)
        assert wells.reading.data["label"][rows].tolist() == expected


def test_who_entered_left_and_stayed(scores):
    after = scores.assign(rank=scores["rank"].replace({1: 50, 50: 1})).drop(index=2)
    compared = compare_runs(scores, after, 3, tested=[scores["well_key"][1]])
    assert compared[["change", "well_id"]].to_numpy().tolist() == [
        ["entered", "W050"],
        ["entered", "W005"],
        ["left", "W001"],
        ["left", "W003"],
        ["stayed", "W004"],
    ]
    assert compared["rank_before"].tolist() == [50, 5, 1, 3, 4]
    assert compared["rank_after"].tolist() == [1, 5, 50, pd.NA, 4]
